import json
from pathlib import Path
from typing import Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, print_table
from mars_corpus.support.files import check_replaceable
from mars_model.commands import options
from mars_model.extras import require_modules

LABELLED = click.Path(exists=True, path_type=Path)
TITLES = {
    "links": "Reply links and threads",
    "unnamed": "The addressee of messages that name nobody",
    "replies": "Recorded replies, with every third one hidden",
    "bot": "Whether a message is for the bot",
    "hidden": "The addressee when the address is hidden",
}
complete = click.option(
    "--complete", is_flag=True, help="The logs record every reply, so a message without a link starts a thread."
)


@click.command("train-threads")
@click.argument("data", nargs=-1, required=True, type=LABELLED)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The model's folder.")
@click.option(
    "--validation",
    type=LABELLED,
    multiple=True,
    help="Repeat it for each. [default: a release's own, or else a tenth of DATA]",
)
@click.option("--init", metavar="MODEL", help="The model to train further. [default: the one in the package]")
@click.option("--from-scratch", is_flag=True)
@complete
@options.optimizing
@click.option("--max-epochs", type=options.COUNT, help="[default: 3, or 18 from scratch]")
@click.option("--max-steps", type=options.COUNT)
@reading_options
@options.device
def train_threads(data: tuple[Path, ...], out: Path, **given: Any) -> None:
    """Train the threads model further on DATA: annotated files, releases, or logs with reply links or addresses."""
    require_modules("torch")
    from mars_model.models.settings import Settings
    from mars_model.threads import training

    if given["init"] and given["from_scratch"]:
        raise click.UsageError("Give --init or --from-scratch, not both.")
    names = "validation", "init", "from_scratch", "complete", "device", *vars(Settings())
    chosen = {name: value for name in names if (value := given.pop(name, None)) is not None}
    training.train_threads(data, out, options=build_options(given), **chosen)
    note(f"The model is in {out}. Score it with `mars-model score-threads`, and use it with `threads --model`.")


@click.command("score-threads")
@click.argument("data", type=LABELLED)
@options.threads_model
@options.split
@options.live
@complete
@click.option(
    "--links",
    type=LABELLED,
    multiple=True,
    help="Another system's links for annotated DATA: a folder with a file for each log, or one file. May be repeated.",
)
@click.option("--plot", type=options.NEW_FILE, help="Write the calibration plot, as PNG.")
@options.allow_seen
@reading_options
@options.as_json
def score_threads(
    data: Path,
    model: str | None,
    split: str,
    live: bool,
    complete: bool,
    links: tuple[Path, ...],
    plot: Path | None,
    allow_seen: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score a threads model on DATA: annotated files, a release's split, or logs. Needs no torch."""
    from mars_model.threader import Threader
    from mars_model.threads import scoring
    from mars_model.threads.others import read_systems
    from mars_model.threads.plot import SIGNATURE, draw_calibration
    from mars_model.threads.sources import read_labelled

    threader = Threader.from_pretrained(model)
    chats = read_labelled(data, build_options(reading), split, complete)
    if not allow_seen and (seen := [chat for chat in chats if threader.stored.documents.knows_any(chat.hashes)]):
        raise MarsError(
            f"The model was trained on {len(seen):,} of these chats, such as {seen[0].name}, so its "
            "scores would be too high. Score it on others, or pass --allow-seen."
        )
    if plot:
        check_replaceable(plot, SIGNATURE, "a plot")
        if not any(chat.is_annotated for chat in chats):
            raise MarsError("--plot needs chats in which every reply is linked: annotated files, or see --complete.")

    scores = scoring.all_scores(threader.model, chats, live, read_systems(links, data, chats))
    if plot:
        draw_calibration(scores["calibration"], plot)
    if as_json:
        click.echo(json.dumps(scores, indent=1))
        return
    for kind, title in TITLES.items():
        if rows := scores.get(kind):
            header = [name.replace("_", " ") for name in rows[0]]
            print_table(f"{title}, in percent", header, ([*map(_cell, row.values())] for row in rows))
    if "links" not in scores:
        note("Link F and the thread measures need every reply linked: annotated files, or see --complete.")


def _cell(value: object) -> object:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else value
