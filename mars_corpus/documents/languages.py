"""A document's language: langdetect, seeded, on an excerpt first, and checked against the script."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mars_corpus.documents.detector import known_languages, probabilities
from mars_corpus.documents.masks import MASK
from mars_corpus.support.characters import CharacterTable

CERTAINTY = 0.99
EXCERPT_WORDS = (120, 1_500)  # the longer excerpt settles unclear cases
WORD_CHARACTERS = 100
SCRIPT_MESSAGES = 100
LEAST_SHARE, SCRIPT_SHARE, MOSTLY = 0.1, 0.25, 0.5
SENTENCE_WORDS = 3
COMMAND_OR_OUTPUT = re.compile(
    r"[=_{}\[\]|\\$`]|\w[./]\w|\w\(|(?:^|\s)(?:--?|/|~/)\w|\w: |^\s|^#"
    r"|^(?:sudo|apt|git|docker|npm|pip|systemctl|cd|ls|cat)\b|(?i:\b(?:error|warning|failed|denied|not found)\b)"
)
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
SCRIPT_BITS = {script: 1 << at for at, script in enumerate([NOT_LATIN, *dict.fromkeys(SCRIPTS.values())])}


class Detected(NamedTuple):
    language: str  # the likeliest. Texts without letters count as English.
    is_sure: bool
    fits_script: bool


def detect(texts: Sequence[str]) -> Detected:
    shares = _script_shares(texts)
    language, probability = _best_guess(texts, shares)
    fits = shares[SCRIPTS[language]] >= SCRIPT_SHARE if language in SCRIPTS else shares[NOT_LATIN] < SCRIPT_SHARE
    return Detected(language, probability > CERTAINTY, fits)


def _best_guess(texts: Sequence[str], shares: Mapping[str, float]) -> tuple[str, float]:
    """A language and its probability.

    langdetect decides from a few hundred letter n-grams drawn at random, and none spans two words. So words taken
    evenly from the whole document tell it as much as the document does.
    """
    noise, possible = NOISE, []
    if shares[NOT_LATIN] > MOSTLY:
        noise, possible = NOISE_OR_LATIN, _written_in(shares)  # or pasted commands outvote Chinese
        texts = [text for text in texts if not text.isascii()]
    words = " ".join(texts[:: len(texts) // EXCERPT_WORDS[-1] + 1]).split()
    guess = "en", 0.0
    for count in EXCERPT_WORDS:
        stride = len(words) // count + 1
        excerpt = noise.sub(" ", " ".join([word[:WORD_CHARACTERS] for word in words[::stride]]))
        if (found := probabilities(excerpt, possible)) is not None:
            guess = known_languages()[found.argmax()], float(found.max())
        if guess[1] > CERTAINTY or stride == 1:
            break
    return guess


def _written_in(shares: Mapping[str, float]) -> list[str]:
    """The languages that the script leaves possible. Japanese and Korean also use Chinese characters."""
    possible = [language for language, script in SCRIPTS.items() if shares[script] >= SCRIPT_SHARE]
    return [language for language in possible if language in ("ja", "ko")] or possible


def _script_shares(texts: Sequence[str]) -> Mapping[str, float]:
    """The share of texts that use each script but Latin, and under NOT_LATIN, any of them.

    Commands, pasted output and terms are in Latin letters whatever the language. So where most of the sentences use
    another script, the shares are of the sentences alone.
    """
    texts = texts[:: len(texts) // SCRIPT_MESSAGES + 1]
    if all(map(str.isascii, texts)):
        return defaultdict(float)
    scripts = _SCRIPTS_OF.reduced(np.bitwise_or, texts).tolist()
    counts: Counter[str] = Counter()
    for bits, count in Counter(scripts).items():
        counts.update({script: count for script, bit in SCRIPT_BITS.items() if bits & bit})
    total = len(texts)
    if counts[NOT_LATIN] > LEAST_SHARE * total:
        latin_sentences = sum(_has_sentence(text) for text, some in zip(texts, scripts, strict=True) if not some)
        if latin_sentences < counts[NOT_LATIN]:
            total = latin_sentences + counts[NOT_LATIN]
    return defaultdict(float, {script: count / total for script, count in counts.items()})


def _has_sentence(text: str) -> bool:
    lines = NOISE.sub(" ", text).split("\n")
    return any(len(line.split()) >= SENTENCE_WORDS and not COMMAND_OR_OUTPUT.search(line) for line in lines)


def _script_bits(character: str) -> int:
    script = unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
    return 0 if script in ("LATIN", "") else SCRIPT_BITS[NOT_LATIN] | SCRIPT_BITS.get(script, 0)


_SCRIPTS_OF = CharacterTable(_script_bits)
