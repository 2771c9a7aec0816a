"""Which column of a table holds what: by the headings that we know, or by --columns."""

import re
from collections.abc import Iterable, Sequence

KNOWN = {  # by role; earlier headings win
    "time": ("time", "timestamp", "datetime", "ts", "sentat", "createdat", "sent", "date"),
    "speaker": (
        *("speaker", "nick", "author", "sender", "user", "username", "from", "nickname"),
        *("authorname", "sendername", "fromuser", "fromuserusername"),
    ),
    "text": ("text", "message", "content", "body", "msg"),
    "channel": ("channel", "room", "channelname", "roomname", "chat", "chatname", "channelid", "roomid", "chatid"),
    "date": ("date", "day"),
    "addressee": ("addressee",),
    "speaker_id": ("speakerid", "authorid", "userid", "senderid", "fromid"),
    "id": ("id", "messageid", "msgid"),
    "reply_to": ("replyto", "replytoid", "inreplyto", "replytomessageid"),
}
REQUIRED = ("time", "speaker", "text")
Chosen = Sequence[tuple[str, str]]  # (role, heading or position from 1)


def find_columns(headings: Iterable[str], chosen: Chosen = (), needs_times: bool = True) -> dict[str, str]:
    """Each role's heading. Empty unless the required roles and all the chosen ones are there."""
    headings = list(headings)
    spelt = {_plain(heading): heading for heading in reversed(headings)}
    found = {}
    for role, column in chosen:
        if column in headings:
            found[role] = column
        elif column.isdecimal() and 1 <= int(column) <= len(headings):
            found[role] = headings[int(column) - 1]
        elif _plain(column) in spelt:
            found[role] = spelt[_plain(column)]
        else:
            return {}
    for role, names in KNOWN.items():
        free = [spelt[name] for name in names if name in spelt and spelt[name] not in found.values()]
        if role not in found and free:
            found[role] = free[0]
    return found if found.keys() >= required(needs_times) else {}


def required(needs_times: bool) -> set[str]:
    return {role for role in REQUIRED if needs_times or role != "time"}


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
