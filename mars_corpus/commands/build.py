from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.support.commandline import FILE, comma_list

if TYPE_CHECKING:
    from mars_corpus.options import BuildOptions


def reading_options(command: Any) -> Any:
    """How a log is read. `mars-model predict` takes these too."""
    for option in (
        click.option("--source", type=FILE, help="A TOML file of your bots, bridges and channels' languages."),
        click.option("--include-private", is_flag=True, help="Also read private channels and direct messages."),
        click.option("--format", help="ubuntu, irssi, weechat, znc, eggdrop, slack, telegram, csv or jsonl."),
        click.option("--encoding", default="utf-8", show_default=True, help="The logs' text encoding."),
    ):
        command = option(command)
    return command


def _shares(_ctx: click.Context, _param: click.Parameter, value: str | None) -> tuple[float, ...] | None:
    try:
        return None if value is None else tuple(map(float, value.split("/")))
    except ValueError:
        raise click.BadParameter("give three shares that sum to 100, such as 90/5/5.") from None


@click.command()
@click.argument("logs", default="logs", type=click.Path(path_type=Path))
@click.option(
    "--out", default="m-ars", show_default=True, type=click.Path(path_type=Path), help="The release's folder."
)
@click.option("--split", callback=_shares, metavar="90/5/5", help="Documents for train/validation/test, in percent.")
@click.option("--split-at", nargs=2, metavar="DAY DAY", help="Split by date: the first days of validation and of test.")
@click.option("--seed", default=0, show_default=True, help="Decides the splits and the false responses.")
@click.option("--languages", callback=comma_list, metavar="de,it", help="langdetect's codes. [default: the paper's 12]")
@click.option("--context", default=15, show_default=True, help="Messages before each response.")
@click.option("--min-addressed", default=10, show_default=True, help="Addressed messages that a document needs.")
@click.option("--protocol", type=click.Choice(["paper", "hard"]), default="paper", show_default=True)
@click.option("--exclude-nicks", type=FILE, help="Remove these people's messages and names (one nick a line).")
@click.option("--pseudonymize", is_flag=True, help="Replace nicks, in the text too, with user1, user2...")
@reading_options
@click.option("--workers", type=click.IntRange(1, 256), help="Processes. [default: the cores, at most 8]")
def build(logs: Path, out: Path, workers: int | None, **given: Any) -> None:
    """Turn a folder or file of chat logs into a release."""
    from mars_corpus import build as library
    from mars_corpus.commands.report import print_report

    if given["split"] and given["split_at"]:
        raise click.UsageError("Give --split or --split-at, not both.")
    print_report(library.build(logs, out, build_options(given), workers=workers))


def build_options(given: dict[str, Any]) -> "BuildOptions":
    from mars_corpus.documents.people import read_nicks
    from mars_corpus.options import BuildOptions
    from mars_corpus.readers.sources import Source

    files: dict[str, Any] = {"exclude_nicks": read_nicks, "source": Source.from_file}
    given = {name: value for name, value in given.items() if value not in (None, ())}
    return BuildOptions(**given | {name: read(given[name]) for name, read in files.items() if name in given})
