"""The records that every reader yields."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Message(NamedTuple):
    line: int  # in the raw file, from 1; where a format has no lines, the message's position or id
    time: str  # HH:MM
    speaker: str
    text: str
    addressee: str | None = None  # only if the format records it; an address typed in the text is found later
    bot: bool = False


@dataclass
class Log:
    """One channel on one day, oldest message first."""

    channel: str
    day: str | None  # YYYY-MM-DD
    messages: list[Message]
    bots: set[str] = field(default_factory=set)  # speakers that the format itself marks as bots
    bystanders: set[str] = field(default_factory=set)  # other known names (joins, members), for --pseudonymize
