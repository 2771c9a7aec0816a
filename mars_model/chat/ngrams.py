"""Hashed n-grams of many texts at once: of words, of letters and of the way a text is typed.

All texts are joined into one array of code points, so that numpy does the loops. The tests have the plain version.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

MAX_CHARACTERS = 400  # of a message that any model reads
BITS = 20
KINDS = ("words", "letters", "shapes")
WORDS, LETTERS, SHAPES = range(len(KINDS))
NGRAMS = len(KINDS) << BITS
LETTER_SIZES, SHAPE_SIZES = (3, 4), (1, 2, 3, 4)
BASE, MIX = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
INVERSE = np.uint64(pow(int(BASE), -1, 2**64))
SPACE, EDGE = ord(" "), 0
LAST_IN_TABLES = 0xFFFF


class _Hashes(NamedTuple):
    owners: np.ndarray  # the text of each n-gram
    values: np.ndarray


def ngrams_of(texts: Sequence[str]) -> list[np.ndarray]:
    """Each text's distinct n-grams, sorted. One is its kind's number above BITS of hash. Stored models rely on them."""
    joined = "\0".join(["", *(text[:MAX_CHARACTERS].replace("\0", " ") for text in texts), ""])
    typed = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    is_edge = typed == EDGE
    owner = is_edge.cumsum() - 1
    lower, shape, in_word = _tables().take(typed, 0, mode="clip").T

    kept = ~_is_surplus(shape) | is_edge
    by_kind = (
        _words(lower, in_word, owner),
        _windows(np.where(is_edge, SPACE, lower), owner, LETTER_SIZES),
        _windows(np.where(typed > LAST_IN_TABLES, typed, shape)[kept], owner[kept], SHAPE_SIZES),
    )
    rows = np.concatenate([hashes.owners * len(KINDS) + kind for kind, hashes in enumerate(by_kind)])
    values = np.concatenate([hashes.values for hashes in by_kind]) * MIX >> np.uint64(64 - BITS)
    owners, ngrams = np.divmod(distinct(rows << BITS | values.view(np.int64)), NGRAMS)
    return split(ngrams.astype(np.int32), owners.searchsorted(np.arange(len(texts) + 1)))


def distinct(values: np.ndarray) -> np.ndarray:
    """As np.unique, which is several times slower on a few hundred numbers."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def split(values: np.ndarray, bounds: np.ndarray) -> list[np.ndarray]:
    """The parts are copies, so that keeping one does not keep them all."""
    return [values[start:stop].copy() for start, stop in pairwise(bounds.tolist())]


def _is_surplus(shape: np.ndarray) -> np.ndarray:
    """Runs lose their length: "Thanks!!! :-)" has the shape "Aa!! :-)"."""
    second, third = np.zeros((2, len(shape)), bool)
    second[1:] = shape[1:] == shape[:-1]
    third[1:] = second[1:] & second[:-1]
    return third | (second & (shape == ord("a")))


def _words(codes: np.ndarray, in_word: np.ndarray, owner: np.ndarray) -> _Hashes:
    """Each word's sum of code * BASE ** place, as a difference of running sums moved back to place 0."""
    before, last = (in_word[1:] != in_word[:-1]).nonzero()[0].reshape(-1, 2).T
    sums = (codes * np.full(len(codes), BASE).cumprod()).cumsum()
    back_to_start = np.full(len(codes), INVERSE).cumprod()[before + 1]
    return _Hashes(owner[last], (sums[last] - sums[before]) * back_to_start)


def _windows(codes: np.ndarray, owner: np.ndarray, sizes: tuple[int, ...]) -> _Hashes:
    """A window may begin or end on the edge of its text, and never crosses one."""
    owners, values = [], []
    running = np.ones(len(codes), np.uint64)
    for size in range(1, max(sizes) + 1):
        count = max(len(codes) - size + 1, 0)
        running = running[:count] * BASE + codes[size - 1 :]
        if size in sizes:
            first, last_but_one = owner[:count], owner[max(size - 2, 0) :][:count]
            whole = first == last_but_one
            owners.append(first[whole])
            values.append(running[whole])
    return _Hashes(np.concatenate(owners), np.concatenate(values))


@cache
def _tables() -> np.ndarray:
    """[65536, 3] Each character's lower case, its shape, and whether it is part of a word.

    In a shape, A is a capital, e an accented Latin letter, a any other letter, and 0 a digit.
    """
    codes = np.arange(LAST_IN_TABLES + 1, dtype=np.uint32)
    characters, lower = codes.view("U1"), codes.copy()
    is_letter, is_capital, is_digit = (
        test(characters) for test in (np.strings.isalpha, np.strings.isupper, np.strings.isdigit)
    )
    is_cased = is_capital | np.strings.istitle(characters)
    lower[is_cased] = [ord(chr(code).lower()[0]) for code in codes[is_cased]]
    is_accented = (codes > 0x7F) & (codes < 0x250)
    shapes = np.select(
        [is_letter & is_capital, is_letter & is_accented, is_letter, is_digit], list(b"Aea0"), codes.astype(int)
    )
    return np.column_stack([lower, shapes, is_letter | is_digit]).astype(np.uint32)
