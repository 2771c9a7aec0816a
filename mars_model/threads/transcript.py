"""A whole log with the model's answers, as records and as lines for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee
from operator import attrgetter
from typing import Any, NamedTuple

import click

from mars_corpus.chats import Chats
from mars_corpus.messages import Message
from mars_corpus.support.console import printable, shortened
from mars_corpus.support.workers import Workers
from mars_model.chat.reader import ChatReader
from mars_model.chat.turns import REMEMBERED, Turn
from mars_model.networks.links.answers import Answer, Answers
from mars_model.threads.stretches import odds_of_chats

COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red", "bright_cyan", "bright_green", "bright_magenta")
NAMES_WIDTH = 26
SHOWN_CHARACTERS = 2_000  # of a message, in the terminal


class Entry(NamedTuple):
    position: int  # in the log, over all its channels, as `answer.reply_to` is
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
            **({"id": self.message.origin.id} if self.message.origin.id else {}),
            "text": text,
        }


class Said(NamedTuple):
    channel: str
    message: Message
    turn: Turn


def entries_of(
    pool: Workers, chats: Chats, channels: Iterable[str], stretch: int, participants: Sequence[str], live: bool
) -> Iterator[Entry]:
    """Each channel is one chat, over all its days. Messages and threads are numbered on from the channel before.

    The workers of `pool` share the model, and each takes a `stretch` of so many messages at a time.
    """
    read, ahead = tee(said for channel in channels for said in _read(chats, channel, participants))
    turns = (map(attrgetter("turn"), chat) for _, chat in groupby(ahead, attrgetter("channel")))
    odds = odds_of_chats(pool, turns, stretch, live)
    position = threads = 0
    for channel, chat in groupby(read, attrgetter("channel")):
        answers, first_position, first_thread = Answers(), position, threads
        earlier: dict[int, Message] = {}  # by position
        for (_, message, turn), its_odds in zip(chat, odds, strict=False):
            answer, parent = answers.add(turn, its_odds), None
            if answer.reply_to is not None:
                parent = earlier[first_position + answer.reply_to]
            if first_position:
                reply_to = None if answer.reply_to is None else first_position + answer.reply_to
                answer = answer._replace(reply_to=reply_to, thread=first_thread + answer.thread)
            yield Entry(position, channel, message, answer, parent)
            earlier[position] = message
            earlier.pop(position - REMEMBERED, None)
            position, threads = position + 1, max(threads, answer.thread + 1)


def _read(chats: Chats, channel: str, participants: Sequence[str]) -> Iterator[Said]:
    reader = ChatReader(participants)
    for message, aliases in chats.as_typed(channel):
        yield Said(channel, message, reader.read(message, aliases, is_masked=True))


def terminal_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """Each thread has a number and a colour. A star marks its first message."""
    for (channel, day), of_day in groupby(entries, attrgetter("channel", "message.day")):
        yield click.style(printable(f"{channel} {day or ''}"), bold=True)
        for *_, message, answer, parent in of_day:
            names = printable(answer.speaker + (f" > {answer.addressee}" if answer.addressee else ""))
            label = f"{answer.thread:>4}{' ' if parent else '*'} {names:>{NAMES_WIDTH}} |"
            coloured = click.style(label, fg=COLOURS[answer.thread % len(COLOURS)])
            yield f"{message.time} {coloured} {printable(shortened(message.text, SHOWN_CHARACTERS))}"
