"""`--pseudonymize`: hiding who the people in a document are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from mars_corpus.documents.document import Document, remask
from mars_corpus.documents.inflections import Form, Inflections
from mars_corpus.documents.names import NameFinder, base_name, fold, words_of
from mars_corpus.documents.words import KNOWN_WORD, frequency_in_chat, is_everyday_word, personal_names

SHORTEST_PART = 3
ORDINARY_USES = 3
CUES = (
    "thanks|thank you|thx|ty|hi|hey|hello|bye|morning|welcome|sorry|ping|cc|ask|tell"
    "|danke|hallo|grazie|ciao|gracias|hola|obrigad[oa]|valeu|merci|salut|hvala|tack|hej|dzięki|спасибо|привет"
)
CUE_BEFORE = re.compile(rf"(?:(?<!\w)(?:{CUES}),? |(?<![\w/])@|<|[>|] )$", re.IGNORECASE)
SET_OFF_AFTER = re.compile(r"\s*[:,;：，،](?!//)|\W*$")
AT_THE_END = re.compile(r"[\s.!?:;()]*$")


def pseudonymize(document: Document, language: str) -> Document:
    """Names become user1, user2... in order of appearance, so a pseudonym says nothing about another document."""
    numbers: dict[str, str] = {}

    def pseudonym(person: str) -> str:
        return numbers.setdefault(person.lower(), f"user{len(numbers) + 1}")

    new_names = {person: pseudonym(person) for person in document.people}
    owners, words = _owners(document), list(map(words_of, document.texts))
    ordinary = ordinary_words(owners, document.texts, words, language)
    inflections = Inflections(name for name in owners if name not in ordinary)
    forms = inflections.forms_among(chain(words_of(document.channel), *words), language)
    forms = {word: form for word, form in forms.items() if word not in owners}
    finder = NameFinder([*owners, *forms])

    def replacement(name: str, text: str, start: int, end: int) -> str | None:
        if form := forms.get(name):
            return pseudonym(owners[form.name]) if form_names_someone(form, text, start, end) else None
        return pseudonym(owners[name]) if name not in ordinary or names_someone(text, start, end) else None

    texts = finder.replace_all(document.texts, words, replacement)
    messages = remask(document, document.with_texts(texts)).with_names(new_names).messages
    is_irc_channel = document.channel.startswith("#")
    channel = document.channel if is_irc_channel else finder.replace(document.channel, replacement)
    return Document(channel, document.day, messages)


@lru_cache(maxsize=2**14)
def name_parts(name: str) -> list[str]:
    """What else people call someone: bob for bob_, and Ann or Lee for Ann Lee."""
    parts = [base_name(name), *(fold(word.strip(",.()")) for word in name.replace("|", " ").split() if " " in name)]
    return [part for part in dict.fromkeys(parts) if len(part) >= SHORTEST_PART and part != fold(name)]


def ordinary_words(names: Iterable[str], texts: Sequence[str], words: Sequence[list[str]], language: str) -> set[str]:
    """Those of the names that the texts use as common words, as `ubuntu` and `help` may be and `ann` is not."""
    needed = {name: least for name in names if (least := _ordinary_from(name, language))}
    uses: Counter[str] = Counter()

    def count(name: str, text: str, start: int, end: int) -> None:
        uses[name] += not names_someone(text, start, end)

    NameFinder(needed).replace_all(texts, words, count)
    return {name for name in uses if uses[name] >= needed[name]}


@lru_cache(maxsize=2**14)
def _ordinary_from(name: str, language: str) -> int | None:
    """The number of uses as a plain word from which a name counts as one, if any."""
    if is_everyday_word(name, language) or (len(name) == 1 and name.isascii()):
        return 1
    is_known = name.isalpha() and frequency_in_chat(name, language) >= KNOWN_WORD
    return ORDINARY_USES if is_known and name not in personal_names() else None


def names_someone(text: str, start: int, end: int) -> bool:
    """Whether the word stands where a person's name does: `@x`, `x: hi`, `thanks x` or `hi there, x`."""
    before = text[max(start - 20, 0) : start]
    if start == 0:
        return bool(SET_OFF_AFTER.match(text, end))
    return bool(CUE_BEFORE.search(before) or (before.endswith(", ") and AT_THE_END.match(text, end)))


def form_names_someone(form: Form, text: str, start: int, end: int) -> bool:
    """A form that is also another word counts only where it has a capital within a sentence, or stands as a name."""
    before = text[max(start - 3, 0) : start].rstrip()
    has_capital = text[start:end].istitle() and before != "" and not before.endswith((".", "!", "?"))
    return not form.may_be_other_word or has_capital or names_someone(text, start, end)


def _owners(document: Document) -> dict[str, str]:
    """Whom each folded name means. Whole names come before parts of names."""
    people = [*document.people, *sorted(document.aliases), *sorted(document.bystanders)]
    names = [(name, person) for person in people for name in (person, *document.aliases.get(person, ()))]
    owners: dict[str, str] = {}
    for name, person in names:
        owners.setdefault(fold(name), person)
    for name, person in names:
        for part in name_parts(name):
            if not (" " in name and part in ("guy", "man", "girl", "lady", "dude")):  # listed as names, too
                owners.setdefault(part, owners[fold(person)])
    return owners
