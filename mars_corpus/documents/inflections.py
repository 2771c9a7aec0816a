"""The forms that a name takes in languages that inflect names: Bartoszowi, Ивану, Pekalle, לדוד."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mars_corpus.documents.names import TOKEN
from mars_corpus.documents.words import KNOWN_WORD, frequency, frequency_in_chat, is_everyday_word, personal_names

ENDINGS = {  # of cases, possessives and particles, by the languages that add them to a stem
    "pl": "[aeiouyąę]|ie|i?em|owi|owie|ów|om|ami|ach|iu|[iy]m|i?ego|i?emu|i?ej|ow[aey]",
    "cs sk": "[aeiouyěí]|em|om|ou|ovi|ho|mu|[éí]ho|[éí]mu|[ýí]m|é|ej|ův|(?:ov|in)(?:[aeěiouy]|ou|[ýy]m|ého|ej)?",
    "hr sl": "j?(?:[aeiou]|[eo]m|[eo]v(?:[aeiou]|[io]m|[eo]g|ega|oj|ih)?)|in(?:[aeiou]|[io]m|og|oj)?",
    "ru uk": "[аеиоуыюяії]|[оеёє]м|[оеё]й|[оеє]ю|[оеє]ві|[ое]го|[ое]му|ому|[иы]м|ую|ої|ій|ів|[иы]н[аоуы]?",
    "bg mk": "[еоу]|(?:ов|ев|ин)(?:[аои]|ия|ият|ата|ото|ите|иот)?",
    "el": "[αάεέηήοό]ν?|ο[υύ]|[αάηήωώ]σ",
    "lt": "[aąeęėiįoyuų]|ui|[aei]i|[oė]s|[oėy]je|i?aus?|i[aąouų]|iui|iumi",
    "lv": "[aāeēiīu]|[aeiu]m|[ae][is]|[jļņ][aāu]",
    "ro": "ei|ăi|ii|ule|ului|o",
    "sq": "[iu][nt]?|[ëe][ns]|së|në",
    "fi": "i?(?:n|t?[aä]|[ls]t[aä]|(?:ll|ss|n)[aä]|lle|ksi|[aeiouyäö]n)(?:kin|kaan|kään|ko|kö|han|hän|p[aä])?|kin",
    "et": "[aeiu]?(?:le|lt?|st?|sse|ga|ta|ks|ni|na|t|d)",
    "hu": "[aáeéoö]?(?:t|n|n[aeáé][kl]|v[ae]l|r[ae]|[rtb][óő]l|h[oeö]z|b[ae]n?|ért|ék?|ként)|(?:[^aeiou]|s?sz)[ae]l",
    "tr": "(?:c[iu]ğ[iuü]m|l[ae]r)?(?:y?[aeiuü]|[dt][ae](?:n|ki)?|n?[iuü]n(?:ki)?|y?l[ae]|s[iuü]z|[iuü]m|c[iuü]m)",
    "de nl sv da no af": "s|ns",
    "bn gu kn ml mr ne ta te": r"[\u0900-\u0dff]{1,9}",
}
PREFIXES = {"ar fa": "و?[لبكف]|و|يا", "he": "[וש]?[לבמכ]|[וש]|כש"}
PREFIX_INITIALS = frozenset(filter(str.isalpha, "".join(PREFIXES.values())))
# What an ending replaces: a last vowel, the ending of the nominative, or the sign that silences an Indic consonant.
NOMINATIVE = re.compile(r"(?:[aeiouyáéëėý]|[aiuy]?s|š|[аеиоуыяйь]|[иыі]й|ая|[αάεέηήοόω]σ?|[\u0900-\u0dff])$")
SOUND_CHANGES = [  # at the end of a stem
    (r"i?e([^\Waeiouy])$", r"\1"),  # Marek, Marka
    (r"([^\Waeiouy])a([rcok])$", r"\1\2"),  # Petar, Petra
    (r"[еёо]([лкцв])$", r"\1"),  # Павел, Павла
    (r"([kpt])\1([aeiouyäö])$", r"\1\2"),  # Pekka, Pekan
    (r"([aeiouyäö])t([aeiouyäö])$", r"\1d\2"),  # Satu, Sadun
    (r"([nl])t([aeiouyäö])$", r"\1\1\2"),
    (r"nen$", "se"),  # Virtanen, Virtaselle
    (r"s$", "kse"),  # Markus, Markuksen
    (r"^лев$", "льв"),
]
LAST_CONSONANTS = "k:c k:č t:c t:ć r:rz r:ř d:dz g:dz g:z ł:l n:ņ l:ļ к:ц г:з ൻ:ന ർ:റ ൽ:ല"  # Agnieszka, Agnieszce
SHORTEST_NAME, LONGEST_NAME = 3, 40
SHORTEST_FOREIGN_NAME = 5  # for the endings of languages other than the document's
RARER_BY = 0.3  # on the Zipf scale: a name's forms are at most half as frequent as the name


class Form(NamedTuple):
    name: str
    may_be_other_word: bool  # as `marki` is a form of Marek, and of the Polish for a brand


class Inflections:
    """Finds the forms of some folded names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        words = [name for name in self._names if len(name) >= SHORTEST_NAME and TOKEN.fullmatch(name)]
        self._by_stem = {stem: name for name in reversed(words) if not name[-1].isdigit() for stem in _stems(name)}
        self._by_stem.update({name: name for name in words})
        self._beginnings = {stem[:2] for stem in self._by_stem}
        self._beginnings |= {name[:-1][:2] for name in self._names if name.endswith("ia")}  # as in Kasia, Kasi

    def forms_among(self, words: Iterable[str], language: str) -> dict[str, Form]:
        """Of folded words."""
        possible = {word for word in set(words) if word[:2] in self._beginnings or word[0] in PREFIX_INITIALS}
        return {word: form for word in possible - self._names.keys() if (form := self._form(word, language))}

    def _form(self, word: str, language: str) -> Form | None:
        for name, is_native in self._readings(word, language):
            zipf = frequency_in_chat(word, language)
            is_other_name = word in personal_names()
            if is_native:
                is_common = zipf >= max(KNOWN_WORD, frequency(name, language, KNOWN_WORD) - RARER_BY)
                return Form(name, is_common or is_other_name or is_everyday_word(name, language))
            is_unknown = zipf < KNOWN_WORD and not is_other_name
            if is_unknown and len(name) >= SHORTEST_FOREIGN_NAME and not is_everyday_word(name, language):
                return Form(name, False)
        return None

    def _readings(self, word: str, language: str) -> Iterator[tuple[str, bool]]:
        """Each name that the word may be a form of, and whether it is so in this language. Long stems come first."""
        for length in range(min(len(word), LONGEST_NAME), 1, -1):
            name = self._by_stem.get(word[:length])
            if name and (languages := _languages_with_ending(word[length:])):
                yield name, language in languages
        if word.endswith("i") and f"{word}a" in self._names:  # Kasia, Kasi: the ending merges with the stem
            yield f"{word}a", language == "pl"
        for length in (1, 2):
            if word[length:] in self._names and (languages := _languages_with(word[:length], PREFIXES)):
                yield word[length:], language in languages


@lru_cache(maxsize=2**14)
def _stems(name: str) -> set[str]:
    stems = {name, name[:-1] if name.endswith(("s", "σ", "й")) else name, NOMINATIVE.sub("", name)}
    stems |= {re.sub(old, new, stem) for stem in stems for old, new in SOUND_CHANGES}
    pairs = [pair.split(":") for pair in LAST_CONSONANTS.split()]
    softened = {stem[:-1] + new for stem in stems for old, new in pairs if stem.endswith(old)}
    return {stem for stem in stems | softened if len(stem) >= 2}


@lru_cache(maxsize=2**14)
def _languages_with_ending(ending: str) -> list[str]:
    return _languages_with(ending, ENDINGS)


def _languages_with(affix: str, table: dict[str, str]) -> list[str]:
    return [code for codes, pattern in table.items() if re.fullmatch(pattern, affix) for code in codes.split()]
