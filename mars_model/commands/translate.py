from pathlib import Path

import click

from mars_model.commands import options
from mars_model.extras import require_torch


@click.command()
@options.dataset
@click.option("--source", default="en", show_default=True)
@click.option("--target", required=True, help="The language to translate into.")
@click.option("--model", help="A Hub name or a folder. [default: Helsinki-NLP/opus-mt-{source}-{target}]")
@click.option("--max-samples", type=options.COUNT, help="Translate only this many training samples.")
@click.option("--out", required=True, type=options.FOLDER, help="The new release's folder.")
@options.device
def translate(
    dataset: str, source: str, target: str, model: str | None, max_samples: int | None, out: Path, device: str
) -> None:
    """Translate a language's train and validation samples into a release to pre-train on."""
    require_torch()
    from mars_corpus.release import Release
    from mars_model.models.devices import choose_device
    from mars_model.reproduce.translation import DEFAULT_MODEL, Translator, translate_release

    release = Release.open(dataset)
    release.require([source], "train")
    translator = Translator(model or DEFAULT_MODEL, source, target, choose_device(device))
    made = translate_release(release, source, target, out, translator, max_samples)
    click.echo(f"Wrote {out}, with {made.rows(target, 'train'):,} training samples in {target}.")
