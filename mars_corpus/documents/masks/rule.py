"""What all masks are made of."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Scripts that put no spaces between words, or attach particles to them: Thai, Lao, Myanmar, Khmer and those of CJK.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
FILE_OR_CODE = re.compile(r".*\.[A-Za-z]{2,}|[-/~].*|\w+://.*")


class Rule(NamedTuple):
    hint: str  # a pattern for RE2. A text without it is not rewritten. One that starts with a literal is quickest.
    rewrite: Callable[[str], str]


def replacing(pattern: re.Pattern[str], mask: str, confirms: Callable[[re.Match[str]], object]) -> Callable[[str], str]:
    """Replaces each confirmed match by `mask`, or only its group `value` if it has one."""
    group: str | int = "value" if "value" in pattern.groupindex else 0

    def replacement(match: re.Match[str]) -> str:
        if not confirms(match):
            return match[0]
        return match.string[match.start() : match.start(group)] + mask + match.string[match.end(group) : match.end()]

    return lambda text: pattern.sub(replacement, text)


def at_an_initial(words: str) -> str:
    """A lookahead that saves trying each of the `words` at every letter. None of them may begin with a [set]."""
    initials = re.findall(r"(?:^|[|:])(\w)", words)
    return f"(?=[{''.join(sorted(set(initials)))}])"


def text_before(match: re.Match[str], characters: int) -> str:
    return match.string[max(match.start() - characters, 0) : match.start()]
