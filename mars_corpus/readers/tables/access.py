"""The columns by which a table says that a row is private."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from mars_corpus.readers.tables.columns import plain

OF_A_CHAT = r"(?:channel|chat|room|conversation|group|stream|thread|message|recipient)?"
PRIVATE_KINDS = r"private|direct|dm|im|mpim|mpdm|groupdm|secret|hidden|restricted|inviteonly|whisper|huddle"
PRIVATE_FLAG = re.compile(rf"{OF_A_CHAT}(?:is)?(?:{PRIVATE_KINDS}){OF_A_CHAT}")
PUBLIC_FLAG = re.compile(rf"{OF_A_CHAT}(?:is)?(?:web)?public{OF_A_CHAT}")
KIND = re.compile(rf"{OF_A_CHAT}(?:type|kind|visibility|privacy|access)")
PRIVATE_KIND = re.compile(r".*(?:private|direct|personal).*|[dpg]|" + PRIVATE_KINDS)  # Mattermost has the letters
YES = {"true", "t", "yes", "y", "1", "10", "wahr", "vrai", "verdadero", "истина"}  # as `plain` gives them: 1.0 is 10
NO = {"false", "f", "no", "n", "0", "00", "falsch", "faux", "falso", "ложь"}
GAPS = {"", "na", "nan", "none", "null"}


def access_columns(headings: Iterable[str]) -> list[str]:
    return list(filter(_tells_access, headings))


def is_private(row: Mapping[str, str]) -> bool:
    """Of a row's cells in its `access_columns`. A flag that we cannot read counts as private."""
    return any(_says_private(heading, cell) for heading, cell in row.items())


def private_column(rows: Iterable[Mapping[str, str]]) -> list[str]:
    return ["true" if is_private(row) else "" for row in rows]


@lru_cache(maxsize=2**10)
def _tells_access(heading: str) -> bool:
    is_nested_flag = PRIVATE_FLAG.fullmatch(plain(heading.rpartition(".")[2]))
    return bool(is_nested_flag) or any(form.fullmatch(plain(heading)) for form in (PRIVATE_FLAG, PUBLIC_FLAG, KIND))


@lru_cache(maxsize=2**10)
def _says_private(heading: str, cell: str) -> bool:
    heading, value = plain(heading), plain(cell)
    if value in GAPS:
        return False
    if KIND.fullmatch(heading):
        return bool(PRIVATE_KIND.fullmatch(value)) or (heading, value) == ("channeltype", "group")  # as Slack calls it
    return value not in (YES if PUBLIC_FLAG.fullmatch(heading) else NO)
