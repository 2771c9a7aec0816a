"""Which column of a table holds what: by the headings that we know, or by --columns."""

import re
from collections.abc import Iterable, Mapping, Sequence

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
NO_COLUMN = "none"  # as in --columns time=none
HOLDS_A_TIME = re.compile(r"\d:\d\d|^1\d{9}(?:\d{3})?(?:\.\d+)?$|\d[-/.]\d\d?[-/.]\d\d")
LONGEST_TIME = 50
Chosen = Sequence[tuple[str, str]]  # (role, heading or position from 1)


def find_columns(headings: Iterable[str], chosen: Chosen = (), needs_times: bool = True) -> dict[str, str]:
    """Each role's heading. Empty unless the required roles and all the chosen ones are there."""
    headings = list(headings)
    spelt = {plain(heading): heading for heading in reversed(headings)}
    found = {}
    for role, column in chosen:
        if column in headings:
            found[role] = column
        elif column.isdecimal() and 1 <= int(column) <= len(headings):
            found[role] = headings[int(column) - 1]
        elif plain(column) in spelt:
            found[role] = spelt[plain(column)]
        else:
            return {}
    for role, names in KNOWN.items():
        free = [spelt[name] for name in names if name in spelt and spelt[name] not in found.values()]
        if role not in found and free:
            found[role] = free[0]
    required = {role for role in REQUIRED if needs_times or role != "time"}
    return found if found.keys() >= required else {}


def table_columns(example: Mapping[str, object], chosen: Chosen, needs_times: bool) -> dict[str, str]:
    """Each role's heading, given a row by its headings.

    A table may have no times. One that seems to have them under an unknown heading is not taken for such a table,
    since its rows may be in any order.
    """
    if ("time", NO_COLUMN) in chosen:
        found = find_columns(example, [pair for pair in chosen if pair[0] != "time"], needs_times=False)
        return {role: heading for role, heading in found.items() if role != "time"}
    found = find_columns(example, chosen, needs_times=False)
    unused = (str(value) for heading, value in example.items() if heading not in found.values())
    if needs_times and "time" not in found and any(map(holds_a_time, unused)):
        return {}
    return found


def holds_a_time(cell: str) -> bool:
    return len(cell) <= LONGEST_TIME and bool(HOLDS_A_TIME.search(cell))


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
