"""Personal data or secrets that the masks may have missed. It shares no pattern with them, and errs the other way."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

SIGNS = {  # in RE2's syntax
    "password": r"(?i)(?:\bpass(?:word|wd|wort|phrase)?|\bpwd?|\bpin|senha|identi?fy)\b(?: +[^\s<]+){0,3}?"
    r"[ :=\"']+[^\s<]*(?:[a-z][0-9]|[0-9][a-z]|[0-9]{4})",
    "e-mail address": r"(?i)\w ?(?:@|\bat\b|\(a\)) ?(?:gmail|googlemail|hotmail|outlook|yahoo|gmx|yandex|proton)"
    r"(?:\.| dot | ?\(|$)|\w@\w[\w-]*\.(?:com|org|net)\b(?:[^:]|$)",
    "phone or card number": r"(?:^|[ :(])\+?\(?[0-9]{2,4}\)?(?:[ -][0-9]{2,5}){2,4}(?:$|[ ,.!?])",
    "bank account": r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}\b",
    "street address": r"\b[0-9]{1,5} (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Blvd)\b",
    "key or token": r"[A-Za-z0-9_+-]{24}",
}
LONG_WORD = re.compile(r"[A-Za-z0-9_+-]{24,}")
ABOUT_SECRETS = re.compile(r"secret|token|api|key|auth|passw|credential", re.IGNORECASE)
NO_NUMBER_TO_CALL = re.compile(r"(?:19|20)\d\d[ -][01]\d[ -][0-3]\d|\d\d[ -]\d\d[ -](?:19|20)\d\d")
FEWEST_DIGITS = 9
LEAST_ENTROPY = 4.2  # bits a character; hexadecimal has at most 4


class Suspect(NamedTuple):
    id: str  # of the message, in the form of a sample's
    kind: str
    text: str


def find_suspects(texts: Sequence[str]) -> list[tuple[int, str]]:
    """Each one's position and kind."""
    array = pa.array(texts, pa.large_string())
    found: dict[int, str] = {}
    for kind, sign in SIGNS.items():
        for at in pc.indices_nonzero(pc.match_substring_regex(array, sign)).to_pylist():
            if at not in found and _holds_up(kind, texts[at]):
                found[at] = kind
    return sorted(found.items())


def _holds_up(kind: str, text: str) -> bool:
    if kind == "phone or card number":
        numbers = re.findall(SIGNS[kind], NO_NUMBER_TO_CALL.sub("", text))
        return any(sum(map(str.isdigit, number)) >= FEWEST_DIGITS for number in numbers)
    if kind != "key or token":
        return True
    if not ABOUT_SECRETS.search(text):  # links are full of ids, so there only those beside a telling word count
        text = re.sub(r"https?://\S+", "", text)
    for word in LONG_WORD.findall(text):
        is_mixed = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", word)) >= 3
        if is_mixed and (_entropy(word) >= LEAST_ENTROPY or ABOUT_SECRETS.search(text)):
            return True
    return False


def _entropy(word: str) -> float:
    return -sum(count / len(word) * log2(count / len(word)) for count in Counter(word).values())
