"""Options and output that several commands share."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mars_corpus.support.commandline import comma_list

if TYPE_CHECKING:
    from mars_corpus.release import Release
    from mars_model.evaluation.metrics import Score

COUNT = click.IntRange(1)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
dataset = click.option(
    "--dataset",
    default="hub",
    show_default=True,
    help="A release's folder, NAMESPACE/NAME, or hub: the one that MARS_DATASET names, by default m-ars.",
)
languages = click.option("--languages", callback=comma_list, metavar="de,it", help="[default: all that have the split]")
split = click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test", show_default=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
device = click.option("--device", default="auto", show_default=True, help="cpu, cuda, cuda:1... auto prefers a GPU.")
threads_model = click.option("--model", help="A threads model's folder, or NAMESPACE/NAME. [default: the package's]")
embeddings = click.option(
    "--embeddings",
    multiple=True,
    metavar="MODEL|FILE",
    help="A multilingual sentence encoder, or MultiCCA or fastText vector files (repeat the option for each).",
)


def report(scores: Sequence["Score"], release: "Release", split: str, as_json: bool) -> None:
    from mars_model.evaluation.metrics import print_scores

    if as_json:
        click.echo(
            json.dumps(
                [one.to_json() | {"split": split, "fingerprint": release.fingerprint} for one in scores], indent=1
            )
        )
    else:
        print_scores(scores, f"The {split} split of release {release.fingerprint}")
