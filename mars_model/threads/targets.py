"""What an excerpt of a chat teaches: how it is shown to the model, and which answers are right.

An annotated message teaches everything. A typed address is hidden, and teaches only whom a message is for, given that
it is for someone. A recorded link is hidden too. The messages without one are unlabelled and not "for the room", so the
loss also models how likely each link is to be recorded: people use the reply button most when their target is far back.

Shapes: N messages of an excerpt; K choices, as in choices.py.
"""

from math import nan
from typing import NamedTuple

import numpy as np

from mars_model.networks.layers import Array
from mars_model.networks.links.choices import CHOICES, WINDOW
from mars_model.networks.links.features import PADDING
from mars_model.threads.labels import LabelledChat

# The share of excerpts that are read as in a chat with few addresses, without times, without seconds, or with a bot.
WITH_HIDDEN_ADDRESSES, WITHOUT_TIMES, WITHOUT_SECONDS, WITH_A_BOT = 0.2, 0.1, 0.1, 0.06
WITHOUT_RECORDS = 0.3
OPENINGS_WITHOUT_TIMES = 0.35  # as when someone first tries a room
LEAST_HIDDEN = 0.3  # of an excerpt's addresses or records
SHOWN_LINK_WEIGHT = 0.1
USUAL_TURNS = 30  # are added to each speaker's own


class Targets(NamedTuple):
    """The loss is that of choosing a `right` one out of those `offered`. A row with none right has no loss."""

    right: Array  # [N, K]
    offered: Array  # [N, K]
    weights: Array  # [N]
    is_recorded: Array  # [N] 1 or -1 where a link could have been recorded, and 0 elsewhere
    same_thread: Array  # [N, K]
    same_addressee: Array  # [N, K] the choices that lead to a right addressee
    for_room_and_bot: Array  # [N, 2]


class Excerpt:
    def __init__(self, chat: LabelledChat, first: int, stop: int, random: np.random.Generator) -> None:
        """`turns` has the WINDOW before `first` too."""
        self.chat, self.places = chat, range(first, stop)
        self.hidden_share = random.uniform(LEAST_HIDDEN, 1)
        if chat.unrecorded and random.random() < WITHOUT_RECORDS:
            self.hidden_share = 1
        elif chat.is_annotated and not chat.unrecorded and random.random() > WITH_HIDDEN_ADDRESSES:
            self.hidden_share = 0
        places = range(max(first - WINDOW, 0), stop)
        labelled = (at for at in places if (at in chat.unrecorded if chat.unrecorded else chat.turns[at].addressee))
        self.hidden = {at for at in labelled if random.random() < self.hidden_share}

        changes: dict = {}
        if random.random() < (WITHOUT_TIMES if first else OPENINGS_WITHOUT_TIMES):
            changes = {"minute": nan, "second": nan}
        elif random.random() < WITHOUT_SECONDS:
            changes = {"second": nan}
        if not chat.turns[first].bot and random.random() < WITH_A_BOT:
            changes["bot"] = chat.turns[random.choice(self.places)].speaker
        turns = [(chat.bare(at) if at in self.hidden else chat.turns[at])._replace(**changes) for at in places]
        self.turns = [PADDING] * (WINDOW + len(self.places) - len(turns)) + turns

    def people(self, at: int) -> set[str | None]:
        """Whom a turn is known to be for."""
        addressee = self.chat.turns[at].addressee
        return self.chat.addressees.get(at) or ({addressee} if addressee else set())

    def targets(self, start: int) -> Targets:
        """The turns before `start` only supply links."""
        rows = len(self.places)
        right, offered, same_thread, same_addressee = np.zeros((4, rows, CHOICES), bool)
        weights, is_recorded = np.zeros((2, rows), np.float32)
        targets = Targets(right, offered, weights, is_recorded, same_thread, same_addressee, np.zeros((rows, 2), bool))
        for at in range(start, self.places.stop):
            self._fill(Targets(*(values[at - self.places.start, ...] for values in targets)), at)
        return targets._replace(right=right & offered)

    def _fill(self, row: Targets, at: int) -> None:
        chat, turn, shown = self.chat, self.chat.turns[at], self.turns[WINDOW + at - self.places.start]
        earlier = range(at - 1, max(at - WINDOW, 0) - 1, -1)
        speakers, seen = [chat.turns[one].speaker for one in earlier], slice(1, len(earlier) + 1)
        distances = [at - parent for parent in chat.parents.get(at, ())] or [turn.steps_back] * bool(turn.steps_back)
        row.right[[distance for distance in distances if distance <= len(earlier)]] = True
        row.offered[:], row.weights[...] = True, 1
        if not distances and at in self.hidden:
            row.right[seen] = [speaker == turn.addressee for speaker in speakers]

        if not chat.unrecorded:
            if at in self.hidden:
                row.offered[0], row.offered[seen] = False, [speaker != turn.speaker for speaker in speakers]
                return
        elif at in self.hidden:
            row.is_recorded[...] = 1
        elif at in chat.unrecorded:
            row.weights[...] = SHOWN_LINK_WEIGHT
        else:  # the population that it stands for has lost the turns whose records are shown
            row.is_recorded[...], row.weights[...] = -1, self.hidden_share
            row.right[:] |= not distances

        if at in chat.parents:
            row.same_thread[0], row.same_thread[seen] = 0 in distances, chat.threads[list(earlier)] == chat.threads[at]
        if not shown.addressee and (people := self.people(at)):
            row.for_room_and_bot[:] = None in people, shown.bot is not None and shown.bot in people
            row.same_addressee[0] = None in people
            row.same_addressee[seen] = [
                speaker in people if speaker != turn.speaker else not people.isdisjoint(self.people(one))
                for one, speaker in zip(earlier, speakers, strict=True)
            ]

    def calls(self) -> tuple[np.ndarray, np.ndarray]:
        """For each name in the texts: whether the message is for its bearer, and whether that is known."""
        places = zip(self.places, self.turns[WINDOW:], strict=True)
        found = [(name.form.person, self.people(at)) for at, turn in places for name in turn.names]
        return np.array([name in people for name, people in found]), np.array([bool(people) for _, people in found])


def habits_of(chat: LabelledChat) -> dict[str, float]:
    """The log odds that each speaker's message has a record, drawn towards those of the chat."""
    usual = (len(chat.unrecorded) + 1) / (len(chat.turns) + 2)
    counts: dict[str, list[float]] = {}
    for at, turn in enumerate(chat.turns):
        counts.setdefault(turn.speaker, [USUAL_TURNS * usual, USUAL_TURNS * (1 - usual)])[
            at not in chat.unrecorded
        ] += 1
    return {speaker: float(np.log(recorded / others)) for speaker, (recorded, others) in counts.items()}
