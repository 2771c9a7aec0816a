"""From the probabilities of a message's links to its answer: one link, one thread and one addressee."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from math import exp
from typing import Any, NamedTuple

import numpy as np

from mars_model.chat.turns import REMEMBERED, Turn
from mars_model.networks.links.choices import WINDOW

NEGLIGIBLE = 1e-4  # of a probability
FOR_BOT = 0.5  # from this probability on
SURE = 0.7  # the probability from which an addressee counts as sure


class Odds(NamedTuple):
    """What the model makes of one message."""

    links: np.ndarray  # the probability of starting a thread, then of replying to each message, the latest first
    redirections: dict[str | None, float]  # of being for a person, or the room, whatever it replies to
    leaning: float = 0  # is added to the log odds of being for the bot
    distant: Sequence[tuple[int, float]] = ()  # the steps back and probability of each link beyond the window


class Answer(NamedTuple):
    speaker: str
    reply_to: int | None  # counts the chat's messages from 0
    link_probability: float
    thread: int
    addressees: dict[str | None, float]  # the likeliest first; None is the room

    @property
    def addressee(self) -> str | None:
        return next(iter(self.addressees))

    @property
    def probability(self) -> float:
        return self.addressees[self.addressee]

    def is_for(self, bot: str) -> bool:
        return self.addressees.get(bot, 0) >= FOR_BOT


class Answers:
    """Takes one chat's turns in order."""

    def __init__(self) -> None:
        self.count, self._threads = 0, 0
        self._earlier: dict[int, Answer] = {}  # by number

    def add(self, turn: Turn, odds: Odds) -> Answer:
        answer = self._earlier[self.count] = self.peek(turn, odds)
        self._earlier.pop(self.count - REMEMBERED, None)
        if distant := self._earlier.get(self.count - WINDOW):  # few replies reach it now
            self._earlier[self.count - WINDOW] = _settled(distant.speaker, distant.thread, distant.addressee)
        self._threads += answer.thread == self._threads
        self.count += 1
        return answer

    def peek(self, turn: Turn, odds: Odds) -> Answer:
        """The answer if this turn came next. It is the likeliest link into the likeliest thread, a new one included."""
        choices = chain(enumerate(odds.links.tolist()), odds.distant)
        links = {self.count - back: share for back, share in choices if share > NEGLIGIBLE}
        if turn.reply_to is not None:
            links = {turn.reply_to: 1.0}
        elif turn.in_thread_of in self._earlier:
            links = self._within_thread(links, turn.in_thread_of)
        thread_of = {}
        threads: dict[int, float] = defaultdict(float)
        addressees: dict[str | None, float] = defaultdict(float)
        for number, probability in links.items():
            parent = self._earlier.get(number)
            thread_of[number] = parent.thread if parent else self._threads
            threads[thread_of[number]] += probability
            if turn.addressee or not parent:
                addressees[turn.addressee] += probability
            elif parent.speaker != turn.speaker:
                addressees[parent.speaker] += probability
            else:  # whoever goes on with their own message is as likely to mean someone as they were then
                for name, share in parent.addressees.items():
                    addressees[name] += probability * share

        if odds.redirections and not turn.addressee and turn.reply_to is None:
            as_linked = max(1 - sum(odds.redirections.values()), 0)
            addressees = defaultdict(float, {name: as_linked * share for name, share in addressees.items()})
            for name, share in odds.redirections.items():
                addressees[name if name != turn.speaker else None] += share
            if turn.bot in addressees:
                addressees[turn.bot] *= exp(odds.leaning)

        best = max(links, key=lambda number: (threads[thread_of[number]], links[number]))
        total, ranked = sum(addressees.values()), sorted(addressees.items(), key=lambda pair: -pair[1])
        shares = {name: share / total for name, share in ranked if share > NEGLIGIBLE}
        return Answer(turn.speaker, None if best == self.count else best, links[best], thread_of[best], shares)

    def of(self, number: int) -> Answer:
        return self._earlier[number]

    def state(self) -> dict[str, Any]:
        """As plain data. A distant answer is its thread and the place of its addressee in `names`."""
        distant, recent = list(self._earlier.values())[:-WINDOW], list(self._earlier.values())[-WINDOW:]
        places = {name: place for place, name in enumerate(dict.fromkeys(answer.addressee for answer in distant))}
        return {
            "threads": self._threads,
            "names": list(places),
            "distant": [[answer.thread, places[answer.addressee]] for answer in distant],
            "recent": [[*answer[1:-1], list(map(list, answer.addressees.items()))] for answer in recent],
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], speakers: Mapping[int, str]) -> "Answers":
        """`speakers` has that of each remembered message, by its number."""
        earlier = [_settled("", thread, state["names"][place]) for thread, place in state["distant"]]
        earlier += [Answer("", parent, share, thread, dict(names)) for parent, share, thread, names in state["recent"]]
        answers = cls()
        answers.count, answers._threads = max(speakers, default=-1) + 1, state["threads"]
        answers._earlier = {at: one._replace(speaker=speakers[at]) for at, one in zip(speakers, earlier, strict=True)}
        return answers

    def _within_thread(self, links: dict[int, float], member: int) -> dict[int, float]:
        thread = self._earlier[member].thread
        kept = {at: share for at, share in links.items() if at in self._earlier and self._earlier[at].thread == thread}
        return {at: share / sum(kept.values()) for at, share in kept.items()} or {member: 1.0}


def _settled(speaker: str, thread: int, addressee: str | None) -> Answer:
    return Answer(speaker, None, 0.0, thread, {addressee: 1.0})
