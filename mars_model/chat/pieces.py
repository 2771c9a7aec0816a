"""What each piece of a word means, in any language: a small copy of the package's static vectors."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

WIDTH = 64
MOST_PIECES = 100_000  # besides single characters
LONGEST_PIECE, OPENING = 14, 3  # characters
WORD_START = "▁"
LONGEST_WORD = 80  # characters; a run without spaces keeps its two ends
STEPS = 127  # of a stored number, on each side of 0


class Pieces:
    """A word is cut greedily, the longest piece first. sentencepiece would take longer to load than all the rest."""

    def __init__(self, spellings: np.ndarray, directions: np.ndarray, weights: np.ndarray) -> None:
        """`spellings` is lines of UTF-8. Piece 0 is empty, and stands for nothing."""
        self.arrays = {"spellings": spellings, "directions": directions, "weights": weights}
        self.weights, self._directions = weights.astype(np.float32), directions
        self._numbers = dict(zip(spellings.tobytes().decode().split("\n"), range(len(weights)), strict=True))
        self._longest = {piece[:OPENING]: len(piece) for piece in sorted(self._numbers, key=len)}  # by opening
        self._of_word = lru_cache(maxsize=2**15)(self._cut)

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, ...]]:
        """For worker processes, which cannot be sent its cache."""
        return Pieces, tuple(self.arrays.values())

    @classmethod
    def reduced(cls, spellings: Sequence[str], vectors: np.ndarray) -> "Pieces":
        """From a vocabulary, the commonest first. A vector's length says how much its piece counts in a text."""
        rows: dict[str, int] = {}
        for row, spelling in enumerate(spellings):
            if (len(rows) < MOST_PIECES or len(spelling) == 1) and len(spelling) <= LONGEST_PIECE:
                rows.setdefault(spelling.lower(), row)
        vectors = np.vstack([0 * vectors[:1], vectors[list(rows.values())]])
        weights = np.linalg.norm(vectors, axis=1)
        axes = np.linalg.svd(unit(vectors), full_matrices=False)[2][:WIDTH]
        directions = np.round(STEPS * unit(vectors @ axes.T)).astype(np.int8)
        lines = np.frombuffer("\n".join(["", *rows]).encode(), np.uint8)
        return cls(lines, directions, (weights / weights.mean()).astype(np.float16))

    def of(self, text: str) -> list[int]:
        """At least one."""
        words = unicodedata.normalize("NFKC", text).lower().split()
        return list(chain.from_iterable(map(self._of_word, words))) or [0]

    def of_each(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(self.of, texts))

    def directions(self, pieces: Any) -> np.ndarray:
        """[..., WIDTH] Of length 1, or 0."""
        return self._directions.take(pieces, 0) * np.float32(1 / STEPS)

    def forget(self) -> None:
        """The words that it has cut so far."""
        self._of_word.cache_clear()

    def _cut(self, word: str) -> list[int]:
        if len(word) > LONGEST_WORD:
            word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
        pieces, rest, numbers = [], WORD_START + word, self._numbers
        while rest:
            piece = rest[: self._longest.get(rest[:OPENING], OPENING - 1)]
            while piece not in numbers and (shorter := piece[:-1]):
                piece = shorter
            if piece != WORD_START:
                pieces.append(numbers.get(piece, 0))
            rest = rest[len(piece) :]
        return pieces


def unit(vectors: np.ndarray) -> np.ndarray:
    """With a length of 1, or 0."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-6)[..., None]
