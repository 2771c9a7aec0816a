import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.errors import MarsError
from mars_corpus.support.console import print_table, printable

if TYPE_CHECKING:
    from mars_corpus.chats import Chats
    from mars_corpus.messages import Message

SHOWN_CHANNELS = 5
SHOWN_CHARACTERS = 70


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--jsonl", is_flag=True, help="Print every message as a line of JSON.")
@click.option("--count", "-n", default=8, show_default=True, type=click.IntRange(0), help="Messages to show a channel.")
@click.option("--min-addressed", default=10, show_default=True, help="Addressed messages that close a document.")
@reading_options
def preview(path: Path, jsonl: bool, count: int, **given: Any) -> None:
    """Show how a file, folder or zip of logs is understood, without building anything."""
    from mars_corpus.chats import open_chats
    from mars_corpus.support.workers import tune_own_process

    tune_own_process()
    with open_chats(path, build_options(given)) as chats:
        if jsonl:
            _print_messages(chats)
        else:
            _print_summary(chats, count)
        for line in chats.account.notes():
            click.echo(printable(line), err=jsonl)
        if not chats.account.fates["lines"]["kept"]:
            raise MarsError(f"No message in {path} has any text.")


def _print_messages(chats: "Chats") -> None:
    for document in chats.documents():
        click.echo("\n".join(json.dumps(message.as_record(document.channel)) for message in document.messages))


def _print_summary(chats: "Chats", count: int) -> None:
    from mars_corpus.commands.report import print_account

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    speakers: dict[str, set[str]] = defaultdict(set)
    days: dict[str, set[str]] = defaultdict(set)
    first: dict[str, list[Message]] = defaultdict(list)
    for document in chats.documents():
        channel, messages = document.channel, document.messages
        totals[channel].update(messages=len(messages), addressed=sum(bool(one.addressee) for one in messages))
        speakers[channel].update(document.speakers)
        days[channel].update(message.day for message in messages if message.day)
        first[channel] += messages[: count - len(first[channel])]

    formats = chats.formats
    only_format = ", ".join(sorted(set(formats.values())))
    rows = (
        [
            channel,
            formats.get(channel, only_format),
            *(pick(days[channel], default="undated") for pick in (min, max)),
            total["messages"],
            total["addressed"],
            len(speakers[channel]),
        ]
        for channel, total in totals.items()
    )
    print_table("Channels", ["channel", "format", "from", "to", "messages", "addressed", "speakers"], rows)
    for channel in sorted(totals, key=lambda channel: -totals[channel]["messages"])[:SHOWN_CHANNELS] if count else ():
        shown = (
            [one.line, one.day or "", one.time, one.speaker, one.addressee or "", _shortened(one.text)]
            for one in first[channel]
        )
        print_table(f"The first messages of {channel}", ["line", "day", "time", "speaker", "addressee", "text"], shown)
    print_account({unit: chats.account.fates[unit] for unit in ("files", "lines")})


def _shortened(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 3] + "..."
