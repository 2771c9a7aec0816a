"""The records that every reader yields."""

from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

# "public": the export shows the room to be open to all. "private": it marks the room as closed, or its platform records
# which rooms are open and it does not show this one to be. "unknown": the format cannot say.
Access = Literal["public", "private", "unknown"]


class Origin(Struct, frozen=True, gc=False, array_like=True):
    """What an export knows of a message that helps to order and link it. None of it is stored in a release."""

    instant: float | None = None  # seconds since 1970
    id: str | None = None
    reply_id: str | None = None  # the id of the message replied to
    reply_author: str | None = None  # looked up by `reply_id` if None; empty if the link gives no addressee
    mentions: list[tuple[str, str]] | None = None  # (as it stands in the text, the speaker whom it means)
    file: int = 0  # set by the build
    thread: str | None = None  # names a conversation that is read apart from the rest of its channel, as a forum's post


class Message(Struct, frozen=True, gc=False, array_like=True):
    """A Struct is made and changed several times as fast as a named tuple, and a build does both for each line."""

    line: int  # in the raw file, from 1; where a format has no lines, the message's position or id
    time: str  # HH:MM
    speaker: str  # a nick, or a key of the log's `accounts`
    text: str
    addressee: str | None = None  # only if the format records it; an address typed in the text is found later
    reply_to: int | None = None  # the `line` of the message replied to
    day: str | None = None  # YYYY-MM-DD; the build takes it from the log
    bot: bool = False
    origin: Origin = Origin()

    def as_record(self, channel: str) -> dict[str, Any]:
        """As `preview --jsonl` prints it."""
        return {
            "channel": channel,
            "day": self.day,
            "time": self.time,
            "line": self.line,
            "speaker": self.speaker,
            "addressee": self.addressee,
            "reply_to": self.reply_to,
            "text": self.text,
        }


@dataclass
class Log:
    """Messages of one channel on one day, oldest first. A channel or a day may come in any number of logs."""

    channel: str
    day: str | None  # YYYY-MM-DD
    messages: list[Message]
    bots: set[str] = field(default_factory=set)  # speakers that the format itself marks as bots
    bystanders: set[str] = field(default_factory=set)  # names seen other than as speakers, as in joins
    access: Access = "unknown"  # what the file itself says; channels/privacy.py decides
    home: str | None = None  # tells two channels of one name apart; by default, the file's folder
    accounts: dict[str, list[str]] = field(default_factory=dict)  # each one's names; the first is shown
    renames: list[tuple[str, str]] = field(default_factory=list)  # (old nick, new nick)
