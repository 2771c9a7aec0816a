"""From the probabilities of a message's links to its answer: one link, one thread and one addressee."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from mars_model.threads.turns import WINDOW, Turn

REMEMBERED = 10_000  # messages that a recorded reply can reach
NEGLIGIBLE = 1e-4  # of a probability

Addressees = dict[str | None, float]  # None is the room


class Answer(NamedTuple):
    speaker: str
    reply_to: int | None  # counts the chat's messages from 0
    link_probability: float
    thread: int
    addressee: str | None
    addressees: Addressees

    @property
    def probability(self) -> float:
        return min(self.addressees.get(self.addressee, 0.0), 1.0)


class Answers:
    """Takes one chat's turns in order."""

    def __init__(self) -> None:
        self.count = 0
        self._threads = 0
        self._earlier: deque[Answer] = deque(maxlen=REMEMBERED)  # the latest first

    def earlier(self, number: int) -> Answer | None:
        """None if it is forgotten."""
        distance = self.count - number
        return self._earlier[distance - 1] if 0 < distance <= len(self._earlier) else None

    def add(self, turn: Turn, probabilities: np.ndarray, recorded: int | None = None) -> Answer:
        """`recorded` is the message that the platform says it replies to."""
        answer = self.peek(turn, probabilities, recorded)
        self._threads += answer.thread == self._threads
        self._earlier.appendleft(answer)
        self.count += 1
        return answer

    def peek(self, turn: Turn, probabilities: np.ndarray, recorded: int | None = None) -> Answer:
        """The answer if this turn came next."""
        if recorded is None:
            distances = np.flatnonzero(probabilities[: WINDOW + 1] > NEGLIGIBLE).tolist()
            links = {self.count - distance: float(probabilities[distance]) for distance in distances}
        else:
            links = {recorded: 1.0}
        parents = {number: self.earlier(number) for number in links}
        reply_to = _best_link(links, parents)
        parent = parents[reply_to]

        addressees: Addressees = defaultdict(float)
        for number, probability in links.items():
            for name, share in _addressees_by_way_of(parents[number], turn).items():
                addressees[name] += probability * share
        return Answer(
            speaker=turn.speaker,
            reply_to=None if reply_to == self.count else reply_to,
            link_probability=links[reply_to],
            thread=parent.thread if parent else self._threads,
            addressee=_addressee_by_way_of(parent, turn),
            addressees={name: share for name, share in addressees.items() if share > NEGLIGIBLE},
        )


def _best_link(links: dict[int, float], parents: dict[int, Answer | None]) -> int:
    """The likeliest link into the likeliest thread. A new thread counts as one."""
    threads = {number: parent.thread if parent else None for number, parent in parents.items()}
    totals: dict[int | None, float] = defaultdict(float)
    for number, probability in links.items():
        totals[threads[number]] += probability
    return max(links, key=lambda number: (totals[threads[number]], links[number]))


def _addressee_by_way_of(parent: Answer | None, turn: Turn) -> str | None:
    if turn.addressee or not parent:
        return turn.addressee
    return parent.addressee if parent.speaker == turn.speaker else parent.speaker


def _addressees_by_way_of(parent: Answer | None, turn: Turn) -> Addressees:
    """Whoever goes on with their own message is as likely to mean someone as they were then."""
    if parent and parent.speaker == turn.speaker and not turn.addressee:
        return parent.addressees
    return {_addressee_by_way_of(parent, turn): 1.0}
