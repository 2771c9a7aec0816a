"""Texts as arrays of characters, so that numpy can do what would take a loop over each."""

import sys
from collections.abc import Callable, Sequence

import numpy as np


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class CharacterTable:
    """A number from 0 to 2**31 for each character, which is worked out when that is first met."""

    def __init__(self, number_of: Callable[[str], int]) -> None:
        self._number_of = number_of
        self._plus_one = np.zeros(sys.maxunicode + 1, np.uint32)  # the pages that stay 0 take no memory

    def of(self, text: str) -> np.ndarray:
        codes = code_points(text)
        numbers = self._plus_one.take(codes)
        if not numbers.all():
            for code in np.bincount(codes[numbers == 0]).nonzero()[0].tolist():
                self._plus_one[code] = self._number_of(chr(code)) + 1
            numbers = self._plus_one.take(codes)
        return numbers - np.uint32(1)

    def reduced(self, operation: np.ufunc, texts: Sequence[str]) -> np.ndarray:
        """[texts] Of the numbers of each text's characters, and of a space after them."""
        lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        return operation.reduceat(self.of(" ".join([*texts, ""])), lengths.cumsum() - lengths, dtype=np.uint32)
