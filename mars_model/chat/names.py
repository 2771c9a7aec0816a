"""The one finder of people's names in a text. Typed addresses and mentions are found before, as in a release."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mars_corpus.live import frequency, personal_names

PLACES = ("start", "end", "inside")
START, END, INSIDE = range(len(PLACES))
SHORTEST_NAME, SHORTEST_PART = 2, 3
NAME_PART = re.compile(r"[^\W\d_]+")
LETTER = r"[0-9A-Za-z\u00c0-\u052f]"  # of the scripts that put spaces between words
WORD_CHARACTER = re.compile(r"[^\W_]")
DICTIONARIES = ("en", "de", "es", "fr", "it", "nl", "pl", "pt", "ru")
SURROUNDINGS = 400  # characters that are kept on each side of a name


class Form(NamedTuple):
    """A way to write someone's name, in lower case."""

    spelling: str
    person: str
    is_whole: bool


class FoundName(NamedTuple):
    form: Form
    before: str
    after: str

    @property
    def place(self) -> int:
        if not WORD_CHARACTER.search(self.after):
            return END
        return INSIDE if WORD_CHARACTER.search(self.before) else START


def forms_of(people: Iterable[str]) -> list[Form]:
    """In the order in which to look for them. Long and whole ones go first, so that "ann lee" is not "ann b"."""
    people = sorted((person for person in people if len(person) >= SHORTEST_NAME), key=len, reverse=True)
    parts = [Form(part, person, is_whole=False) for person in people if (part := short_form(person))]
    return [Form(person.lower(), person, is_whole=True) for person in people] + parts


def find_names(text: str, forms: Iterable[Form]) -> tuple[list[FoundName], str]:
    """Where each form first stands, and the text without the names and the commas that set them off."""
    found, lowered = [], text.lower()
    for form in forms:
        if form.spelling in lowered and (match := _pattern(form.spelling).search(text)):
            start, end = match.span("name")
            found.append(FoundName(form, text[max(start - SURROUNDINGS, 0) : start], text[end : end + SURROUNDINGS]))
            text = _pattern(form.spelling).sub("", text).strip(" ,:;")
    return found, text


@lru_cache(maxsize=2**14)
def short_form(nick: str) -> str:
    """What people call `bea_`, `bea|work` or `Bea Lee`. It is empty if there is nothing shorter."""
    part = NAME_PART.search(nick)
    return part[0].lower() if part and SHORTEST_PART <= len(part[0]) < len(nick) else ""


@lru_cache(maxsize=2**12)
def is_ordinary_word(word: str) -> bool:
    """Whether a common language uses it at least once in a million words, and it is not a first name."""
    return any(frequency(word, language) for language in DICTIONARIES) and word not in personal_names()


@lru_cache(maxsize=2**12)
def _pattern(spelling: str) -> re.Pattern[str]:
    """It does not match a part of a word, a path or an address."""
    name = rf"(?<!{LETTER}|[/.])(?P<name>{re.escape(spelling)})(?!{LETTER}|[_/@]|\.{LETTER})"
    return re.compile(rf"[,，]? ?@?{name}", re.IGNORECASE)
