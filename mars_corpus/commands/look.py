import json
from pathlib import Path

import click

from mars_corpus.support.commandline import comma_list
from mars_corpus.support.console import print_table


@click.command()
@click.argument("release", default="hub")
@click.option("--paper", is_flag=True, help="Add the paper's figures, which are of other data.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option(
    "--html",
    is_flag=False,
    flag_value="stats.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page with plots and samples instead. [default file: stats.html]",
)
def stats(release: str, paper: bool, as_json: bool, html: Path | None) -> None:
    """Print the paper's Tables 1, 2 and 5 for a release. RELEASE defaults to MARS_DATASET, or m-ars."""
    from mars_corpus.release import Release
    from mars_corpus.stats import tables

    opened = Release.open(release)
    if html:
        from mars_corpus.stats.page import write_page

        write_page(opened, html, paper)
        click.echo(f"Wrote {html}.", err=as_json)
    if as_json:
        theirs = {"paper_on_other_data": tables.paper_statistics()} if paper else {}
        click.echo(
            json.dumps({"fingerprint": opened.fingerprint, "languages": tables.statistics(opened), **theirs}, indent=1)
        )
    elif not html:
        for table in tables.tables(opened, paper):
            print_table(*table)


@click.command()
@click.argument("release", default="hub")
@click.option("--languages", "--language", callback=comma_list, metavar="de,it", help="[default: the first]")
@click.option("--split", type=click.Choice(["train", "validation", "test"]), help="[default: the first]")
@click.option("--count", "-n", default=3, show_default=True, type=click.IntRange(1), help="Of each language.")
@click.option("--seed", default=0, help="Another seed picks other samples.")
@click.option("--id", "name", help="Show this one sample.")
@click.option("--candidates", default=2, show_default=True, type=click.Choice([2, 10]))
@click.option("--hide-answer", is_flag=True)
def show(
    release: str,
    languages: tuple[str, ...],
    split: str | None,
    count: int,
    seed: int,
    name: str | None,
    candidates: int,
    hide_answer: bool,
) -> None:
    """Print samples. RELEASE defaults to MARS_DATASET, or m-ars."""
    from mars_corpus.release import Release
    from mars_corpus.stats.browse import describe, find_sample, random_samples

    opened = Release.open(release)
    if name:
        rows = [find_sample(opened, languages or opened.sample_configs, name)]
    else:
        split = split or next(iter(opened.splits((languages or opened.languages)[0])), "train")
        chosen = opened.require(languages, split)[: len(languages) or 1]
        rows = [row for language in chosen for row in random_samples(opened, language, split, count, seed)]
    click.echo("\n\n".join("\n".join(describe(row, candidates, not hide_answer)) for row in rows))
