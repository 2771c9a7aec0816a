import click

from mars_model.commands import options


@click.command()
@options.dataset
@options.languages
@options.split
@options.as_json
def baseline(dataset: str, languages: tuple[str, ...], split: str, as_json: bool) -> None:
    """Score the chance and tfidf baselines. Needs no torch."""
    from mars_corpus.release import Release
    from mars_model.baselines import baselines

    release = Release.open(dataset)
    options.report(baselines(release, languages, split), release, split, as_json)
