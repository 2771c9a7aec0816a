"""Which words are ordinary, and which are people's names. The lists load on first use."""

import gzip
import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from math import log10
from pathlib import Path

WORDFREQ_CODES = {"hr": "sh", "no": "nb", "tl": "fil", "zh-cn": "zh", "zh-tw": "zh"}
# On the Zipf scale. A rarer dictionary word counts as ordinary only if a document uses it as one.
KNOWN_WORD, EVERYDAY_WORD, ABOVE_ANY_NAME = 2.5, 4.3, 5.6


def frequency(word: str, language: str = "en", size: str = "small") -> float:
    """On the Zipf scale: 3 is once in a million words, 6 once in a thousand, and 0 unknown. `small` stops at 3."""
    if word.isascii() and not word.isalpha():  # the vowel signs of Indic scripts are no letters to `isalpha`
        return 0
    share = word_shares(language, size).get(word.casefold())
    return log10(share) + 9 if share else 0


def frequency_in_chat(word: str, language: str) -> float:
    """In the language or in English, whose words chat in any language borrows."""
    return max(frequency(word, "en", "best"), frequency(word, language, "best"))


def is_everyday_word(name: str, language: str = "en") -> bool:
    zipf = frequency_in_chat(name, language) if name.isalpha() else 0
    return zipf >= ABOVE_ANY_NAME or (zipf >= EVERYDAY_WORD and name not in personal_names())


def common_words(language: str, least: float) -> dict[str, float]:
    """Those with a frequency of `least` or more, on the Zipf scale. The rest of the list is not read."""
    import msgpack

    package = find_spec("wordfreq")  # importing it would take as long as reading all its lists this far
    assert package and package.origin
    path = Path(package.origin).parent / "data" / f"small_{WORDFREQ_CODES.get(language, language)}.msgpack.gz"
    if not path.is_file():
        return {}
    with gzip.open(path) as file:  # a header, and then the words of each frequency, the commonest first
        unpacker = msgpack.Unpacker(file, read_size=2**14)
        unpacker.read_array_header()
        by_centibel = islice(unpacker, 1, round(100 * (9 - least)) + 2)
        return {word: 9 - centibels / 100 for centibels, words in enumerate(by_centibel) for word in words}


@cache
def personal_names() -> frozenset[str]:
    """Common first names in many languages, in lower case."""
    from faker.providers import person

    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        listed = import_module(f"{person.__name__}.{locale.name}").Provider.first_names
        if isinstance(listed, Iterable):  # a few locales compute theirs
            names.update(name.casefold() for name in listed)
    return frozenset(names)


@cache
def word_shares(language: str, size: str) -> dict[str, float]:
    """Each word's share of all text, the commonest first."""
    import wordfreq

    code = WORDFREQ_CODES.get(language, language)
    return wordfreq.get_frequency_dict(code, size) if code in wordfreq.available_languages(size) else {}
