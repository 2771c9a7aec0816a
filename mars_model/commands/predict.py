import json
from pathlib import Path
from typing import Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_model.commands import options
from mars_model.extras import require_torch

LATEST_MESSAGES = 1_000  # a model reads fewer, but a typed address may name someone who spoke before those


@click.command()
@click.argument("run")
@click.argument("log", type=click.Path(exists=True, path_type=Path))
@click.option("--as", "speaker", required=True, metavar="NICK", help="Who speaks next.")
@click.option(
    "--candidate", "candidates", multiple=True, metavar="TEXT", help="A response to rank. Repeat it for each."
)
@click.option("--channel", help="Which one, where the log holds several.")
@reading_options
@options.device
@options.as_json
def predict(
    run: str,
    log: Path,
    speaker: str,
    candidates: tuple[str, ...],
    channel: str | None,
    device: str,
    as_json: bool,
    **reading: Any,
) -> None:
    """Whom would NICK address at the end of LOG, and with which candidate?"""
    require_torch()
    from mars_corpus.chats import latest_messages
    from mars_corpus.support.console import print_table

    messages = latest_messages(log, build_options(reading), channel, LATEST_MESSAGES)
    conversation = {
        "context": [message._asdict() for message in messages],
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
