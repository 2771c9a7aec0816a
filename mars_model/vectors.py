"""Frozen vectors that all languages share. A text's vector is the normalised sum of its units' vectors."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse

WORD = re.compile(r"\w++(?:[-'./:@+]++\w++)*+|[^\w\s]++")
MAX_CHARACTERS = 400  # of a message that any model reads
CHUNK = 20_000


def words_of(text: str) -> list[str]:
    return WORD.findall(text[:MAX_CHARACTERS].lower())


class Vectors(ABC):
    width: int

    @abstractmethod
    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        """The numbers of each text's units."""

    @abstractmethod
    def table(self, units: np.ndarray) -> np.ndarray:
        """[len(units), width]"""

    @abstractmethod
    def config(self) -> dict[str, Any]:
        """What a run records, to find these vectors again."""

    def save(self, folder: Path) -> None:  # noqa: B027
        """Put into a run's folder whatever `config` cannot find again."""

    def embed(self, texts: Sequence[str], language: str) -> np.ndarray:
        """[len(texts), width] in float16, of length 1, or 0 for a text without a known unit."""
        embedded = np.zeros((len(texts), self.width), np.float16)
        for start in range(0, len(texts), CHUNK):
            units = self.units(texts[start : start + CHUNK], language)
            used, columns = np.unique(np.fromiter(chain.from_iterable(units), np.int64), return_inverse=True)
            bounds = np.cumsum([0, *map(len, units)])
            counts = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, bounds), (len(units), len(used)))
            sums = torch.from_numpy(counts @ self.table(used).astype(np.float32))
            embedded[start : start + CHUNK] = torch.nn.functional.normalize(sums).half().numpy()
        return embedded
