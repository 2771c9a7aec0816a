"""A whole log with the model's answers, and the ways to write it out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

import click

from mars_corpus.chats import Chats
from mars_corpus.messages import Message
from mars_corpus.support.console import printable
from mars_model.networks.links.answers import Answer
from mars_model.threader import Threader

AT_ONCE = 256  # messages
COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red", "bright_cyan", "bright_green", "bright_magenta")
NAMES_WIDTH = 26
SHOWN_CHARACTERS = 2_000  # of a message, in the terminal


class Entry(NamedTuple):
    channel: str
    message: Message
    answer: Answer
    parent: Message | None

    def as_record(self) -> dict[str, Any]:
        answer, parent = self.answer, self.parent
        record = self.message.as_record(self.channel)
        text = record.pop("text")
        return record | {
            "speaker": answer.speaker,
            "addressee": answer.addressee,
            "reply_to": parent.line if parent else None,
            "reply_to_day": parent.day if parent else None,
            "thread": answer.thread,
            "probability": round(answer.probability, 4),
            "link_probability": round(answer.link_probability, 4),
            "text": text,
        }


def entries_of(
    threader: Threader, chats: Chats, channels: Iterable[str], participants: Sequence[str]
) -> Iterator[Entry]:
    """Each channel is one room, over all its days."""
    for channel in channels:
        room, messages = threader.room(participants), chats.as_typed(channel)
        while some := list(islice(messages, AT_ONCE)):
            for (message, _), answer in zip(some, room.extend(some), strict=True):
                yield Entry(channel, message, answer, room.reader.earlier.get(answer.reply_to))  # type: ignore[arg-type]


def terminal_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """Each thread has a number and a colour. A star marks its first message."""
    for (channel, day), of_day in groupby(entries, attrgetter("channel", "message.day")):
        yield click.style(printable(f"{channel} {day or ''}"), bold=True)
        for _, message, answer, parent in of_day:
            names = printable(answer.speaker + (f" > {answer.addressee}" if answer.addressee else ""))
            label = f"{answer.thread:>4}{' ' if parent else '*'} {names:>{NAMES_WIDTH}} |"
            text = message.text[:SHOWN_CHARACTERS] + "..." * (len(message.text) > SHOWN_CHARACTERS)
            coloured = click.style(label, fg=COLOURS[answer.thread % len(COLOURS)])
            yield f"{message.time} {coloured} {printable(text)}"
