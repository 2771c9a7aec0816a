"""A document's language: langdetect, seeded, on an excerpt first, and checked against the script."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from langdetect import LangDetectException

from mars_corpus.documents.detector import QuickDetector
from mars_corpus.documents.masks import MASK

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


def detect(texts: Sequence[str]) -> str | None:
    """The language of these messages, or None if langdetect is not sure.

    langdetect decides from a few hundred letter n-grams drawn at random, and none spans two words. So words taken
    evenly from the whole document tell it as much as the document does.
    """
    words = " ".join(texts[:: len(texts) // EXCERPT_WORDS[-1] + 1]).split()
    noise = NOISE_OR_LATIN if _share_in(texts, None) > 0.5 else NOISE  # or pasted commands outvote Chinese
    for count in EXCERPT_WORDS:
        stride = len(words) // count + 1
        detector = QuickDetector()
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


def script_fits(texts: Sequence[str], language: str) -> bool:
    return (_share_in(texts, SCRIPTS.get(language)) >= SCRIPT_SHARE) == (language in SCRIPTS)


def _share_in(texts: Sequence[str], script: str | None) -> float:
    """The share of messages that use `script`, or for None, any but Latin."""
    texts = texts[:: len(texts) // SCRIPT_MESSAGES + 1]
    used = (set(map(_script, set(text))) - {"LATIN", ""} for text in texts if not text.isascii())
    return sum(script in scripts if script else bool(scripts) for scripts in used) / max(len(texts), 1)


@cache
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
