"""langdetect's detector with the same draws and the same answers, several times as fast."""

import json
import threading
from functools import cache, lru_cache
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram

_loading = threading.Lock()


@cache
def known_languages() -> list[str]:
    return sorted(path.name for path in Path(PROFILES_DIRECTORY).iterdir())


class Profiles:
    """Stands in for langdetect's factory, with one matrix of likelihoods in place of a list for each n-gram."""

    seed = 0

    def __init__(self) -> None:
        self.langlist = known_languages()
        stored = [json.loads(Path(PROFILES_DIRECTORY, name).read_bytes()) for name in self.langlist]
        ngrams = dict.fromkeys(chain.from_iterable(profile["freq"] for profile in stored))
        self.word_lang_prob_map = rows = dict(zip(ngrams, count()))
        self.likelihoods = np.zeros((len(rows), len(stored)))
        lengths = np.fromiter(map(len, rows), np.int64)
        for column, profile in zip(self.likelihoods.T, stored, strict=True):
            at = np.fromiter(map(rows.get, profile["freq"]), np.int64)
            column[at] = np.fromiter(profile["freq"].values(), float) / np.take(profile["n_words"], lengths[at] - 1)


def profiles() -> Profiles:
    with _loading:
        return _load()


class QuickDetector(Detector):
    """Remembers each word's n-grams, and multiplies their likelihoods in numpy, a few at a time."""

    text: str

    def __init__(self) -> None:
        super().__init__(profiles())
        self._drawn: list[int] = []

    def append(self, text: str) -> None:
        text = self.URL_RE.sub(" ", text)
        self.text += NGram.normalize_vi(self.MAIL_RE.sub(" ", text) if "@" in text else text)[: self.max_text_length]

    def cleaning_text(self) -> None:
        if not self.text.isascii():
            super().cleaning_text()

    def _extract_ngrams(self) -> list[str]:
        return [ngram for word in self.text.split(" ") for ngram in _ngrams(word)]

    def _init_probability(self) -> np.ndarray:
        return np.full(len(self.langlist), 1 / len(self.langlist))

    def _update_lang_prob(self, prob: np.ndarray, word: str, alpha: float) -> None:
        self._drawn.append(self.word_lang_prob_map[word])
        self._smoothing = alpha / self.BASE_FREQ

    def _normalize_prob(self, prob: np.ndarray) -> float:
        prob *= np.multiply.reduce(_load().likelihoods.take(self._drawn, 0) + self._smoothing)
        prob /= np.add.reduce(prob)
        self._drawn.clear()
        return prob[prob.argmax()]


_load = cache(Profiles)


@lru_cache(maxsize=30_000)
def _ngrams(word: str) -> list[str]:
    return Detector._extract_ngrams(SimpleNamespace(text=f"{word} ", word_lang_prob_map=_load().word_lang_prob_map))
