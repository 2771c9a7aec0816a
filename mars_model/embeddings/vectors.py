"""Frozen vectors that all languages share. A text's vector is the normalised sum of its units' vectors."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mars_model.chat.ngrams import MAX_CHARACTERS

WORD = re.compile(r"\w++(?:[-'./:@+]++\w++)*+|[^\w\s]++")
CHUNK = 20_000
FEW_TEXTS = 200  # are summed sooner than some of them are picked out


def words_of(text: str) -> list[str]:
    return WORD.findall(text[:MAX_CHARACTERS].lower())


def numbered(texts: Sequence[str], split: Callable[[Sequence[str]], list[list[int]]]) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of each text, and the numbers that `split` gives for all of them in a row. It works in chunks."""
    lengths, parts = [0], [np.zeros(0, np.int32)]
    for start in range(0, len(texts), CHUNK):
        units = split(texts[start : start + CHUNK])
        lengths += map(len, units)
        parts.append(np.fromiter(chain.from_iterable(units), np.int32))
    return np.cumsum(lengths), np.concatenate(parts)


class Bags(NamedTuple):
    """Texts as their units, which take far less memory than their vectors."""

    counts: sparse.csr_array  # [texts, units]
    table: np.ndarray  # [units, width]

    def vectors(self, texts: np.ndarray | slice) -> np.ndarray:
        """Of length 1, or 0 for a text without a known unit."""
        is_small = self.counts.shape[0] <= FEW_TEXTS
        sums = (self.counts @ self.table)[texts] if is_small else self.counts[texts] @ self.table
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)


class Embeddings:
    """What a model takes from elsewhere, and its weights do not hold. This base stands for nothing."""

    def config(self) -> dict[str, Any]:
        """What a run records, to find it again."""
        return {}

    def save(self, folder: Path) -> None:
        """Put into a run's folder whatever `config` cannot find again."""


class Vectors(Embeddings, ABC):
    width: int

    @abstractmethod
    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        """The numbers of each text's units."""

    @abstractmethod
    def table(self, units: np.ndarray) -> np.ndarray:
        """[len(units), width]"""

    def bags(self, texts: Sequence[str], language: str) -> Bags:
        bounds, numbers = numbered(texts, lambda some: self.units(some, language))
        used, columns = np.unique(numbers, return_inverse=True)
        counts = sparse.csr_array((np.ones(len(columns), np.int8), columns, bounds), (len(texts), len(used)))
        return Bags(counts, self.table(used).astype(np.float32, copy=False))

    def meanings(self, prepared: Bags, numbers: np.ndarray, more: Sequence[str], language: str) -> np.ndarray:
        """The vectors of the prepared texts with these `numbers`, and then of `more` texts."""
        vectors = prepared.vectors(numbers)
        return np.vstack([vectors, self.bags(more, language).vectors(slice(None))]) if more else vectors

    def embed(self, texts: Sequence[str], language: str) -> np.ndarray:
        """[len(texts), width] in float16."""
        bags, embedded = self.bags(texts, language), np.zeros((len(texts), self.width), np.float16)
        for start in range(0, len(texts), CHUNK):
            embedded[start : start + CHUNK] = bags.vectors(slice(start, start + CHUNK))
        return embedded
