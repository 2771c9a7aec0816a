"""Reading long chats on all cores. A message's odds depend only on those near it, so a chat can be cut anywhere."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mars_corpus.support.workers import Workers
from mars_model.chat.turns import Turn
from mars_model.networks.links.answers import Odds
from mars_model.networks.links.distant import REACH
from mars_model.networks.links.features import WINDOW
from mars_model.networks.links.model import AT_ONCE, ThreadsModel

STRETCH = 40 * AT_ONCE  # messages. Cuts fall between the parts that are read at once, so even the rounding is the same.


class Stretch(NamedTuple):
    turns: list[Turn]  # its own, and those on each side that bear on them
    start: int  # of its own
    live: bool


def odds_of_chats(pool: Workers, chats: Iterable[Iterable[Turn]], live: bool) -> Iterator[Odds]:
    """For each turn in order, what `ThreadsModel.odds` gives. The pool's workers share the model."""
    reach = max(pool.shared.config.scorings * WINDOW, 0 if live else REACH)
    lead_in = ceil(reach / AT_ONCE) * AT_ONCE
    stretches = (stretch for turns in chats for stretch in _cut(iter(turns), lead_in, live))
    for columns in pool.map(_odds, stretches):
        yield from map(Odds, *columns)


def _cut(remaining: Iterator[Turn], lead_in: int, live: bool) -> Iterator[Stretch]:
    turns, start = list(islice(remaining, STRETCH + AT_ONCE)), 0
    while len(turns) > start:
        yield Stretch(turns, start, live)
        turns, start = turns[start + STRETCH - lead_in :] + list(islice(remaining, STRETCH)), lead_in


def _odds(model: ThreadsModel, stretch: Stretch) -> tuple[Any, ...]:
    """By columns, since one array goes between processes far more quickly than thousands."""
    with threadpool_limits(1):
        own = islice(model.odds(stretch.turns, stretch.live), stretch.start, stretch.start + STRETCH)
        links, *others = zip(*own, strict=True)
    return np.array(links), *others
