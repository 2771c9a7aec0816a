from pathlib import Path
from typing import Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.support.commandline import FILE, comma_list, workers_option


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
@click.option(
    "--split",
    callback=_shares,
    metavar="90/5/5",
    help="Train/validation/test, in percent. [default: by the folders train, dev and test, or 90/5/5]",
)
@click.option("--split-at", nargs=2, metavar="DAY DAY", help="Split by date: the first days of validation and of test.")
@click.option("--seed", default=0, show_default=True, help="Decides the splits and the false responses.")
@click.option(
    "--languages",
    callback=comma_list,
    metavar="de,it",
    help="langdetect's codes. [default: all; for Ubuntu's site, the paper's 12]",
)
@click.option("--context", default=15, show_default=True, help="Messages before each response.")
@click.option("--min-addressed", default=10, show_default=True, help="Addressed messages that a document needs.")
@click.option("--protocol", type=click.Choice(["paper", "hard", "speaker"]), default="paper", show_default=True)
@click.option("--exclude-nicks", type=FILE, help="Remove these people's messages and names (one name a line).")
@click.option("--pseudonymize", is_flag=True, help="Replace nicks, in the text too, with user1, user2...")
@reading_options
@click.option("--title", help="Of the dataset's card.")
@click.option("--credit", help="For the card: where the logs come from, in Markdown.")
@click.option("--license", "--licence", "license", help="For the card, such as cc-by-4.0, mit or public-domain.")
@workers_option
def build(logs: Path, out: Path, workers: int | None, **given: Any) -> None:
    """Turn a folder, file or zip of chat logs into a release."""
    from mars_corpus import build as library
    from mars_corpus.commands.report import print_report
    from mars_corpus.support.workers import tune_own_process

    if given["split"] and given["split_at"]:
        raise click.UsageError("Give --split or --split-at, not both.")
    tune_own_process()
    print_report(library.build(logs, out, build_options(given), workers=workers))
