"""A written date, with its words turned into the few that `strptime` reads."""

import re
from functools import lru_cache

from mars_corpus.readers import cldr

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
ENGLISH_MONTH = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b",
    re.IGNORECASE,
)
ENGLISH_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at)\b|(?<=\d)(?:st|nd|rd|th)\b",
    re.IGNORECASE,
)
ZONE = re.compile(r"\b[A-Z]{2,4}T\b|\b[A-Z][a-z]+/[A-Z]\w+")
CONNECTOR = re.compile(r"(?<=\d)[.,]?(?: (?![A-Z]{2})[^\W\d]{1,8}\.?){1,2} *$")  # as `klo` is, before a clock


def is_foreign(written: str) -> bool:
    """Whether it has words other than English ones, which are read without CLDR."""
    return any(map(str.isalpha, ENGLISH_MONTH.sub("", ENGLISH_FILLER.sub("", written))))


def shortened(written: str) -> str:
    """An English date's numbers, and its month in three letters."""
    return ENGLISH_MONTH.sub(lambda month: month[0][:3], ENGLISH_FILLER.sub("", written))


@lru_cache(maxsize=2**12)
def translated(written: str, languages: frozenset[str]) -> str:
    """As `shortened`, for any language. It stays as it is if it has a word that is not a date's, such as a zone."""
    if (zone := ZONE.search(written)) and not cldr.months_named(zone[0]):
        return written
    text = _without_connector(ENGLISH_FILLER.sub(" ", written).rstrip())
    parts = re.findall(rf"\d+|{cldr.WORD.pattern}", text.casefold())
    month_at = _place_of_month(parts)
    kept = []
    for at, part in enumerate(parts):
        if part.isdigit():
            kept.append(part)
        elif at == month_at:
            kept.append(_english_month(part, languages))
        elif part not in cldr.vocabulary().fillers:
            return written
    has_dots = re.search(r"\d\. ?\d", written)  # which rule out the month's coming first
    return ("." if has_dots else " ").join(kept)


def _without_connector(text: str) -> str:
    """Less a word or two after a whole date. babel does not have CLDR's words for the `at` of `at 18:00`."""
    connector = CONNECTOR.search(text)
    if not connector:
        return text
    date = text[: connector.start()]
    is_whole = len(re.findall(r"\d+", date)) == 3 or any(map(cldr.months_named, cldr.words_in(date)))
    return date if is_whole else text


def _place_of_month(parts: list[str]) -> int | None:
    """A word that is also a weekday, as `mar` is in Spanish, is the month only if no other word is."""
    if sum(map(str.isdigit, parts)) != 2:
        return None
    places = [at for at, part in enumerate(parts) if cldr.months_named(part)]
    certain = [at for at in places if parts[at] not in cldr.vocabulary().fillers]
    return max(certain or places, default=None)


def _english_month(word: str, languages: frozenset[str]) -> str:
    number, *others = cldr.months_named(word, languages)
    if others:
        raise ValueError(f"has {word!r}, which is not the same month in all languages")
    return MONTHS[number - 1]
