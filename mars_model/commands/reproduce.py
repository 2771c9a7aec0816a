from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import comma_list
from mars_model.commands import options
from mars_model.extras import require_torch


def _numbers(kind: click.ParamType) -> Callable[[click.Context, click.Parameter, str | None], list[Any] | None]:
    return lambda ctx, param, text: [kind.convert(part, param, ctx) for part in comma_list(ctx, param, text)] or None


@click.command()
@options.dataset
@click.option("--out", default="results", show_default=True, type=options.FOLDER)
@click.option("--source", default="en", show_default=True)
@click.option("--target", "targets", default="it,hr,de,pt", show_default=True, callback=comma_list)
@click.option("--seeds", callback=_numbers(options.SEED), metavar="0,1,2", help="[default: 0]")
@click.option(
    "--learning-rates",
    callback=_numbers(options.POSITIVE),
    help="Each cell keeps its best on validation. The paper: 0.001,0.0005,0.0001. [default: as in train]",
)
@click.option("--weight-decays", callback=_numbers(click.FloatRange(0)), help="Likewise. [default: 0.0001]")
@click.option("--max-epochs", type=options.COUNT, help="For each cell. [default: 30]")
@click.option("--max-steps", type=options.COUNT, help="For each cell.")
@click.option("--batch-size", type=options.COUNT, help="[default: 32]")
@click.option("--patience", type=options.COUNT, help="[default: 5]")
@options.embeddings
@click.option("--translate-to", default="de", show_default=True, help="The target of Figure 4.")
@click.option("--translator", help="[default: Helsinki-NLP/opus-mt-{source}-{target}]")
@click.option("--translate-samples", type=options.COUNT, help="Translate only this many training samples.")
@click.option("--no-translation", is_flag=True, help="Leave out Figure 4.")
@options.subset
@options.device
def reproduce(dataset: str, out: Path, translate_to: str, no_translation: bool, **given: Any) -> None:
    """Run the paper's experiments and write its tables and figures. A rerun skips what is finished."""
    require_torch()
    from mars_model.reproduce import experiments

    given = {name: value for name, value in given.items() if value is not None}
    report = experiments.reproduce(dataset, out, translate_to=None if no_translation else translate_to, **given)
    click.echo(f"Wrote {report}, with results.json and the figures beside it.")
