"""Reading long chats on all cores. A message's odds depend only on those near it, so a chat can be cut anywhere."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mars_corpus.support.workers import MOST_BY_DEFAULT, Workers
from mars_model.chat.turns import Turn
from mars_model.networks.links.answers import Odds
from mars_model.networks.links.model import AT_ONCE, ThreadsModel

SHORTEST, LONGEST = 16 * AT_ONCE, 128 * AT_ONCE  # messages of a stretch


class Stretch(NamedTuple):
    lead_in: list[Turn]
    turns: list[Turn]  # its own, and the next AT_ONCE, which bear on them
    size: int  # the most that are its own
    live: bool

    def __reduce__(self) -> tuple[Any, ...]:
        """To a worker, columns of plain values go three times as quickly as named tuples."""
        columns = dict(zip(Turn._fields, zip(*self.lead_in, *self.turns, strict=True), strict=True))
        columns |= {name: tuple(map(str, columns[name])) for name in ("text", "ends")}
        return _from_columns, (list(columns.values()), len(self.lead_in), self.size, self.live)


def _from_columns(columns: list[tuple[Any, ...]], lead_in: int, size: int, live: bool) -> Stretch:
    turns = list(map(Turn, *columns))
    return Stretch(turns[:lead_in], turns[lead_in:], size, live)


def stretch_size(messages: int) -> int:
    """For a log of so many. Cuts fall between the parts that are read at once, so that the rounding is the same."""
    parts = ceil(messages / (MOST_BY_DEFAULT * AT_ONCE))
    return min(max(parts * AT_ONCE, SHORTEST), LONGEST)


def odds_of_chats(pool: Workers, chats: Iterable[Iterable[Turn]], size: int, live: bool) -> Iterator[Odds]:
    """For each turn in order, what `ThreadsModel.odds` gives. The pool's workers share the model."""
    stretches = (stretch for turns in chats for stretch in _cut(iter(turns), pool.shared.reach(live), size, live))
    for columns in pool.map(_odds, stretches):
        yield from map(Odds, *columns)


def _cut(remaining: Iterator[Turn], reach: int, size: int, live: bool) -> Iterator[Stretch]:
    stretch = Stretch([], list(islice(remaining, size + AT_ONCE)), size, live)
    while stretch.turns:
        yield stretch
        own, later = stretch.turns[:size], stretch.turns[size:]
        stretch = Stretch((stretch.lead_in + own)[-reach:], later + list(islice(remaining, size)), size, live)


def _odds(model: ThreadsModel, stretch: Stretch) -> tuple[Any, ...]:
    """By columns, since one array goes between processes far more quickly than thousands."""
    with threadpool_limits(1):
        own = islice(model.odds(stretch.turns, stretch.live, stretch.lead_in), stretch.size)
        links, *others = zip(*own, strict=True)
    return np.array(links), *others
