from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import FILE
from mars_model.commands import options
from mars_model.extras import require_torch


@click.command()
@click.argument("run")
@options.dataset
@options.languages
@options.split
@click.option("--predictions", type=options.NEW_FILE, help="Also write the choices, for `score`.")
@click.option("--allow-seen", is_flag=True, help="Score it even on documents that it was trained or validated on.")
@options.device
@options.as_json
def evaluate(run: str, dataset: str, languages: tuple[str, ...], split: str, as_json: bool, **given: Any) -> None:
    """Score a trained run: a folder, or NAMESPACE/NAME on the Hub."""
    require_torch()
    from mars_corpus.release import Release
    from mars_model import evaluation

    release = Release.open(dataset)
    scores = evaluation.evaluate(run, release, languages, split, **given)
    options.report(scores, release, split, as_json)


@click.command()
@click.argument("predictions", type=FILE)
@options.dataset
@options.languages
@options.split
@click.option("--against", type=FILE, help="Another system's predictions: adds the paired differences.")
@options.as_json
def score(
    predictions: Path, dataset: str, languages: tuple[str, ...], split: str, against: Path | None, as_json: bool
) -> None:
    """Score any system's predictions. Needs no torch.

    PREDICTIONS is JSON Lines: {"id": ..., "candidates": 2 or 10, "addressee": NICK, "response": POSITION}.
    """
    from mars_corpus.release import Release
    from mars_model.evaluation import differences, score_file

    release = Release.open(dataset)
    scores = score_file(predictions, release, languages, split)
    if against:
        scores += differences(scores, score_file(against, release, languages, split))
    options.report(scores, release, split, as_json)
