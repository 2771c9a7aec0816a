from collections.abc import Callable
from functools import partial
from typing import Any

import click

from mars_corpus.support.commandline import comma_list
from mars_model.commands import options


@click.command()
@options.dataset
@options.scope
@click.option("--task", type=options.TASKS, help="[default: that of --method, or else select]")
@click.option(
    "--method",
    "methods",
    callback=comma_list,
    help="chance, tfidf, random, partner; or to generate: nearest, repeat. [default: all of the task]",
)
@options.predictions
@options.as_json
def baseline(**given: Any) -> None:
    """Score the baselines. Needs no torch."""
    from mars_corpus.support.workers import tune_own_process
    from mars_model.baselines import baselines

    tune_own_process()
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
@click.argument("system")
@options.dataset
@options.scope
@click.option("--task", type=options.TASKS, help="[default: that of the file, or else select]")
@click.option("--against", metavar="SYSTEM", help="Another file or function: adds the paired differences.")
@options.predictions
@options.as_json
def score(system: str, **given: Any) -> None:
    """Score any system: a Python function, named as FILE.py:NAME, or a file of its answers. Needs no torch.

    The file is JSON Lines: {"id": ..., "candidates": 2 or 10, "addressee": NICK, "response": POSITION, "offered":
    CRC-32 of the candidates, joined by line feeds}. A file without "offered" is shown as unchecked. A generated reply
    is {"id": ..., "text": ...}.
    """
    from mars_model.evaluation import score_system

    _print_scores(partial(score_system, system), **given)


def _print_scores(scores_on: Callable[..., Any], dataset: str, as_json: bool, **given: Any) -> None:
    from mars_corpus.release import Release
    from mars_model.evaluation.printing import print_scores
    from mars_model.evaluation.splits import Split

    release = Release.open(dataset)
    split = Split(release, given["split"], given["subset"], given["context"])
    print_scores(split, scores_on(release, **given), as_json)
