"""A document's language: langdetect, seeded, on an excerpt first, and checked against the script."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from mars_corpus.documents.detector import known_languages, probabilities
from mars_corpus.documents.masks import MASK

CERTAINTY = 0.99
EXCERPT_WORDS = (120, 1_500)  # the longer excerpt settles unclear cases
WORD_CHARACTERS = 100
SCRIPT_MESSAGES = 100
SCRIPT_SHARE, MOSTLY = 0.25, 0.5
NOISE = re.compile(rf"(?:https?://|www\.)\S+|{MASK.pattern}")
NOISE_OR_LATIN = re.compile(rf"{NOISE.pattern}|[A-Za-z]+")
NOT_LATIN = "not Latin"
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
    shares = _script_shares(texts)
    noise, possible = NOISE, []
    if shares[NOT_LATIN] > MOSTLY:
        noise, possible = NOISE_OR_LATIN, _written_in(shares)  # or pasted commands outvote Chinese
    for count in EXCERPT_WORDS:
        stride = len(words) // count + 1
        excerpt = noise.sub(" ", " ".join(word[:WORD_CHARACTERS] for word in words[::stride]))
        found = probabilities(excerpt, possible)
        if found is not None and found.max() > CERTAINTY:
            return known_languages()[found.argmax()]
        if stride == 1:
            break
    return None


def script_fits(texts: Sequence[str], language: str) -> bool:
    shares = _script_shares(texts)
    return shares[SCRIPTS[language]] >= SCRIPT_SHARE if language in SCRIPTS else shares[NOT_LATIN] < SCRIPT_SHARE


def _written_in(shares: Mapping[str, float]) -> list[str]:
    """The languages that the script leaves possible. Japanese and Korean also use Chinese characters."""
    possible = [language for language, script in SCRIPTS.items() if shares[script] >= SCRIPT_SHARE]
    return [language for language in possible if language in ("ja", "ko")] or possible


def _script_shares(texts: Sequence[str]) -> Mapping[str, float]:
    """The share of messages that use each script but Latin, and under NOT_LATIN, any of them."""
    texts = texts[:: len(texts) // SCRIPT_MESSAGES + 1]
    shares: dict[str, float] = defaultdict(float)
    for text in texts:
        scripts = set() if text.isascii() else set(map(_script, set(text))) - {"LATIN", ""}
        for script in (*scripts, NOT_LATIN) if scripts else ():
            shares[script] += 1
    return defaultdict(float, {script: messages / len(texts) for script, messages in shares.items()})


@cache
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
