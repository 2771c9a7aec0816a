from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import comma_list
from mars_model.commands import options
from mars_model.extras import require_torch


@click.command()
@click.option(
    "--dataset",
    default=["hub"],
    multiple=True,
    help="A release's folder, NAMESPACE/NAME, or by default hub. Repeat it to train on several releases together.",
)
@click.option("--out", required=True, type=options.FOLDER, help="The run's folder.")
@click.option("--model", default="ranker", show_default=True, help="ranker, encoder, or the paper's dynamic.")
@click.option(
    "--method",
    type=click.Choice(["trgonly", "enonly", "finetune", "joint", "wgan"]),
    default="trgonly",
    show_default=True,
    help="trgonly trains on the targets together. The others first train on the sources.",
)
@click.option("--source", callback=comma_list, metavar="en", help="[default: en]")
@click.option("--target", callback=comma_list, metavar="de,it", help="[default: every language that is no source]")
@options.embeddings
@click.option("--encoder-layers", type=options.COUNT, help="Fine-tune and keep only the encoder's first so many.")
@click.option("--init", metavar="RUN", help="Start from this run, or from `default`, instead of pre-training.")
@options.context
@options.optimizing
@click.option("--encoder-rate", type=options.POSITIVE, help="The rate of the encoder's own weights.")
@click.option("--max-epochs", type=options.COUNT, help="For each stage of the method.")
@click.option("--max-steps", type=options.COUNT, help="For each stage of the method.")
@click.option("--validate-every", type=options.COUNT, metavar="STEPS", help="Also validate within an epoch.")
@click.option("--validation-samples", type=options.COUNT, help="At most, of each language.")
@click.option("--patience", type=options.COUNT, help="Stop a stage after this many validations without gain.")
@click.option("--neighbours", type=options.COUNT, help="Consecutive samples that a batch keeps together.")
@click.option("--unaddressed", type=click.IntRange(0), help="Messages for no one to add, per language and epoch.")
@click.option("--accumulate", type=options.COUNT, help="Take each batch in this many parts, to need less memory.")
@click.option("--workers", type=click.IntRange(0), help="Processes that prepare batches. [default: up to 4]")
@options.device
def train(dataset: tuple[str, ...], out: Path, encoder_layers: int | None, **given: Any) -> None:
    """Train a model, or resume an interrupted run. docs/training.md lists each model's defaults."""
    require_torch()
    from mars_corpus.support.console import note
    from mars_model import training

    if given["source"] and given["method"] == "trgonly":
        raise click.UsageError("trgonly has no --source. Use --target, or another --method.")
    if encoder_layers:
        given["architecture"] = {"encoder_layers": encoder_layers}
    training.train(dataset, out, **{name: value for name, value in given.items() if value is not None})
    note(f"The run is in {out}. Score it with `mars-model evaluate`.")
