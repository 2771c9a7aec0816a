"""Hashed n-grams of many texts at once: of words, of letters and of the way a text is typed.

All texts are joined into one array of code points, so that numpy does the loops. The tests have the plain version.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

MAX_CHARACTERS = 400  # of a message that any model reads
BITS = 20
KINDS = ("words", "letters", "shapes")
LETTER_SIZES, SHAPE_SIZES = (3, 4), (1, 2, 3, 4)
BASE, MIX = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
INVERSE = np.uint64(pow(int(BASE), -1, 2**64))
SPACE, EDGE = ord(" "), 0
LAST_IN_TABLES = 0xFFFF
WORD_SHAPES = [ord(shape) for shape in "aAe0"]


class _Hashes(NamedTuple):
    owners: np.ndarray  # the text of each n-gram
    values: np.ndarray


def ngram_sets(texts: Sequence[str]) -> list[sparse.csr_matrix]:
    """For each of KINDS, a [texts, 2**BITS] matrix of ones. The hashes are part of the run format."""
    joined = "\0".join(["", *(text[:MAX_CHARACTERS].replace("\0", " ") for text in texts), ""])
    typed = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    owner = np.cumsum(typed == EDGE) - 1
    lower, shape = _tables()[:, np.minimum(typed, LAST_IN_TABLES)]

    words = _words(lower, np.isin(shape, WORD_SHAPES, kind="table"), owner)
    letters = _windows(np.where(typed == EDGE, SPACE, lower), owner, LETTER_SIZES)
    kept = ~_is_surplus(shape) | (typed == EDGE)
    shapes = _windows(np.where(typed > LAST_IN_TABLES, typed, shape)[kept], owner[kept], SHAPE_SIZES)
    return [_matrix(hashes, len(texts)) for hashes in (words, letters, shapes)]


def shape_of(character: str) -> str:
    """Letters and digits lose their identity: A is a capital, e an accented Latin letter, and a any other."""
    if not character.isalpha():
        return "0" if character.isdigit() else character
    if character.isupper():
        return "A"
    return "e" if "\x7f" < character < "\u0250" else "a"


def _is_surplus(shape: np.ndarray) -> np.ndarray:
    """Runs lose their length: "Thanks!!! :-)" has the shape "Aa!! :-)"."""
    second = np.append(False, shape[1:] == shape[:-1])
    third = second & np.append(False, second[:-1])
    return third | (second & (shape == ord("a")))


def _words(codes: np.ndarray, in_word: np.ndarray, owner: np.ndarray) -> _Hashes:
    """Each word's sum of code * BASE ** place, as a difference of running sums moved back to place 0."""
    starts, stops = (np.flatnonzero(np.diff(in_word)) + 1).reshape(-1, 2).T
    sums = np.cumsum(codes * np.cumprod(np.full(len(codes), BASE)))
    back_to_start = np.cumprod(np.full(len(codes), INVERSE))[starts]
    return _Hashes(owner[starts], (sums[stops - 1] - sums[starts - 1]) * back_to_start)


def _windows(codes: np.ndarray, owner: np.ndarray, sizes: tuple[int, ...]) -> _Hashes:
    """A window may begin or end on the edge of its text, and never crosses one."""
    owners, values = [], []
    running = np.ones(len(codes), np.uint64)
    for size in range(1, max(sizes) + 1):
        count = max(len(codes) - size + 1, 0)
        running = running[:count] * BASE + codes[size - 1 :]
        if size in sizes:
            first, last_but_one = owner[:count], owner[max(size - 2, 0) :][:count]
            whole = (first == last_but_one) & (first < owner[-1])
            owners.append(first[whole])
            values.append(running[whole])
    return _Hashes(np.concatenate(owners), np.concatenate(values))


def _matrix(hashes: _Hashes, rows: int) -> sparse.csr_matrix:
    columns = ((hashes.values * MIX) >> np.uint64(64 - BITS)).astype(np.int64)
    cells = np.sort(hashes.owners << BITS | columns)
    cells = cells[np.diff(cells, prepend=-1) != 0]
    bounds = np.searchsorted(cells, np.arange(rows + 1) << BITS)
    return sparse.csr_matrix((np.ones(len(cells), np.float32), cells & (2**BITS - 1), bounds), (rows, 2**BITS))


@cache
def _tables() -> np.ndarray:
    """[2, 65536] Each character's lower case and its shape."""
    characters = list(map(chr, range(LAST_IN_TABLES + 1)))
    lower = [ord(character.lower()[0]) for character in characters]
    shapes = [ord(shape_of(character)) for character in characters]
    return np.array([lower, shapes], np.uint32)
