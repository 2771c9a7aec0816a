"""Code-mixing: the languages in which people write sentences of their own.

langdetect needs more text than one message has, so a sentence is known by its everyday words. Jargon has none of those.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np

from mars_corpus.documents.detector import known_languages
from mars_corpus.documents.languages import COMMAND_OR_OUTPUT, NOISE
from mars_corpus.documents.words import word_shares

LEAST_MESSAGES = 2  # in a language
LEAST_WORDS, LEAST_SHARE = 4, 0.5  # of a message's words, that are common in its language
COMMON = 4.5  # on the Zipf scale
LEAD = 3.0  # how much likelier its words must be than in any other language, in powers of ten
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
QUOTED = re.compile(r'```.*?(?:```|$)|"[^"]*"|“[^”]*”|«[^»]*»|„[^“”]*[“”]|(?m:^(?:>|<\S+> )[^\n]*)', re.DOTALL)
CHANNEL = re.compile(r"#[^\W\d]")  # as in a bot's advice to go to another
NOT_OWN = (NOISE, COMMAND_OR_OUTPUT, CHANNEL)
NOT_LATIN = re.compile(r"[\u0370-\u1dff]{2}")
BY_SCRIPT = {  # whose words cannot be looked up; the first that fits counts
    "ja": re.compile(r"(?:[\u3041-\u30ff][^\u3041-\u30ff]{0,9}){5}"),  # kana
    "ko": re.compile(r"(?:[\uac00-\ud7a3] ?){8}"),
    "th": re.compile(r"[\u0e01-\u0e5b]{12}"),
    "zh-cn": re.compile(r"^(?!.*[\u3041-\u30ff]).*?[\u4e00-\u9fff]{8}"),  # Chinese characters, and no kana
}
# What people paste from programs, manuals and the news is in English, but seldom talks as people do.
ENGLISH_TALK = re.compile(
    r"\b(?:i|im|me|my|we|u|you're|thanks|thx|hi|hello|hey|sorry|guys|yes|yeah|lol|anyone|someone|somebody)\b|\?$"
)


def two_languages(languages: Iterable[str | None]) -> list[str]:
    """Given each message's language: the two most used, or nothing if the second has too few messages.

    One is enough in an English chat. Elsewhere, a lone message is often a quotation in English, or slang that is taken
    for a neighbouring language.
    """
    counts = Counter(filter(None, languages))
    if len(counts) < 2:
        return []
    (first, most), (second, fewer) = counts.most_common(2)
    is_english_chat = first == "en" and most >= LEAST_MESSAGES
    return [first, second] if is_english_chat or fewer >= LEAST_MESSAGES else []


def message_language(text: str) -> str | None:
    """None unless the text has a sentence of its author's own, in a language that is beyond doubt."""
    lines = list(map(str.strip, QUOTED.sub(" ", text).split("\n")))
    if len(lines) > 1:
        return _language_of_prose(" ".join(filter(_is_own, lines)), text)
    found = _language_of_prose(lines[0], text)  # the quicker test, which most texts fail
    return found if found and _is_own(lines[0]) else None


def _is_own(line: str) -> bool:
    """Neither pasted nor canned, as far as can be seen."""
    return not any(sign.search(line) for sign in NOT_OWN)


def _language_of_prose(prose: str, whole_text: str) -> str | None:
    prose = prose.casefold().replace("’", "'")
    if not prose.isascii():
        for language, script in BY_SCRIPT.items():
            if script.search(prose):
                return language
    words = list(dict.fromkeys(WORD.findall(prose)))
    if not whole_text.isascii() and NOT_LATIN.search(whole_text):  # then Latin letters are terms and pasted text
        words = [word for word in words if not word.isascii()]
    found = _language_of_words(words)
    return None if found == "en" and not ENGLISH_TALK.search(prose) else found


def _language_of_words(words: list[str]) -> str | None:
    if len(words) < LEAST_WORDS:
        return None
    languages, rows, weights = _lexicon()
    known, enough = [rows[word] for word in words if word in rows], max(LEAST_WORDS, LEAST_SHARE * len(words))
    if len(known) < enough:
        return None
    evidence = weights.take(known, 0)
    totals = evidence.sum(0)
    second, best = totals.argsort()[-2:].tolist()
    is_clear = totals[best] - totals[second] >= LEAD
    return languages[best] if is_clear and np.count_nonzero(evidence[:, best]) >= enough else None


@cache
def _lexicon() -> tuple[list[str], dict[str, int], np.ndarray]:
    """The languages, each common word's row, and [words, languages] its weights, which are 0 where it is not common."""
    looked_up = (language for language in known_languages() if language not in (*BY_SCRIPT, "zh-tw"))
    lists = {language: words for language in looked_up if (words := word_shares(language, COMMON))}
    rows = {word: row for row, word in enumerate(dict.fromkeys(word for words in lists.values() for word in words))}
    weights = np.zeros((len(rows), len(lists)), np.float32)
    for column, words in zip(weights.T, lists.values(), strict=True):
        column[[rows[word] for word in words]] = np.log10(list(words.values())) + 9 - COMMON + 1
    return list(lists), rows, weights
