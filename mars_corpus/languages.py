"""A document's language: langdetect, seeded, on an excerpt first, and checked against the script."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from langdetect import DetectorFactory, LangDetectException
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY

from mars_corpus.masks import MASK

CERTAINTY = 0.99
EXCERPT_WORDS = (120, 1_500)  # the longer excerpt settles unclear cases
WORD_CHARACTERS = 100
SCRIPT_MESSAGES = 100
SCRIPT_SHARE = 0.25
NOISE = re.compile(rf"(?:https?://|www\.)\S+|{MASK.pattern}")
NOISE_OR_LATIN = re.compile(rf"{NOISE.pattern}|[A-Za-z]+")
SCRIPTS = {
    **dict.fromkeys(("bg", "mk", "ru", "uk"), "CYRILLIC"),
    **dict.fromkeys(("ar", "fa", "ur"), "ARABIC"),
    **dict.fromkeys(("hi", "mr", "ne"), "DEVANAGARI"),
    **dict.fromkeys(("zh-cn", "zh-tw"), "CJK"),
    **{"bn": "BENGALI", "el": "GREEK", "gu": "GUJARATI", "he": "HEBREW", "ja": "HIRAGANA", "kn": "KANNADA"},
    **{"ko": "HANGUL", "ml": "MALAYALAM", "pa": "GURMUKHI", "ta": "TAMIL", "te": "TELUGU", "th": "THAI"},
}
_loading = threading.Lock()


@cache
def known_languages() -> list[str]:
    return sorted(path.name for path in Path(PROFILES_DIRECTORY).iterdir())


def detect(texts: Sequence[str]) -> str | None:
    """The language of these messages, or None if langdetect is not sure.

    langdetect decides from a few hundred letter n-grams drawn at random, and none spans two words. So words taken
    evenly from the whole document tell it as much as the document does.
    """
    words = " ".join(texts[:: len(texts) // EXCERPT_WORDS[-1] + 1]).split()
    noise = NOISE_OR_LATIN if _share_in(texts, None) > 0.5 else NOISE  # or pasted commands outvote Chinese
    for count in EXCERPT_WORDS:
        stride = len(words) // count + 1
        detector = _Detector(factory())
        detector.append(noise.sub(" ", " ".join(word[:WORD_CHARACTERS] for word in words[::stride])))
        try:
            guesses = detector.get_probabilities()
        except LangDetectException:  # no letters
            guesses = []
        if guesses and guesses[0].prob > CERTAINTY:
            return guesses[0].lang
        if stride == 1:
            break
    return None


class _Detector(Detector):
    """langdetect's own algorithm, with each word's n-grams remembered and its inner loops in numpy."""

    def _extract_ngrams(self) -> list[str]:
        return [ngram for word in self.text.split(" ") for ngram in _ngrams(word)]

    def _init_probability(self) -> np.ndarray:
        return np.array(super()._init_probability())

    def _update_lang_prob(self, prob: np.ndarray, word: str, alpha: float) -> None:
        prob *= _likelihoods(word) + alpha / self.BASE_FREQ

    def _normalize_prob(self, prob: np.ndarray) -> float:
        prob /= np.add.reduce(prob)
        return prob[prob.argmax()]


@lru_cache(maxsize=20_000)
def _ngrams(word: str) -> list[str]:
    return Detector._extract_ngrams(SimpleNamespace(text=f"{word} ", word_lang_prob_map=factory().word_lang_prob_map))


@lru_cache(maxsize=10_000)
def _likelihoods(ngram: str) -> np.ndarray:
    return np.array(factory().word_lang_prob_map[ngram])


def script_fits(texts: Sequence[str], language: str) -> bool:
    return (_share_in(texts, SCRIPTS.get(language)) >= SCRIPT_SHARE) == (language in SCRIPTS)


def _share_in(texts: Sequence[str], script: str | None) -> float:
    """The share of messages that use `script`, or for None, any but Latin."""
    texts = texts[:: len(texts) // SCRIPT_MESSAGES + 1]
    used = (set(map(_script, set(text))) - {"LATIN", ""} for text in texts if not text.isascii())
    return sum(script in scripts if script else bool(scripts) for scripts in used) / max(len(texts), 1)


def factory() -> DetectorFactory:
    with _loading:
        return _load_factory()


@cache
def _load_factory() -> DetectorFactory:
    loaded = DetectorFactory()
    loaded.load_json_profile([Path(PROFILES_DIRECTORY, name).read_text("utf-8") for name in known_languages()])
    loaded.set_seed(0)
    return loaded


@cache
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
