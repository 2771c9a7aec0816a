"""Element's JSON export of a Matrix room."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, instant_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.times import TimeColumn

PILL = re.compile(r"""<a href=["']https://matrix\.to/#/((?:@|%40)[^"'?]+)[^>]*+>([^<]*+)</a>""")
QUOTED_REPLY = re.compile(r"\A> (?:\* )?<(@[^>\s]+)>[^\n]*+\n(?:>[^\n]*+\n)*+\n?")
NOT_SPOKEN = {"m.emote": "action", "m.bad.encrypted": "could not be decrypted"}
Event = dict[str, Any]


def read(file: LogFile) -> Iterator[Log]:
    with exports.sound(file, "Matrix export"):
        room, display_names = _room_and_names(file)
        days, times = Days(), TimeColumn(lambda: ())
        for number, event in enumerate(exports.items(file, "messages.item"), 1):
            with exports.DroppingIncomplete(file):
                if reason := _why_no_message(event):
                    file.dropped[reason] += 1
                else:
                    _add_message(number, event, display_names, times, room, days)
            yield from days.full()
    yield from days.rest()


def _room_and_names(file: LogFile) -> tuple[Log, dict[str, list[str]]]:
    """A first pass, since the events that tell these can stand anywhere."""
    room = Log(str(exports.header(file, "room_name")["room_name"]), None, [])
    display_names: dict[str, list[str]] = {}
    is_direct, rule = False, None
    for event in exports.items(file, "messages.item"):
        if not isinstance(event, dict) or not isinstance(content := event.get("content"), dict):
            continue
        room.home = event.get("room_id", room.home)
        if event.get("type") == "m.room.join_rules":
            rule = content.get("join_rule")
        elif event.get("type") == "m.room.member":
            earlier = (event.get("unsigned") or {}).get("prev_content") or {}
            is_direct = is_direct or bool(content.get("is_direct") or earlier.get("is_direct"))
            user = event.get("state_key") or event.get("sender", "")
            display_names[user] = exports.names_of(*display_names.get(user, ()), content.get("displayname"))
    if is_direct or rule in ("invite", "private", "knock"):
        room.access = "private"
    elif rule == "public":
        room.access = "public"
    return room, display_names


def _why_no_message(event: Event) -> str | None:
    content = event["content"]
    if event["type"] != "m.room.message":
        return "could not be decrypted" if event["type"] == "m.room.encrypted" else "system line"
    if (content.get("m.relates_to") or {}).get("rel_type") == "m.replace":
        return "edit"
    if content.get("msgtype") in ("m.text", "m.notice"):
        return None
    return NOT_SPOKEN.get(content.get("msgtype"), "no text")


def _add_message(
    number: int, event: Event, display_names: dict[str, list[str]], times: TimeColumn, room: Log, days: Days
) -> None:
    time = times.parse(str(event["origin_server_ts"]))
    log, content = days.log(room, day_of(time)), event["content"]

    def account(user: str, *seen_as: str) -> str:
        key, local_part = f"matrix:{user}", user.lstrip("@").partition(":")[0]
        names = exports.names_of(*display_names.get(user, ()), local_part, user, *log.accounts.get(key, ()), *seen_as)
        log.accounts[key] = names
        return key

    speaker, text = account(event["sender"]), exports.text_of(content["body"])
    relation = content.get("m.relates_to") or {}
    reply_id = (relation.get("m.in_reply_to") or {}).get("event_id")
    if relation.get("rel_type") == "m.thread" and relation.get("is_falling_back", not reply_id):
        reply_id = relation["event_id"]
    reply_author = None
    if reply_id and (quote := QUOTED_REPLY.match(text)):
        text, reply_author = text[quote.end() :], account(quote[1])

    mentions: list[tuple[str, str]] = []
    for user, label in PILL.findall(exports.text_of(content.get("formatted_body")).rpartition("</mx-reply>")[2]):
        label = html.unescape(label).removeprefix("@")
        key = account(unquote(user), label)
        mentions += (label, key), (f"@{label}", key)
    for user in (content.get("m.mentions") or {}).get("user_ids", ()):
        key = account(user)
        mentions += [(name, key) for name in log.accounts[key]]

    event_id = event.get("event_id")
    origin = Origin(instant_of(time), event_id and str(event_id), reply_id and str(reply_id), reply_author, mentions)
    is_bot = content["msgtype"] == "m.notice"
    log.messages.append(Message(number, clock_of(time), speaker, text, bot=is_bot, origin=origin))


MATRIX = Reader("matrix", lambda file: "room_name" in exports.top_keys(file), read)
