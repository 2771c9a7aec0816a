from typing import Any

import click

from mars_corpus.support.commandline import comma_list
from mars_model.commands import options


@click.command()
@options.dataset
@options.languages
@options.split
@options.subset
@options.context
@click.option("--method", "methods", callback=comma_list, help="chance, tfidf, random, partner. [default: all]")
@options.predictions
@options.as_json
def baseline(dataset: str, languages: tuple[str, ...], split: str, as_json: bool, **given: Any) -> None:
    """Score the baselines. Needs no torch."""
    from mars_corpus.release import Release
    from mars_model.baselines import baselines
    from mars_model.evaluation.splits import Split

    release = Release.open(dataset)
    scores = baselines(release, languages, split, **given)
    Split(release, split, given["subset"], given["context"]).print(scores, as_json)
