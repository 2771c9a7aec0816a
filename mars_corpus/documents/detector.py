"""langdetect's detector with the same draws and the same answers, many times as fast. The tests hold them equal.

In each of seven trials, langdetect draws a text's letter n-grams at random until one language is all but certain.
"""

import random
import re
import threading
from bisect import bisect_left
from collections.abc import Collection
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram

from mars_corpus.support.characters import CharacterTable, code_points

SEED, TRIALS = 0, 7
MAX_CHARACTERS = 10_000
CHECK_EVERY = 5  # draws
DRAWS_AT_ONCE = 50  # most trials need fewer, and the product of so many likelihoods is still a float
WORDS_AT_ONCE = 400  # of the generator. Anywhere in the stream, they hold more choices than that.
STREAM_WORDS = 2**15  # more than any text can use up
LATIN, FIRST_NOT_LATIN = re.compile("[A-z]+"), 0x300  # as langdetect has them
COMBINING = re.compile("[\u0300-\u036f]")
SPACE = ord(" ")
LETTER_BITS = 21  # an n-gram is one number, with its last letter lowest
NORMALISED = CharacterTable(lambda character: ord(NGram.normalize(character)))
_loading = threading.Lock()


@cache
def known_languages() -> list[str]:
    return sorted(path.name for path in Path(PROFILES_DIRECTORY).iterdir())


class Profiles:
    """Each n-gram's likelihood in each language."""

    def __init__(self) -> None:
        stored = [msgspec.json.decode(Path(PROFILES_DIRECTORY, name).read_bytes()) for name in known_languages()]
        letters = [np.array(list(profile["freq"]), "U3") for profile in stored]
        numbers = list(map(_as_numbers, letters))
        self.ngrams, rows = np.unique(np.concatenate(numbers), return_inverse=True)
        self.likelihoods = np.zeros((len(self.ngrams), len(stored)), np.float32)
        for column, profile, ngrams in zip(self.likelihoods.T, stored, letters, strict=True):
            totals = np.take(profile["n_words"], np.strings.str_len(ngrams) - 1)
            own, rows = np.split(rows, [len(ngrams)])
            column[own] = np.fromiter(profile["freq"].values(), float) / totals

    def rows_of(self, ngrams: np.ndarray) -> np.ndarray:
        """Of those that are known."""
        order = ngrams.argsort()  # a search for sorted numbers is several times as quick
        rows = np.empty_like(order)
        rows[order] = self.ngrams.searchsorted(ngrams[order])
        return rows[self.ngrams.take(rows, mode="clip") == ngrams]


def _as_numbers(ngrams: np.ndarray) -> np.ndarray:
    first, second, third = ngrams.view(np.uint32).reshape(-1, 3).T.astype(np.int64)
    padded = (first << LETTER_BITS | second) << LETTER_BITS | third
    return padded >> LETTER_BITS * (3 - np.strings.str_len(ngrams))


_load = cache(Profiles)


def profiles() -> Profiles:
    with _loading:
        return _load()


def probabilities(text: str, possible: Collection[str] = ()) -> np.ndarray | None:
    """Of each of `known_languages`, or None for a text without letters. If given, `possible` rules out all others."""
    known = profiles()
    rows = known.rows_of(_ngrams(_cleaned(text)))
    if not len(rows):
        return None
    total = np.zeros(len(known_languages()))
    columns, likelihoods = _among(tuple(sorted(possible)))
    draws = _Draws(rows, likelihoods)
    total[columns] = sum(_trial(draws) for _ in range(TRIALS))
    return total / TRIALS


@cache
def _among(languages: tuple[str, ...]) -> tuple[np.ndarray | slice, np.ndarray]:
    """Their columns, or else all, and the likelihoods in those."""
    columns = np.searchsorted(known_languages(), languages) if languages else slice(None)
    return columns, np.ascontiguousarray(profiles().likelihoods[:, columns])


def _trial(draws: "_Draws") -> np.ndarray:
    """With the smoothing, one draw is never certain. The belief is checked after every five more."""
    smoothing = (Detector.ALPHA_DEFAULT + draws.gauss(0, 1) * Detector.ALPHA_WIDTH) / Detector.BASE_FREQ
    factors = draws.peek() + smoothing
    for _ in range(Detector.ITERATION_LIMIT // DRAWS_AT_ONCE):
        beliefs = np.multiply.accumulate(factors)[CHECK_EVERY::CHECK_EVERY]
        totals = np.add.reduce(beliefs, 1)
        for check, highest in enumerate((np.maximum.reduce(beliefs, 1) / totals).tolist()):
            if highest > Detector.CONV_THRESHOLD:
                draws.skip(1 + CHECK_EVERY * (check + 1))
                return beliefs[check] / totals[check]
        draws.skip(DRAWS_AT_ONCE)
        factors = draws.peek() + smoothing
        factors[0] = beliefs[-1] / totals[-1]  # that draw is in the belief already
    draws.skip(1)
    return factors[0]


class _Draws(random.Random):
    """What `Random(SEED)` gives for `gauss` and for `choice` among `rows`, with many choices made ahead.

    A choice takes the top bits of the generator's next 32-bit word, and tries again if they are past the last row.
    """

    def __new__(cls, *_: np.ndarray) -> "_Draws":
        return super().__new__(cls)

    def __init__(self, rows: np.ndarray, likelihoods: np.ndarray) -> None:
        self.gauss_next = None
        self._rows, self._likelihoods = rows, likelihoods
        self._used = 0  # words
        self._draw_ahead()

    def random(self) -> float:
        high, low = _stream()[self._used : self._used + 2].tolist()
        self._used += 2
        return ((high >> 5) * 2**26 + (low >> 6)) / 2**53

    def peek(self) -> np.ndarray:
        """[1 + DRAWS_AT_ONCE, languages] The likelihoods of the next choices."""
        if self._next() + DRAWS_AT_ONCE >= len(self._words):
            self._draw_ahead()
        return self._drawn[self._next() :][: 1 + DRAWS_AT_ONCE]

    def skip(self, count: int) -> None:
        """So many of those that were just peeked at."""
        self._used = self._words[self._next() + count - 1] + 1

    def _next(self) -> int:
        return bisect_left(self._words, self._used)

    def _draw_ahead(self) -> None:
        choices = _top_bits(len(self._rows).bit_length())[self._used : self._used + WORDS_AT_ONCE]
        (usable,) = (choices < len(self._rows)).nonzero()
        self._words: list[int] = (self._used + usable).tolist()  # from which each choice is made
        self._drawn = self._likelihoods.take(self._rows[choices[usable]], 0).astype(float)


@cache
def _stream() -> np.ndarray:
    return np.frombuffer(random.Random(SEED).randbytes(4 * STREAM_WORDS), "<u4")


@cache
def _top_bits(count: int) -> np.ndarray:
    return (_stream() >> (32 - count)).astype(np.int64)


def _cleaned(text: str) -> str:
    """Less links and addresses, and less Latin letters where others outnumber them."""
    text = Detector.URL_RE.sub(" ", text)
    if "@" in text:
        text = Detector.MAIL_RE.sub(" ", text)
    if text.isascii():
        return text[:MAX_CHARACTERS]
    text = (NGram.normalize_vi(text) if COMBINING.search(text) else text)[:MAX_CHARACTERS]
    codes = code_points(text)
    latin = np.count_nonzero((codes >= ord("A")) & (codes <= ord("z")))
    return LATIN.sub("", text) if latin and 2 * latin < np.count_nonzero(codes >= FIRST_NOT_LATIN) else text


def _ngrams(text: str) -> np.ndarray:
    """The 1- to 3-grams that end at each letter and at each word's end, but for the second of two capitals."""
    codes = NORMALISED.of(f"  {text} ")
    is_space, is_capital = codes == SPACE, np.strings.isupper(codes.view("U1"))
    counts = ~(is_space[2:] & is_space[1:-1] | is_capital[2:] & is_capital[1:-1])
    codes = codes.astype(np.int64)
    pairs = codes[1:-1] << LETTER_BITS | codes[2:]
    ngrams = np.column_stack([codes[2:], pairs, codes[:-2] << 2 * LETTER_BITS | pairs])
    return ngrams[np.column_stack([counts & ~is_space[2:], counts, counts & ~is_space[1:-1]])]
