"""A chat with what is known of its replies: annotations, what its platform recorded, or typed addresses."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise, starmap

import numpy as np

from mars_model.chat.turns import LONGEST_SILENCE, MINUTES_A_DAY, Turn
from mars_model.threads.measures import threads_of

MARKED_TURNS, LEAD_IN = 20, 100


@dataclass(frozen=True)
class LabelledChat:
    name: str
    language: str  # or whatever else sets its words apart from those of other chats
    turns: list[Turn]  # as a room reads them
    unrecorded: dict[int, Turn] = field(default_factory=dict)  # those with a recorded link or addressee, without it
    lines: Sequence[int] = ()  # of each turn, in an annotated chat
    links: set[tuple[int, int]] = field(default_factory=set)  # annotated (earlier, later) lines; equal starts a thread
    stated: dict[int, str | None] = field(default_factory=dict)  # annotated addressees, by turn

    @property
    def is_annotated(self) -> bool:
        return bool(self.parents)

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        """For each annotated turn, the turns that it replies to, or itself."""
        place = {line: at for at, line in enumerate(self.lines)}
        parents = defaultdict(list)
        for earlier, later in sorted(self.links):
            if earlier in place and later in place:
                parents[place[later]].append(place[earlier])
        return dict(parents)

    @cached_property
    def threads(self) -> np.ndarray:
        """[turns] Equal for turns that the links connect."""
        return threads_of(self.links, self.lines)

    @cached_property
    def addressees(self) -> dict[int, set[str | None]]:
        """For each annotated turn, whom it is for. None is the room. One with several parents may have several."""
        found: dict[int, set[str | None]] = {at: {name} for at, name in self.stated.items()}
        for at, parents in sorted(self.parents.items()):
            turn, people = self.turns[at], set[str | None]()
            for parent in parents:
                if parent == at:
                    people.add(None)
                elif self.turns[parent].speaker != turn.speaker:
                    people.add(self.turns[parent].speaker)
                elif parent in found or self.turns[parent].addressee:
                    people |= found.get(parent) or {self.turns[parent].addressee}
            if turn.addressee or people:
                found.setdefault(at, {turn.addressee} if turn.addressee else people)
        return found

    @cached_property
    def hashes(self) -> np.ndarray:
        """Checksums of how its days start, by which a model knows the chats that it was trained on."""
        days = groupby(self.turns, lambda turn: (turn.clock or 0) // MINUTES_A_DAY)
        starts = [self.turns[:MARKED_TURNS], *(list(turns)[:MARKED_TURNS] for _, turns in days)]
        texts = ["\n".join(turn.text for turn in start) for start in starts if len(start) == len(starts[0])]
        return np.array([zlib.crc32(text.encode()) for text in texts], np.uint32)

    @property
    def has_labels(self) -> bool:
        return self.is_annotated or any(turn.addressee for turn in self.turns)

    def exchanges(self) -> list[tuple[Turn, Turn]]:
        """Each recorded reply to someone else, after its parent. Without any, the turns that follow each other."""
        recorded = [(self.turns[turn.reply_to], turn) for turn in self.turns if turn.reply_to is not None]
        return [
            (first, second) for first, second in recorded or pairwise(self.turns) if first.speaker != second.speaker
        ]

    def bare(self, at: int) -> Turn:
        """Without what the platform recorded of it or, where it recorded nothing, without its typed address."""
        return self.unrecorded.get(at) or self.turns[at]._replace(addressee=None)

    def hiding(self, places: Iterable[int]) -> list[Turn]:
        turns = list(self.turns)
        for at in places:
            turns[at] = self.bare(at)
        return turns

    def annotated_parts(self) -> list["LabelledChat"]:
        """Each annotated stretch, after enough turns to read it in."""
        places = np.array(sorted(self.parents), int)
        stretches = np.split(places, np.flatnonzero(np.diff(places) > LEAD_IN) + 1) if len(places) else []
        return [self.part(max(int(some[0]) - LEAD_IN, 0), int(some[-1]) + 1) for some in stretches]

    def opening(self, start: int, stop: int) -> "LabelledChat":
        """That part, as a room would read it that has just been made."""
        part = self.part(start, stop)

        def fresh(at: int, turn: Turn) -> Turn:
            return turn._replace(silence=turn.silence if turn.silence <= at else LONGEST_SILENCE)

        unrecorded = {at: fresh(at, turn) for at, turn in part.unrecorded.items()}
        return replace(part, turns=list(starmap(fresh, enumerate(part.turns))), unrecorded=unrecorded)

    def part(self, start: int, stop: int) -> "LabelledChat":
        def renumbered(turn: Turn) -> Turn:
            is_within = turn.reply_to is not None and turn.reply_to >= start
            return turn._replace(reply_to=turn.reply_to - start if is_within else None, in_thread_of=None)  # type: ignore[operator]

        lines = set(self.lines[start:stop])
        return replace(
            self,
            turns=list(map(renumbered, self.turns[start:stop])),
            unrecorded={at - start: turn for at, turn in self.unrecorded.items() if start <= at < stop},
            lines=self.lines[start:stop],
            links={(earlier, later) for earlier, later in self.links if later in lines},
            stated={at - start: name for at, name in self.stated.items() if start <= at < stop},
        )
