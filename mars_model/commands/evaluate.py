from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import FILE
from mars_model.commands import options


@click.command()
@click.argument("run")
@options.dataset
@options.languages
@options.split
@options.subset
@options.context
@options.predictions
@options.allow_seen
@options.device
@options.as_json
def evaluate(run: str, dataset: str, languages: tuple[str, ...], split: str, as_json: bool, **given: Any) -> None:
    """Score a trained run: a folder, NAMESPACE/NAME on the Hub, or `default` for the package's."""
    from mars_corpus.release import Release
    from mars_model import evaluation
    from mars_model.evaluation.splits import Split

    release = Release.open(dataset)
    scores = evaluation.evaluate(run, release, languages, split, **given)
    Split(release, split, given["subset"], given["context"]).print(scores, as_json)


@click.command()
@click.argument("predictions", type=FILE)
@options.dataset
@options.languages
@options.split
@options.subset
@click.option("--against", type=FILE, help="Another system's predictions: adds the paired differences.")
@options.as_json
def score(predictions: Path, dataset: str, against: Path | None, as_json: bool, **given: Any) -> None:
    """Score any system's predictions. Needs no torch.

    PREDICTIONS is JSON Lines: {"id": ..., "candidates": 2 or 10, "addressee": NICK, "response": POSITION, "offered":
    CRC-32 of the candidates, joined by line feeds}. A file without "offered" is shown as unchecked.
    """
    from mars_corpus.release import Release
    from mars_model.evaluation import differences, score_file
    from mars_model.evaluation.splits import Split

    release = Release.open(dataset)
    scores = score_file(predictions, release, **given)
    if against:
        scores += differences(scores, score_file(against, release, **given))
    Split(release, given["split"], given["subset"]).print(scores, as_json)
