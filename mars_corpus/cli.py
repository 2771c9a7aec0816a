import click

from mars_corpus.commands.base import Commands
from mars_corpus.commands.build import build
from mars_corpus.version import __version__


@click.group(cls=Commands, commands=[build])
@click.version_option(__version__)
def main() -> None:
    """Build datasets for addressee and response selection from group chat logs."""
