"""The n-grams of several texts together, and how much those texts share."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mars_model.chat.ngrams import BITS, KINDS, NGRAMS, distinct
from mars_model.chat.texts import Description

KIND_BOUNDS = np.arange(len(KINDS) + 1) << BITS
EXACT = 2**22  # sums of such fractions are the same in any order, so a room that is loaded again agrees exactly
ENTRY_BITS = 32  # below a key, so that one sort orders both
SIEVE = 2**16  # the last bits of an n-gram rule most out before any search


class Bag(NamedTuple):
    """Rows of a table of vectors, to be weighted and summed for each text."""

    rows: np.ndarray
    weights: np.ndarray
    bounds: np.ndarray  # [texts + 1]

    def sums(self, table: np.ndarray) -> np.ndarray:
        """[texts, width] A product for each text is quicker than `np.add.reduceat`."""
        rows = table.take(self.rows, 0).astype(np.float32, copy=False)
        return np.array(
            [self.weights[start:stop].dot(rows[start:stop]) for start, stop in pairwise(self.bounds.tolist())]
        )


class Ngrams:
    """An entry is one n-gram of one text."""

    def __init__(self, texts: Sequence[Description]) -> None:
        self._described, self.texts = texts, len(texts)
        by_text = [text.ngrams for text in texts]
        self.ngrams = np.concatenate(by_text)
        self.owners = np.arange(len(texts)).repeat(list(map(len, by_text)))  # each entry's text

    @cached_property
    def idfs(self) -> np.ndarray:
        return np.concatenate([text.idfs for text in self._described])

    @cached_property
    def weights(self) -> np.ndarray:
        return np.concatenate([text.weights for text in self._described])

    @property
    def kinds(self) -> np.ndarray:
        return self.ngrams >> BITS

    def bag(self, chosen: np.ndarray, rows: np.ndarray) -> Bag:
        """Of the `chosen` entries, which have these `rows`. Each weighs one over the root of its text's number."""
        owners = self.owners[chosen]
        counts = np.bincount(owners + 1, minlength=self.texts + 1)
        return Bag(rows[chosen], counts[owners + 1].astype(np.float32) ** -0.5, counts.cumsum())

    def repeated(self, classes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """[texts, columns] The weights of the n-grams that several texts have, and where each class's columns begin.

        Each entry is in one of `count` classes.
        """
        ordered = np.sort((classes.astype(np.int64) * NGRAMS + self.ngrams) << ENTRY_BITS | np.arange(len(classes)))
        keys, entries = ordered >> ENTRY_BITS, ordered & (2**ENTRY_BITS - 1)
        is_first = np.append(True, keys[1:] != keys[:-1])
        starts = (is_first[:-1] & ~is_first[1:]).nonzero()[0]  # of the runs of several entries
        runs = is_first.cumsum()
        column_of_run = np.full(runs[-1] + 1, len(starts))  # the lone entries share a spare column
        column_of_run[runs[starts]] = np.arange(len(starts))
        weights = np.zeros((len(starts) + 1, self.texts), np.float32)
        weights.put(
            column_of_run.take(runs[: len(keys)]) * self.texts + self.owners.take(entries), self.weights.take(entries)
        )
        return weights[:-1].T, keys[starts].searchsorted(np.arange(count + 1) * NGRAMS)


class Index:
    """The n-grams of a few texts, each with a value, ready to be looked for in others."""

    def __init__(self, texts: Ngrams, values: np.ndarray) -> None:
        self._columns = texts.ngrams if texts.texts == 1 else distinct(texts.ngrams)
        self._bounds = self._columns.searchsorted(KIND_BOUNDS)
        self._may_be_there = np.zeros(SIEVE, bool)
        self._may_be_there[self._columns & (SIEVE - 1)] = True
        self._own = values[None] if texts.texts == 1 else self._matrix(texts, values)

    def products(self, texts: Ngrams, values: np.ndarray) -> np.ndarray:
        """[KINDS, its own, texts] Given a value for each entry of the `texts`."""
        return _by_kind(self._own, self._matrix(texts, values), self._bounds)

    def _matrix(self, texts: Ngrams, values: np.ndarray) -> np.ndarray:
        """[texts, columns]"""
        entries = self._may_be_there.take(texts.ngrams & (SIEVE - 1)).nonzero()[0]
        ngrams = texts.ngrams.take(entries)
        places = self._columns.searchsorted(ngrams)
        is_there = self._columns.take(places, mode="clip") == ngrams
        entries = entries[is_there]
        matrix = np.zeros((texts.texts, len(self._columns)), np.float32)
        matrix[texts.owners.take(entries), places[is_there]] = values.take(entries)
        return matrix


class NameIndex(Index):
    def __init__(self, names: Sequence[Description]) -> None:
        every = Ngrams(names)
        super().__init__(every, np.round(every.weights**2 * EXACT) / EXACT)

    def shares_in(self, texts: Ngrams) -> np.ndarray:
        """[KINDS, names, texts] The share of each name's n-grams that each text has, squared to play down chance."""
        return np.square(self.products(texts, np.ones(len(texts.ngrams), np.float32)))


def cosines(texts: Sequence[Description], new: int) -> np.ndarray:
    """[KINDS, new, texts] Of the last few texts with each. That of a text with itself means nothing."""
    every = Ngrams(texts)
    if new == 1:
        return Index(Ngrams(texts[-1:]), texts[-1].weights).products(every, every.weights)
    weights, bounds = every.repeated(every.kinds, len(KINDS))
    return _by_kind(weights[-new:], weights, bounds)


def _by_kind(left: np.ndarray, right: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    return np.array([left[:, start:stop] @ right[:, start:stop].T for start, stop in pairwise(bounds.tolist())])
