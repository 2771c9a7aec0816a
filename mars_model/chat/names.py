"""The one finder of people's names in a text. Typed addresses and mentions are found before, as in a release."""

import re
from collections.abc import Iterable, Iterator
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
ID_MENTION = re.compile(r"<@[!&]?(\w+)>")
VOWELS = "aeiouyаеиоуыяйьαηος"
LONGEST_ENDING = 4
NAME_START = re.compile(rf"(?<!{LETTER}|[/.])(?<!/@)")  # a name is no part of a word, a path or an address
NAME_END = re.compile(rf"(?!{LETTER}|[_/@]|\.{LETTER})")
STEM_END = re.compile(rf"{LETTER}{{0,{LONGEST_ENDING}}}{NAME_END.pattern}")
LEAD_IN = re.compile(r"[,，]? ?@?\Z")
SURROUNDINGS = 400  # characters that are kept on each side of a name


class Form(NamedTuple):
    """A way to write someone's name, in lower case."""

    spelling: str
    person: str
    is_whole: bool
    is_stem: bool = False  # an ending follows it


class FoundName(NamedTuple):
    form: Form
    before: str
    after: str
    typed: str = ""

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


@lru_cache(maxsize=2**14)
def all_forms_of(name: str, person: str) -> list[Form]:
    """Of one of a person's names. Each is a part of the one before. A stem finds it in other cases, as in Алису."""
    forms = [form._replace(person=person) for form in forms_of([name])]
    stem = (short_form(name) or name.lower()).rstrip(VOWELS)
    is_inflected = len(stem) >= SHORTEST_PART and re.fullmatch(f"{LETTER}+", stem)
    return [*forms, Form(stem, person, is_whole=False, is_stem=True)] if is_inflected else forms


def mention_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """How platforms mention someone with these names: `@nova`, `/ask@nova_bot`, and for an id `<@91>` or `<@!91>`."""
    spellings = []
    for name in sorted(names, key=len, reverse=True):
        if mention := ID_MENTION.fullmatch(name):
            spellings.append(rf"<@[!&]?{mention[1]}(?:\|[^>]*)?>")
        else:
            spellings.append(
                rf"(?:(?<!\S)/\w+|(?<!{LETTER}|[/.`]))@(?i:{re.escape(name.removeprefix('@'))})(?!{LETTER}|_|\.{LETTER})"
            )
    return re.compile("|".join(spellings))


def first_names_in(text: str, names: Iterable[list[Form]]) -> tuple[FoundName, ...]:
    """One for each person, in the best of `all_forms_of` their names. Each has the whole text around it."""
    lowered = text.lower()
    possible = [forms for forms in names if forms and forms[-1].spelling in lowered]
    present = sorted([form for forms in possible for form in forms if form.spelling in lowered], key=_precedence)
    found: dict[str, FoundName] = {}
    for form in present:
        name = None if form.person in found else _find(text, form)
        if name and all(name.before != other.before for other in found.values()):
            found[form.person] = name
    return tuple(found.values())


def find_names(text: str, forms: Iterable[Form]) -> tuple[list[FoundName], str]:
    """Where each form first stands, and the text without the names and the commas that set them off."""
    found, lowered = [], text.lower()
    for form in forms:
        if form.spelling in lowered and (name := _find(text, form)):
            found.append(name)
            text = _without(text, form).strip(" ,:;")
    return found, text


def _find(text: str, form: Form) -> FoundName | None:
    if not (span := next(_spans(text, form), None)):
        return None
    start, end = span
    return FoundName(form, text[max(start - SURROUNDINGS, 0) : start], text[end : end + SURROUNDINGS], text[start:end])


def _without(text: str, form: Form) -> str:
    kept, done = [], 0
    for start, end in _spans(text, form):
        if start >= done:
            kept.append(LEAD_IN.sub("", text[done:start]))
            done = end
    return "".join(kept) + text[done:]


def _spans(text: str, form: Form) -> Iterator[tuple[int, int]]:
    """One pattern for each name, with its edges in it, would take longer to compile than to use."""
    ending = STEM_END if form.is_stem else NAME_END
    for match in _spelt(form.spelling).finditer(text):
        start, end = match.span(1)
        if NAME_START.match(text, start) and ending.match(text, end):
            yield start, end


def _precedence(form: Form) -> tuple[bool, bool, int]:
    return not form.is_whole, form.is_stem, -len(form.spelling)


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
def _spelt(spelling: str) -> re.Pattern[str]:
    """Its matches may overlap."""
    return re.compile(f"(?=({re.escape(spelling)}))", re.IGNORECASE)
