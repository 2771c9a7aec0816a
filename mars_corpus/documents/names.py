"""Comparing people's names, and finding them in text of any script."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain

from mars_corpus.documents.masks import MASK
from mars_corpus.documents.masks.rule import UNSPACED

MARKS = r"\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u1ab0-\u1aff"
# A mask, a word, or any other character. In scripts without spaces, each character is a word.
TOKEN = re.compile(rf"{MASK.pattern}|(?:[^\W_{UNSPACED}]|[{MARKS}])++|\S[\u3099\u309a]?")
PUNCTUATION_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
STATES = (
    "away|afk|brb|bbl|off|offline|out|gone|busy|idle|work|wrk|home|office|lunch|food|sleep|zz+|laptop|desktop|phone"
    "|mobile|web|irc|tmp|temp|alt"
)
DECORATION = re.compile(rf"(?<=.)(?:\|.*|[\[{{(][^\[{{(]*[\]}})]|[_^`-]+(?:{STATES})|#\d{{4}})[_`\d]*$")
STATE = re.compile(rf"(?<=.)(?:[|_^`-]+(?:{STATES})|[\[{{(](?:{STATES}|[a-z])[\]}})])[_`\d]*$")
PADDING = "_`^-|[]{}\\~"

Replacement = Callable[[str, str, int, int], str | None]


@lru_cache(maxsize=2**16)
def fold(name: str) -> str:
    """Equal for spellings that differ in case, in Unicode's composition or in the dot of a Turkish i."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return folded.replace("i\u0307", "i").replace("ı", "i")


@lru_cache(maxsize=2**16)
def base_name(nick: str) -> str:
    """The folded nick, less what clients and habits add: `zoe` of `_zoe`, `zoe|away`, `zoe[m]` or `zoe_work`."""
    folded = fold(nick).lstrip("@+")
    return DECORATION.sub("", folded).strip(PADDING) or folded


def labelled_name(nick: str) -> str:
    """As `base_name`, but a label that may tell two people apart stays, as in `team|mira` or `Ann (sales)`."""
    folded = fold(nick).lstrip("@+")
    return STATE.sub("", folded).strip(PADDING) or folded


def unnumbered(name: str) -> str:
    """`zoe` of `zoe2`. It is the same person only if a plain `zoe` is known: user1 and user2 are two."""
    return name.rstrip(string.digits).rstrip(PADDING) or name


def words_of(text: str) -> list[str]:
    """Folded. They hold every token that has a letter or a digit, but for masks."""
    if text.isascii():  # several times as fast
        return text.encode().lower().translate(PUNCTUATION_TO_SPACES).decode().split()
    return list(chain.from_iterable(map(_folded_tokens, text.split())))


@lru_cache(maxsize=2**16)
def _folded_tokens(text: str) -> list[str]:
    return list(map(fold, TOKEN.findall(text)))


class NameFinder:
    """Finds names where they stand as whole words, longest first, at a cost that does not grow with their number."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_first_token: dict[str, list[tuple[list[str], str]]] = {}
        self._key_words: set[str] = set()
        for name in sorted(names, key=lambda name: (-len(name), name)):
            tokens = _folded_tokens(name)
            if words := [token for token in tokens if token[0].isalnum()]:
                self._by_first_token.setdefault(tokens[0], []).append((tokens, name))
                self._key_words.add(max(words, key=len))

    def __bool__(self) -> bool:
        return bool(self._key_words)

    def replace(self, text: str, replacement: Replacement) -> str:
        """Each name becomes `replacement(name, text, start, end)`, unless that is None."""
        return self.replace_all([text], [words_of(text)], replacement)[0]

    def replace_all(self, texts: Sequence[str], words: Sequence[list[str]], replacement: Replacement) -> list[str]:
        """Given the `words_of` each, which rule most out."""
        return [
            text if self._key_words.isdisjoint(own) else self._replaced(text, replacement)
            for text, own in zip(texts, words, strict=True)
        ]

    def _replaced(self, text: str, replacement: Replacement) -> str:
        found = list(TOKEN.finditer(text))
        tokens = [fold(match[0]) for match in found]
        pieces: list[str] = []
        done = 0
        for at, token in enumerate(tokens):
            for wanted, name in self._by_first_token.get(token, ()):
                start = found[at].start()
                if start < done or tokens[at : at + len(wanted)] != wanted:
                    continue
                end = found[at + len(wanted) - 1].end()
                if new := replacement(name, text, start, end):
                    pieces += text[done:start], new
                    done = end
        return "".join(pieces) + text[done:]
