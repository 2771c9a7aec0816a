import shlex
from pathlib import Path
from typing import Any

import click

from mars_model.commands import options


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
def export(layout: str, dataset: str, out: Path, languages: tuple[str, ...], **given: Any) -> None:
    """Write a release as other code reads it: tasks for lm-evaluation-harness, or MPC-BERT's or the 2016 files.

    --split and the prompt's options are for lm-eval. The others get every split, and --subset leaves train whole.
    """
    from mars_corpus.release import Release
    from mars_model.evaluation.splits import ScoredSplit, Split
    from mars_model.exports.harness import export_tasks
    from mars_model.exports.layouts import export_files
    from mars_model.llm.prompts import Prompts

    release, subset, context = Release.open(dataset), given["subset"], given["context"]
    if layout == "lm-eval":
        split = ScoredSplit.load(release, languages, given["split"], subset, context)
        prompts = Prompts(split, given["candidates"], given["template"], given["shots"], given["neutral_names"])
        tasks = ",".join(export_tasks(prompts, out))
        click.echo(f"Wrote {out}. Run: lm_eval --include_path {shlex.quote(str(out))} --tasks {tasks} --model ...")
    else:
        export_files(layout, Split(release, "all", subset, context), out, languages, given["candidates"])
        click.echo(f"Wrote {out}.")
