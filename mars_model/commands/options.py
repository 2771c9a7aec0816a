"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mars_corpus.support.commandline import FILE, comma_list

COUNT, POSITIVE, SEED = click.IntRange(1), click.FloatRange(0, min_open=True), click.IntRange(0, 2**32)
FOLDER, NEW_FILE = click.Path(path_type=Path), click.Path(dir_okay=False, path_type=Path)
TASKS = click.Choice(["select", "generate"])


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


dataset = click.option(
    "--dataset",
    default="hub",
    show_default=True,
    help="A release's folder, NAMESPACE/NAME, or hub: the one that MARS_DATASET names, by default m-ars.",
)
languages = click.option(
    "--languages",
    callback=comma_list,
    metavar="de,it",
    help="[default: those of a named benchmark's macro, or else all that have the split]",
)
split = click.option("--split", type=click.Choice(["train", "validation", "test"]), default="test", show_default=True)
subset = click.option("--subset", type=COUNT, metavar="N", help="Only each language's N samples whose ids hash lowest.")
context = click.option("--context", type=COUNT, metavar="N", help="Read only the last N messages of each context.")
scope = _together(languages, split, subset, context)
predictions = click.option("--predictions", type=NEW_FILE, help="Also write the answers, for `score` and `report`.")
allow_seen = click.option("--allow-seen", is_flag=True, help="Score a model even on what it was trained on.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
device = click.option("--device", default="auto", show_default=True, help="cpu, cuda, cuda:1... auto prefers a GPU.")
prompt = _together(
    click.option("--candidates", type=click.Choice([2, 10]), help="Only this number of responses. [default: both]"),
    click.option("--template", type=FILE, help="A Jinja template to use in place of our prompt."),
    click.option("--shots", default=0, type=click.IntRange(0, 50), help="Examples from train, before each question."),
    click.option("--neutral-names", is_flag=True, help="Call people speaker1, speaker2..."),
)
optimizing = _together(
    click.option("--seed", type=SEED),
    click.option("--batch-size", type=COUNT, help="Over all processes."),
    click.option("--learning-rate", type=POSITIVE),
    click.option("--transfer-rate", type=POSITIVE, help="The rate after pre-training."),
    click.option("--weight-decay", type=click.FloatRange(0)),
)
live = click.option("--live", is_flag=True, help="Answer as a room does, without looking at later messages.")
threads_model = click.option("--model", help="A threads model's folder, or NAMESPACE/NAME. [default: the package's]")
embeddings = click.option(
    "--embeddings",
    "--encoder",
    multiple=True,
    metavar="MODEL|FILE",
    help="A pretrained multilingual encoder, or MultiCCA or fastText vector files (repeat the option for each).",
)


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def refuse_given(names: Sequence[str], reason: str) -> None:
    for name in filter(is_given, names):
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with {reason}. Leave it out.")


def prompts_of(given: dict[str, Any], task: str = "select") -> Any:
    """`Prompts`, or to generate `ReplyPrompts`, from the options `dataset`, `scope` and `prompt`."""
    from mars_corpus.release import Release
    from mars_model.evaluation.splits import ScoredSplit
    from mars_model.llm.prompts import Prompts, ReplyPrompts

    asked = given["languages"], given["split"], given["subset"], given["context"]
    scored = ScoredSplit.load(Release.open(given["dataset"]), *asked)
    wording = given["template"], given["shots"], given["neutral_names"]
    return ReplyPrompts(scored, *wording) if task == "generate" else Prompts(scored, given["candidates"], *wording)
