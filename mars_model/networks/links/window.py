"""The messages that a new one is compared with, as columns. A room works out only those of its newest message.

Shapes: M messages; P people.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mars_model.chat.names import SHORTEST_PART
from mars_model.chat.ngrams import LETTERS, WORDS
from mars_model.chat.overlap import NameIndex, Ngrams
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.messages import NAME_EDGES, Described

# How a message can name someone. The last two are what chat/names.py finds, and what calls.py makes of that.
WAYS = ("addresses", "names", "nearly_names", "opens_nearly_with", "opens_with", "ends_with", "mentions", "calls")


class People:
    """The speakers of some messages, ready to be looked for in texts."""

    def __init__(self, messages: Sequence[Described]) -> None:
        nicks = {message.turn.speaker: message.nick for message in messages}
        self.numbers: dict[str | None, int] = {name: number for number, name in enumerate(nicks)}
        self._index = NameIndex(list(nicks.values()))
        self._by_start: dict[str, list[tuple[int, str]]] = {}
        for number, name in enumerate(nicks):
            if nick := name.lower().strip(NAME_EDGES):
                self._by_start.setdefault(nick[:SHORTEST_PART], []).append((number, nick))

    def naming_in(self, messages: Sequence[Described]) -> np.ndarray:
        """[WAYS, P, M] How far each message names each person."""
        naming = np.zeros((len(WAYS), len(self.numbers), len(messages)), np.float32)
        addresses, names, nearly_names, opens_nearly_with, opens_with, ends_with, mentions, calls = naming
        shares = self._index.shares_in(Ngrams([*(one.text for one in messages), *(one.opening for one in messages)]))
        names[:], nearly_names[:] = shares[WORDS, :, : len(messages)], shares[LETTERS, :, : len(messages)]
        opens_nearly_with[:] = shares[LETTERS, :, len(messages) :]
        for at, message in enumerate(messages):
            if message.turn.addressee in self.numbers:
                addresses[self.numbers[message.turn.addressee], at] = 1
            for found, word in ((opens_with, message.first_word), (ends_with, message.last_word)):
                for number, nick in self._by_start.get(word[:SHORTEST_PART], ()):
                    found[number, at] = 1 if word == nick else nick.startswith(word) / 2
            for name, share in message.calls.items():
                if name in self.numbers:
                    mentions[self.numbers[name], at], calls[self.numbers[name], at] = 1, share
        return naming


class Columns(NamedTuple):
    """The last axis of each is M."""

    speakers: np.ndarray  # their numbers among the People
    addressees: np.ndarray  # a hash of the name, or 0
    minutes: np.ndarray
    seconds: np.ndarray
    calls_anyone: np.ndarray
    topics: np.ndarray
    naming: np.ndarray

    @classmethod
    def of(cls, messages: Sequence[Described], people: People) -> "Columns":
        turns = [message.turn for message in messages]
        return cls(
            speakers=np.array([people.numbers[turn.speaker] for turn in turns]),
            addressees=np.array([hash(turn.addressee) if turn.addressee else 0 for turn in turns]),
            minutes=np.array([turn.minute for turn in turns], float),
            seconds=np.array([turn.second for turn in turns]),
            calls_anyone=np.array([max(message.calls.values(), default=0) for message in messages], np.float32),
            topics=np.array([message.topic for message in messages]).T,
            naming=people.naming_in(messages),
        )


class Window(NamedTuple):
    messages: list[Described]
    people: People | None = None  # may hold some who have left it
    columns: Columns | None = None

    def adding(self, new: list[Described]) -> "Window":
        """A new speaker must be looked for in all the messages."""
        messages, people = self.messages + new, self.people
        if not (people and self.columns and all(message.turn.speaker in people.numbers for message in new)):
            people = People(messages)
            return Window(messages, people, Columns.of(messages, people))
        pairs = zip(self.columns, Columns.of(new, people), strict=True)
        return Window(messages, people, Columns(*(np.concatenate(pair, -1) for pair in pairs)))

    def latest(self) -> "Window":
        """Of its last WINDOW messages."""
        columns = self.columns and Columns(*(column[..., -WINDOW:] for column in self.columns))
        return Window(self.messages[-WINDOW:], self.people, columns)
