from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import comma_list
from mars_model.commands import options
from mars_model.extras import require_torch


@click.command()
@options.dataset
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The run's folder.")
@click.option("--model", default="ranker", show_default=True, help="ranker, or dynamic, which is the paper's.")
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
@click.option("--init", type=click.Path(path_type=Path), help="Start from this run instead of pre-training.")
@click.option("--seed", type=click.IntRange(0, 2**32))
@click.option("--batch-size", type=options.COUNT, help="Over all processes.")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True))
@click.option("--transfer-rate", type=click.FloatRange(0, min_open=True), help="The rate after pre-training.")
@click.option("--weight-decay", type=click.FloatRange(0))
@click.option("--max-epochs", type=options.COUNT, help="For each stage of the method.")
@click.option("--max-steps", type=options.COUNT, help="For each stage of the method.")
@click.option("--patience", type=options.COUNT, help="Stop a stage after this many epochs without gain.")
@click.option("--neighbours", type=options.COUNT, help="Consecutive samples that a batch keeps together.")
@options.device
def train(dataset: str, out: Path, **given: Any) -> None:
    """Train a model, or resume an interrupted run. docs/training.md lists each model's defaults."""
    require_torch()
    from mars_corpus.support.console import note
    from mars_model import training

    if given["source"] and given["method"] == "trgonly":
        raise click.UsageError("trgonly has no --source. Use --target, or another --method.")
    training.train(dataset, out, **{name: value for name, value in given.items() if value is not None})
    note(f"The run is in {out}. Score it with `mars-model evaluate`.")
