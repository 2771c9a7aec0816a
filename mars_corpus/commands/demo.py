from pathlib import Path

import click


@click.command()
@click.option("--out", default="m-ars-demo", show_default=True, type=click.Path(path_type=Path))
def demo(out: Path) -> None:
    """Build and score a tiny release from made-up, model-written logs in all 12 languages."""
    import subprocess
    import sys

    from mars_corpus.build import build
    from mars_corpus.commands.report import print_report
    from mars_corpus.readers.sources import DATA

    print_report(build(DATA / "demo", out, workers=1, model_written=True))
    click.echo("\nThese logs are made up and model-written. Their scores show that the tools run, and nothing else.\n")
    # As a command, because mars_corpus never imports mars_model.
    sys.exit(subprocess.call([sys.executable, "-m", "mars_model", "baseline", "--dataset", str(out.resolve())]))
