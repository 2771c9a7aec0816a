import shlex
from pathlib import Path
from typing import Any

import click

from mars_model.commands import options


@click.command()
@click.argument("layout", type=click.Choice(["lm-eval", "chat", "mpc-bert", "2016", "si-rnn"]))
@options.dataset
@click.option("--out", required=True, type=options.FOLDER, help="A new folder.")
@options.scope
@options.prompt
def export(layout: str, out: Path, **given: Any) -> None:
    """Write a release as other code reads it: tasks for lm-evaluation-harness, chats to fine-tune a language model on,
    or MPC-BERT's or the 2016 files.

    --split and the prompt's options are for lm-eval and chat, whose default split is train. The others get every split,
    and --subset leaves train whole.
    """
    from mars_corpus.release import Release
    from mars_model.evaluation.splits import Split
    from mars_model.exports.chat import export_chat
    from mars_model.exports.harness import export_tasks
    from mars_model.exports.layouts import export_files

    if layout == "lm-eval":
        tasks = ",".join(export_tasks(options.prompts_of(given), out))
        click.echo(f"Wrote {out}. Run: lm_eval --include_path {shlex.quote(str(out))} --tasks {tasks} --model ...")
    elif layout == "chat":
        options.refuse_given(["candidates", "shots"], "export chat")
        given["split"] = given["split"] if options.is_given("split") else "train"
        click.echo(f"Wrote {export_chat(options.prompts_of(given, 'generate'), out)}.")
    else:
        split = Split(Release.open(given["dataset"]), "all", given["subset"], given["context"])
        export_files(layout, split, out, given["languages"], given["candidates"])
        click.echo(f"Wrote {out}.")
