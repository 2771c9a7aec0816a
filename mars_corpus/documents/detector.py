"""langdetect's detector with the same draws and the same answers, many times as fast. The tests hold them equal.

In each of seven trials, langdetect draws a text's letter n-grams at random until one language is all but certain.
"""

import json
import random
import re
import threading
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path

import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram

SEED, TRIALS = 0, 7
MAX_CHARACTERS = 10_000
CHECK_EVERY = 5  # draws
CHECKS = (10, 40, Detector.ITERATION_LIMIT // CHECK_EVERY + 1)  # tried in turn: most trials end early
STREAM_WORDS = 2**15  # more than any text can use up
LATIN, FIRST_NOT_LATIN = re.compile("[A-z]+"), 0x300  # as langdetect has them
_loading = threading.Lock()


@cache
def known_languages() -> list[str]:
    return sorted(path.name for path in Path(PROFILES_DIRECTORY).iterdir())


class Profiles:
    """Each n-gram's likelihood in each language."""

    def __init__(self) -> None:
        stored = [json.loads(Path(PROFILES_DIRECTORY, name).read_bytes()) for name in known_languages()]
        ngrams = dict.fromkeys(chain.from_iterable(profile["freq"] for profile in stored))
        self.rows = dict(zip(ngrams, count()))
        self.likelihoods = np.zeros((len(self.rows), len(stored)), np.float32)
        lengths = np.fromiter(map(len, self.rows), np.int64)
        for column, profile in zip(self.likelihoods.T, stored, strict=True):
            at = np.fromiter(map(self.rows.get, profile["freq"]), np.int64)
            column[at] = np.fromiter(profile["freq"].values(), float) / np.take(profile["n_words"], lengths[at] - 1)


_load = cache(Profiles)


def profiles() -> Profiles:
    with _loading:
        return _load()


def probabilities(text: str, possible: Collection[str] = ()) -> np.ndarray | None:
    """Of each of `known_languages`, or None for a text without letters. If given, `possible` rules out all others."""
    likelihoods = profiles().likelihoods
    rows = np.fromiter(chain.from_iterable(map(_ngram_rows, _cleaned(text).split(" "))), np.int64)
    if not len(rows):
        return None
    prior = np.array([0 if not possible or language in possible else -np.inf for language in known_languages()])
    draws = _Draws(len(rows))
    total = np.zeros(len(prior))
    for _ in range(TRIALS):
        smoothing = (Detector.ALPHA_DEFAULT + draws.gauss(0, 1) * Detector.ALPHA_WIDTH) / Detector.BASE_FREQ
        for checks in CHECKS:
            drawn = likelihoods.take(rows[draws.peek(1 + CHECK_EVERY * (checks - 1))], 0) + np.float64(smoothing)
            beliefs = _beliefs_at_checks(drawn, prior)
            certain = np.flatnonzero(beliefs.max(1) > Detector.CONV_THRESHOLD)
            if len(certain):
                break
        last_check = certain[0] if len(certain) else checks - 1
        draws.skip(1 + CHECK_EVERY * last_check)
        total += beliefs[last_check]
    return total / TRIALS


def _beliefs_at_checks(drawn: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """[checks, languages] After the first of the `drawn` likelihoods, and after every five more."""
    between_checks = drawn[1:].reshape(-1, CHECK_EVERY, drawn.shape[1]).prod(1)
    logs = np.log(np.vstack([drawn[:1], between_checks])).cumsum(0) + prior
    beliefs = np.exp(logs - logs.max(1, keepdims=True))
    return beliefs / beliefs.sum(1, keepdims=True)


class _Draws(random.Random):
    """What `Random(SEED)` gives for `gauss` and for `choice` among `size`, with many choices made at once.

    A choice takes the top bits of the generator's next 32-bit word, and tries again if they are not below `size`.
    """

    def __new__(cls, _size: int) -> "_Draws":
        return super().__new__(cls)

    def __init__(self, size: int) -> None:
        self.gauss_next = None
        self._choices = _top_bits(size.bit_length())
        self._usable = np.flatnonzero(self._choices < size)
        self._used = 0  # words

    def random(self) -> float:
        high, low = _stream()[self._used : self._used + 2].tolist()
        self._used += 2
        return ((high >> 5) * 2**26 + (low >> 6)) / 2**53

    def peek(self, choices: int) -> np.ndarray:
        first = self._usable.searchsorted(self._used)
        return self._choices[self._usable[first : first + choices]]

    def skip(self, choices: int) -> None:
        self._used = self._usable[self._usable.searchsorted(self._used) + choices - 1] + 1


@cache
def _stream() -> np.ndarray:
    return np.frombuffer(random.Random(SEED).randbytes(4 * STREAM_WORDS), "<u4")


@cache
def _top_bits(count: int) -> np.ndarray:
    return _stream() >> (32 - count)


def _cleaned(text: str) -> str:
    """Less links and addresses, and less Latin letters where others outnumber them."""
    text = Detector.URL_RE.sub(" ", text)
    if "@" in text:
        text = Detector.MAIL_RE.sub(" ", text)
    if text.isascii():
        return text[:MAX_CHARACTERS]
    text = NGram.normalize_vi(text)[:MAX_CHARACTERS]
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    latin = np.count_nonzero((codes >= ord("A")) & (codes <= ord("z")))
    return LATIN.sub("", text) if 2 * latin < np.count_nonzero(codes >= FIRST_NOT_LATIN) else text


class _Normalised(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, NGram.normalize(chr(code)))


_NORMALISED = _Normalised()


@lru_cache(maxsize=50_000)
def _ngram_rows(word: str) -> list[int]:
    """Of the 1- to 3-grams that end at each letter and at the word's end, but for the second of two capitals."""
    known = _load().rows
    ngrams: list[str] = []
    for part in filter(None, word.translate(_NORMALISED).split(" ")):
        padded = f" {part} "
        for end in range(2, len(padded) + 1):
            if not (padded[end - 1].isupper() and padded[end - 2].isupper()):
                ngrams += padded[end - 1], padded[end - 2 : end], padded[end - 3 : end] if end > 2 else ""
    return [known[ngram] for ngram in ngrams if ngram in known and ngram != " "]
