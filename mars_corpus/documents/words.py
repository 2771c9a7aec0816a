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
LISTED_WORD = 3  # only the big languages have lists that go below this


def frequency(word: str, language: str = "en", least: float = LISTED_WORD) -> float:
    """On the Zipf scale: 3 is once in a million words, 6 once in a thousand, and 0 rarer than `least`."""
    if word.isascii() and not word.isalpha():  # the vowel signs of Indic scripts are no letters to `isalpha`
        return 0
    share = word_shares(language, least).get(word.casefold())
    return log10(share) + 9 if share else 0


def frequency_in_chat(word: str, language: str) -> float:
    """In the language or in English, whose words chat in any language borrows."""
    return max(frequency(word, "en", KNOWN_WORD), frequency(word, language, KNOWN_WORD))


def is_everyday_word(name: str, language: str = "en") -> bool:
    zipf = frequency_in_chat(name, language) if name.isalpha() else 0
    return zipf >= ABOVE_ANY_NAME or (zipf >= EVERYDAY_WORD and name not in personal_names())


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
def word_shares(language: str, least: float = LISTED_WORD) -> dict[str, float]:
    """The share of all text that each word of wordfreq's has, the commonest first, down to a frequency of `least`.

    wordfreq itself reads a whole list, which takes up to half a second and 100 MB.
    """
    import msgpack

    package = find_spec("wordfreq")
    assert package and package.origin
    folder, code = Path(package.origin).parent / "data", WORDFREQ_CODES.get(language, language)
    small, large = (folder / f"{size}_{code}.msgpack.gz" for size in ("small", "large"))
    if not small.is_file():
        return {}
    shares: dict[str, float] = {}
    with gzip.open(large if least < LISTED_WORD and large.is_file() else small) as file:
        unpacker = msgpack.Unpacker(file, read_size=2**14)
        unpacker.read_array_header()  # then come a header and the words of each frequency
        for centibels, words in enumerate(islice(unpacker, 1, round(100 * (9 - least)) + 2)):
            shares |= dict.fromkeys(words, 10 ** (-centibels / 100))
    return shares
