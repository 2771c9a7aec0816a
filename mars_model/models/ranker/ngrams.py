"""Hashed n-grams of many texts at once, in numpy: of words, of letters and of the way a text is typed."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from mars_model.embeddings.vectors import MAX_CHARACTERS

BITS = 20
KINDS = ("words", "letters", "shapes")
BASE, MIX = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
INVERSE = np.uint64(pow(int(BASE), -1, 2**64))
SPACE, EDGE = ord(" "), 0


def ngram_sets(texts: Sequence[str]) -> list[sparse.csr_matrix]:
    """For each of KINDS, a [texts, 2**BITS] matrix of ones. The hashes are part of the run format."""
    joined = "\0".join(["", *(text[:MAX_CHARACTERS].replace("\0", " ") for text in texts), ""])
    typed = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    owner = np.cumsum(typed == EDGE) - 1
    lower, shape = _tables()[:, np.minimum(typed, 0xFFFF)]
    in_word = (shape == ord("a")) | (shape == ord("A")) | (shape == ord("0")) | (shape == ord("e"))

    # "Thanks!!! :-)" has the shape "Aa!! :-)": letters and digits lose their identity, and runs their length.
    repeats = np.append(False, shape[1:] == shape[:-1])
    kept = ~(repeats & np.append(False, repeats[:-1]) | repeats & (shape == ord("a"))) | (typed == EDGE)
    shapes = _windows(np.where(typed > 0xFFFF, typed, shape)[kept], owner[kept], (1, 2, 3, 4))
    letters = _windows(np.where(typed == EDGE, SPACE, lower), owner, (3, 4))
    return [_matrix(*found, len(texts)) for found in (_words(lower, in_word, owner), letters, shapes)]


def _words(codes: np.ndarray, in_word: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, stops = (np.flatnonzero(np.diff(in_word)) + 1).reshape(-1, 2).T
    sums = np.cumsum(codes * np.cumprod(np.full(len(codes), BASE)))
    return owner[starts], (sums[stops - 1] - sums[starts - 1]) * np.cumprod(np.full(len(codes), INVERSE))[starts]


def _windows(codes: np.ndarray, owner: np.ndarray, sizes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A window may begin or end on the edge of its text, and never crosses one."""
    owners, hashes = [], []
    running = np.ones(len(codes), np.uint64)
    for size in range(1, max(sizes) + 1):
        running = running[: max(len(codes) - size + 1, 0)] * BASE + codes[size - 1 :]
        if size in sizes:
            first = owner[: len(running)]
            whole = (first == owner[max(size - 2, 0) :][: len(running)]) & (first < owner[-1])
            owners.append(first[whole])
            hashes.append(running[whole])
    return np.concatenate(owners), np.concatenate(hashes)


def _matrix(owners: np.ndarray, hashes: np.ndarray, rows: int) -> sparse.csr_matrix:
    cells = np.sort(owners << BITS | ((hashes * MIX) >> np.uint64(64 - BITS)).astype(np.int64))
    cells = cells[np.diff(cells, prepend=-1) != 0]
    bounds = np.searchsorted(cells, np.arange(rows + 1) << BITS)
    return sparse.csr_matrix((np.ones(len(cells), np.float32), cells & (2**BITS - 1), bounds), (rows, 2**BITS))


@cache
def _tables() -> np.ndarray:
    """[2, 65536] Each character's lower case and its shape."""

    def shape(character: str) -> str:
        if character.isalpha():
            accented = "\x7f" < character < "\u0250"
            return "A" if character.isupper() else "e" if accented else "a"
        return "0" if character.isdigit() else character

    characters = list(map(chr, range(0x10000)))
    return np.array(
        [[ord(each.lower()[0]) for each in characters], [ord(shape(each)) for each in characters]], np.uint32
    )
