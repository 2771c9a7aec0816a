"""From the probabilities of a message's links to its answer: one link, one thread and one addressee."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mars_model.chat.turns import REMEMBERED, Turn

NEGLIGIBLE = 1e-4  # of a probability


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


class Answers:
    """Takes one chat's turns in order."""

    def __init__(self) -> None:
        self.count, self._threads = 0, 0
        self._earlier: dict[int, Answer] = {}  # by number

    def add(self, turn: Turn, probabilities: np.ndarray) -> Answer:
        answer = self._earlier[self.count] = self.peek(turn, probabilities)
        self._earlier.pop(self.count - REMEMBERED, None)
        self._threads += answer.thread == self._threads
        self.count += 1
        return answer

    def peek(self, turn: Turn, probabilities: np.ndarray) -> Answer:
        """The answer if this turn came next. It is the likeliest link into the likeliest thread, a new one included."""
        links = {self.count - back: share for back, share in enumerate(probabilities.tolist()) if share > NEGLIGIBLE}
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

        best = max(links, key=lambda number: (threads[thread_of[number]], links[number]))
        total, ranked = sum(addressees.values()), sorted(addressees.items(), key=lambda pair: -pair[1])
        shares = {name: share / total for name, share in ranked if share > NEGLIGIBLE}
        return Answer(turn.speaker, None if best == self.count else best, links[best], thread_of[best], shares)

    def _within_thread(self, links: dict[int, float], member: int) -> dict[int, float]:
        thread = self._earlier[member].thread
        kept = {at: share for at, share in links.items() if at in self._earlier and self._earlier[at].thread == thread}
        return {at: share / sum(kept.values()) for at, share in kept.items()} or {member: 1.0}
