from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import FILE, comma_list
from mars_model.commands import options


@click.command()
@options.dataset
@options.scope
@click.option("--method", "methods", callback=comma_list, help="chance, tfidf, random, partner. [default: all]")
@options.predictions
@options.as_json
def baseline(**given: Any) -> None:
    """Score the baselines. Needs no torch."""
    from mars_model.baselines import baselines

    _print_scores(baselines, **given)


@click.command()
@click.argument("run")
@options.dataset
@options.scope
@options.predictions
@options.allow_seen
@options.device
@options.as_json
def evaluate(run: str, **given: Any) -> None:
    """Score a trained run: a folder, NAMESPACE/NAME on the Hub, or `default` for the package's."""
    from mars_model import evaluation

    _print_scores(partial(evaluation.evaluate, run), **given)


@click.command()
@click.argument("predictions", type=FILE)
@options.dataset
@options.languages
@options.split
@options.subset
@click.option("--against", type=FILE, help="Another system's predictions: adds the paired differences.")
@options.as_json
def score(predictions: Path, **given: Any) -> None:
    """Score any system's predictions. Needs no torch.

    PREDICTIONS is JSON Lines: {"id": ..., "candidates": 2 or 10, "addressee": NICK, "response": POSITION, "offered":
    CRC-32 of the candidates, joined by line feeds}. A file without "offered" is shown as unchecked.
    """
    from mars_model.evaluation import score_file

    _print_scores(partial(score_file, predictions), **given)


def _print_scores(scores_on: Callable[..., Any], dataset: str, as_json: bool, **given: Any) -> None:
    from mars_corpus.release import Release
    from mars_model.evaluation.splits import Split

    release = Release.open(dataset)
    Split(release, given["split"], given["subset"], given.get("context")).print(scores_on(release, **given), as_json)
