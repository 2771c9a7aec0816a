"""A channel, and the stretches of its days that workers turn into documents apart from one another."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from mars_corpus.channels.privacy import Evidence
from mars_corpus.channels.spool import Piece
from mars_corpus.errors import MarsError

STRETCH_MESSAGES = 50_000
MAX_DAY_MESSAGES = 1_000_000


class ChannelKey(NamedTuple):
    name: str
    home: str
    format: str
    given_split: str = ""  # by its folder


class Stretch(NamedTuple):
    channel: ChannelKey
    pieces: list[Piece]
    is_public: bool = False  # by what all its channel's logs say

    @property
    def messages(self) -> int:
        return sum(piece.messages for piece in self.pieces)


@dataclass
class Channel:
    evidence: Evidence = field(default_factory=Evidence)
    pieces: list[Piece] = field(default_factory=list)

    def add(self, other: "Channel") -> None:
        self.evidence.add(other.evidence)
        self.pieces += other.pieces

    def stretches(self, key: ChannelKey, split_at: Sequence[str] = ()) -> Iterator[Stretch]:
        """Counted from the first day, so later days change no earlier stretch. None crosses a `split_at` day."""
        pieces, is_public = sorted(self.pieces, key=_day), not self.evidence.said_less_than_public
        for _, in_split in groupby(pieces, lambda piece: piece.day and bisect_right(split_at, piece.day)):
            stretch, messages = Stretch(key, [], is_public), 0
            for day, group in groupby(in_split, _day):
                if messages >= STRETCH_MESSAGES:
                    yield stretch
                    stretch, messages = Stretch(key, [], is_public), 0
                of_day = Stretch(key, list(group))
                if of_day.messages > MAX_DAY_MESSAGES:
                    raise MarsError(
                        f"{key.name} has {of_day.messages:,} messages on {day or 'no known day'}, over the limit of "
                        f"{MAX_DAY_MESSAGES:,}. Check its times and channels with `mars-corpus preview`."
                    )
                stretch.pieces.extend(of_day.pieces)
                messages += of_day.messages
            yield stretch


def _day(piece: Piece) -> str:
    return piece.day or ""
