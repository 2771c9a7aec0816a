"""Drawing messages at random, so that no two have one key. Many samples draw at once, each from its own pool."""

import numpy as np


class Pools:
    """The members are sorted by pool and then by key, so that each pool is an interval, and so is each key in it.

    A draw is made among the open places and is shifted past the closed intervals, so nothing is ever rejected.
    """

    def __init__(self, members: np.ndarray, pools: np.ndarray, keys: np.ndarray) -> None:
        """`members` are the messages that may be drawn. `pools` and `keys` have a number for every message."""
        self._pools, self._keys, self._span = pools, keys, keys.max() + 1
        codes = pools[members] * self._span + keys[members]
        order = codes.argsort(kind="stable")
        self._members, self._codes = members[order], codes[order]

    def open_keys(self, samples: np.ndarray, barred: np.ndarray) -> np.ndarray:
        """[samples] How many keys each one's pool has, besides those of its `barred` messages [samples, any]."""
        first_of_key = self._members[np.diff(self._codes, prepend=-1) > 0]
        in_pool = np.bincount(self._pools[first_of_key], minlength=self._pools.max() + 1)
        return in_pool[self._pools[samples]] - np.count_nonzero(self._closed(samples, barred)[1], 0)

    def draw(self, samples: np.ndarray, barred: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """[samples, count] From `uniform` [count, samples]. Each sample needs that many `open_keys`."""
        count, (starts, closed) = len(uniform), self._closed(samples, barred)
        first, size = self._intervals(self._pools[samples] * self._span, self._span)
        key_starts, key_widths = self._intervals(self._codes, 1)

        # [intervals, samples] How wide each closed one is, and how many open places of its pool come before it.
        widths, gaps = np.zeros((2, count + len(closed), len(samples)), np.int64)
        widths[count:], gaps[count:] = closed, starts - first - closed.cumsum(0) + closed
        remaining = size - closed.sum(0)
        drawn = np.zeros(uniform.shape, np.int64)
        for turn in range(count):
            place = (uniform[turn] * remaining).astype(np.int64)
            is_passed = gaps <= place
            passed = first + (widths * is_passed).sum(0)
            drawn[turn] = chosen = place + passed
            width = key_widths[chosen]
            gaps -= width * ~is_passed
            widths[turn], gaps[turn] = width, key_starts[chosen] - passed
            remaining -= width
        return self._members[drawn.T]

    def _closed(self, samples: np.ndarray, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[any, samples] The starts and the widths of the barred keys, in order. A repeated one has no width."""
        codes = self._pools[samples, None] * self._span + np.sort(self._keys[barred])
        starts, widths = self._intervals(codes, 1)
        return starts.T, (widths * (np.diff(codes, prepend=-1) > 0)).T

    def _intervals(self, codes: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray]:
        starts = self._codes.searchsorted(codes)
        return starts, self._codes.searchsorted(codes + span) - starts
