import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_vacant, replacing, write_json
from mars_model.commands import options

if TYPE_CHECKING:
    from mars_model.evaluation.splits import ScoredSplit

MARKER = "export.json"


@click.command()
@click.argument("layout", type=click.Choice(["lm-eval", "mpc-bert", "2016", "si-rnn"]))
@options.dataset
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new folder.")
@options.languages
@options.split
@options.subset
@options.context
@options.candidates
@options.template
@options.shots
@options.neutral_names
def export(layout: str, dataset: str, out: Path, **given: Any) -> None:
    """Write a release as other code reads it: tasks for lm-evaluation-harness, or MPC-BERT's or the 2016 files.

    --split and the prompt's options are for lm-eval. The others get every split, and --subset leaves train whole.
    """
    from mars_corpus.release import Release
    from mars_corpus.release.schema import SIZES
    from mars_model.evaluation.splits import ScoredSplit, facts_of

    if not is_vacant(out):
        raise MarsError(f"{out} is not empty. Choose a new or empty folder for --out.")
    release, subset, context = Release.open(dataset), given["subset"], given["context"]
    sizes = [given["candidates"]] if given["candidates"] else list(SIZES)
    next_step = ""
    with replacing(out) as folder:
        if layout == "lm-eval":
            split = ScoredSplit.load(release, given["languages"], given["split"], subset, context)
            tasks = _write_tasks(split, sizes, folder, out, given)
            next_step = f" Run: lm_eval --include_path {shlex.quote(str(out))} --tasks {tasks} --model ..."
        else:
            for language in release.require(given["languages"], "train"):
                for name in release.splits(language):
                    split = ScoredSplit.load(release, [language], name, None if name == "train" else subset, context)
                    _write_files(layout, split, language, sizes, folder / language)
        name = given["split"] if layout == "lm-eval" else "all"
        write_json(folder / MARKER, {"layout": layout, **facts_of(release, name, subset, context)})
    click.echo(f"Wrote {out}.{next_step}")


def _write_tasks(split: "ScoredSplit", sizes: list[int], folder: Path, out: Path, given: dict[str, Any]) -> str:
    from mars_model.exports.harness import write_tasks
    from mars_model.llm.asking import Job
    from mars_model.llm.prompts import Prompts

    job = Job(split, Prompts(given["template"], given["shots"], given["neutral_names"]), sizes)
    return ",".join(write_tasks(job, folder, out.resolve()))


def _write_files(layout: str, split: "ScoredSplit", language: str, sizes: list[int], folder: Path) -> None:
    from mars_model.exports.layouts import write_2016, write_mpc_bert

    folder.mkdir(exist_ok=True)
    if layout == "mpc-bert":
        write_mpc_bert(split, language, folder)
    else:
        for size in sizes:
            write_2016(split, language, folder, size)
