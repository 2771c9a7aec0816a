"""Personal data and secrets in message text. Every pattern runs in time linear in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import re2

from mars_corpus.documents.masks import contacts, credentials

MASK = re.compile(r"<(?:email|ip|password|secret|phone|nick)>")
RULES = (*credentials.RULES, *contacts.RULES)  # a password in a URL must go before it is taken for an e-mail address
PASSES = 4  # where two things are run together, masking one uncovers the other


def mask(text: str) -> str:
    for _ in range(PASSES):
        before = text
        for rule in RULES:
            text = rule.apply(text)
        if text == before:
            break
    return text


def mask_all(texts: Sequence[str]) -> list[str]:
    """`mask` for each of a conversation's texts, and for a private key that is pasted line by line."""
    masked = list(texts)
    for at in hinted(texts):
        masked[at] = mask(masked[at])
        for later in credentials.rest_of_key(texts, at):
            masked[later] = "<secret>"
    return masked


def hinted(texts: Sequence[str]) -> Iterator[int]:
    """At least all the texts that any rule's hint matches. RE2 tries all hints on all texts in one quick pass."""
    encoded = [text.encode(errors="replace") for text in texts]
    starts = [0, *accumulate(len(text) + 1 for text in encoded)]
    joined, at = b"\n".join(encoded), 0
    while at < len(texts) and (match := _any_hint().search(joined, starts[at])):
        at = bisect_right(starts, match.start())
        yield at - 1


@cache
def _any_hint() -> Any:
    options = re2.Options()
    options.max_mem = 128 * 2**20  # for its automaton, which is far slower if it must keep starting afresh
    return re2.compile(("(?m)" + "|".join(f"(?:{rule.hint.pattern})" for rule in RULES)).encode(), options)
