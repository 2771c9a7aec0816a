import click

from mars_corpus.commands.audit import audit
from mars_corpus.commands.benchmark import benchmark
from mars_corpus.commands.build import build
from mars_corpus.commands.crawl import crawl
from mars_corpus.commands.demo import demo
from mars_corpus.commands.look import show, stats
from mars_corpus.commands.preview import preview
from mars_corpus.commands.publish import publish
from mars_corpus.support.commandline import Commands
from mars_corpus.version import __version__


@click.group(cls=Commands, commands=[crawl, preview, build, benchmark, demo, stats, show, audit, publish])
@click.version_option(__version__)
def main() -> None:
    """Build datasets for addressee and response selection from group chat logs."""
