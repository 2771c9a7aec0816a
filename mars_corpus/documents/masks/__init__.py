"""Personal data and secrets in message text. Every pattern runs in time linear in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import re2

from mars_corpus.documents.masks import contacts, credentials, passwords, phones

MASK = re.compile(r"<(?:email|ip|password|secret|phone|nick)>")
# A password in a URL must go before it is taken for an e-mail address.
RULES = (*credentials.RULES, *passwords.RULES, *contacts.RULES, *phones.RULES)
ANY_HINT = "(?m)" + "|".join(f"(?:{hint})" for hint in (*(rule.hint for rule in RULES), phones.NATIONAL_HINT))
PASSES = 4  # where two things are run together, masking one uncovers the other


def mask(text: str) -> str:
    for _ in range(PASSES):
        before, hints = text, _hints_in(text)
        for number, rule in enumerate(RULES):
            if number in hints and (rewritten := rule.rewrite(text)) != text:
                text, hints = rewritten, _hints_in(rewritten)
        if text == before:
            break
    return text


def mask_all(texts: Sequence[str], language: str | None = None) -> list[str]:
    """`mask` for each of a conversation's texts, and for a private key that is pasted line by line.

    With the conversation's language, national phone numbers go too.
    """
    masked = mask_at(texts, hinted(texts))
    return mask_national_numbers(masked, language) if language else masked


def mask_at(texts: Sequence[str], places: Iterable[int]) -> list[str]:
    """As `mask_all`, given the places of the texts that are `hinted`."""
    masked = list(texts)
    for at in places:
        masked[at] = mask(masked[at])
        for later in credentials.rest_of_key(texts, at):
            masked[later] = "<secret>"
    return masked


def mask_national_numbers(texts: Sequence[str], language: str) -> list[str]:
    """For texts that have been through the other masks."""
    masked = list(texts)
    for at in _matching(texts, _compiled(phones.NATIONAL_HINT)):
        for _ in range(PASSES):
            if (text := phones.mask_national(masked[at], language)) == masked[at]:
                break
            masked[at] = mask(text)
    return masked


def may_hold_a_national_number(texts: Sequence[str]) -> bool:
    """In any language."""
    return any(phones.has_candidate(texts[at]) for at in _matching(texts, _compiled(phones.NATIONAL_HINT)))


def hinted(texts: Sequence[str]) -> Iterator[int]:
    """At least all the texts that any rule's hint matches, and those that may hold a national number."""
    return _matching(texts, _compiled(ANY_HINT))


def _matching(texts: Sequence[str], pattern: Any) -> Iterator[int]:
    """RE2 searches all the texts in one quick pass."""
    encoded = [text.encode("utf-8", "replace") for text in texts]
    joined, offset = b"\n".join(encoded), 0
    next_starts: list[int] = []
    while offset < len(joined) and (match := pattern.search(joined, offset)):
        next_starts = next_starts or list(accumulate([len(text) + 1 for text in encoded]))
        found = bisect_right(next_starts, match.start())
        yield found
        offset = next_starts[found]


def _hints_in(text: str) -> Sequence[int]:
    """The numbers of the rules whose hints match."""
    return _all_hints().Match(text.encode(errors="replace")) or ()


@cache
def _all_hints() -> Any:
    hints = re2.Set.SearchSet(_options())
    for rule in RULES:
        hints.Add(rule.hint)
    hints.Compile()
    return hints


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _options() -> Any:
    options = re2.Options()
    options.max_mem = 128 * 2**20  # for its automaton, which is far slower if it must keep starting afresh
    return options
