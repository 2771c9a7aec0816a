import shlex
from pathlib import Path

import click

from mars_corpus.support.console import print_table, printable


@click.command()
@click.option("--out", default="m-ars-demo", show_default=True, type=click.Path(path_type=Path))
def demo(out: Path) -> None:
    """Build a tiny release from made-up, model-written logs in all 12 languages, and show one sample."""
    from mars_corpus.build import build
    from mars_corpus.documents.sources import DATA
    from mars_corpus.release.schema import SPLITS
    from mars_corpus.stats.browse import describe

    release = build(DATA / "demo", out, workers=1, model_written=True).release
    samples = next(release.tables("en", "train")).to_pylist()
    click.echo("A sample, from made-up, model-written logs:\n")
    click.echo("\n".join(describe(samples[len(samples) // 2], size=2, answer=True)) + "\n")
    rows = [[split, sum(release.rows(language, split) for language in release.languages)] for split in SPLITS]
    print_table(f"Wrote {out}, in {len(release.languages)} languages", ["split", "samples"], rows)
    click.echo(
        printable(f"Next, score the baselines:  mars-model baseline --dataset {shlex.quote(str(out))} --languages en")
    )
    click.echo("Or see how your own logs are read:  mars-corpus preview PATH")
