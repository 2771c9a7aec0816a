import json
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from mars_corpus.commands.reading import build_options, reading_options
from mars_model.commands import options

LATEST_MESSAGES = 1_000  # a model reads fewer, but a typed address may name someone who spoke before those


@click.command()
@click.argument("run_and_log", metavar="[RUN] LOG", nargs=-1, required=True)
@click.option("--as", "speaker", required=True, metavar="NICK", help="Who speaks next.")
@click.option(
    "--candidate", "candidates", multiple=True, metavar="TEXT", help="A response to rank. Repeat it for each."
)
@click.option("--channel", help="Which one, where the log holds several.")
@reading_options
@options.device
@options.as_json
def predict(
    run_and_log: tuple[str, ...],
    speaker: str,
    candidates: tuple[str, ...],
    channel: str | None,
    device: str,
    as_json: bool,
    **reading: Any,
) -> None:
    """Whom would NICK address at the end of LOG, and with which candidate?

    RUN is a run's folder, or NAMESPACE/NAME on the Hub. Without it, the model in the package answers.
    """
    *given, last = run_and_log
    run, log = given[0] if given else None, Path(last)
    if len(given) > 1 or (run and Path(run).is_file()):
        raise click.UsageError("Give one LOG, after the RUN if there is one. For several files, give their folder.")
    if not log.exists():
        raise click.UsageError(f"There is no log {log}.")
    if (log / "model.safetensors").exists():
        raise click.UsageError(f"{log} is a run. Give the LOG after it.")
    from mars_corpus.chats import latest_messages
    from mars_corpus.support.console import print_table

    messages = latest_messages(log, build_options(reading), channel, LATEST_MESSAGES)
    conversation = {
        "context": [structs.asdict(message) for message in messages],
        "speaker": speaker,
        "responses": candidates,
    }
    from mars_model import Selector

    prediction = Selector.from_pretrained(run, device=device).predict(conversation)
    if as_json:
        click.echo(json.dumps(prediction, indent=1))
        return
    if not prediction["addressees"]:
        click.echo("Nobody else speaks at the end of the log, so there is no one to address.")
    for key, name in (("addressees", "name"), ("responses", "text")):
        if rows := [[f"{entry['probability']:.1%}", entry[name]] for entry in prediction[key]]:
            print_table(key.capitalize(), ["probability", name], rows)
