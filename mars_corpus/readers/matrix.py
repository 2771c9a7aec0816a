"""Element's JSON export of a Matrix room."""

import html
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, instant_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.mending import decoded
from mars_corpus.readers.times import TimeColumn

PILL = re.compile(r"""<a href=["']https://matrix\.to/#/((?:@|%40)[^"'?]+)[^>]*+>([^<]*+)</a>""")
QUOTED_REPLY = re.compile(r"\A> (?:\* )?<(@[^>\s]+)>[^\n]*+\n(?:>[^\n]*+\n)*+\n?")
OF_THE_ROOM = re.compile(rb"m\.room\.(?:join_rules|encryption|member)")  # every kind that `_Room.note` reads
NOT_SPOKEN = {"m.emote": "action", "m.bad.encrypted": "could not be decrypted"}
MEDIA = {"m.image", "m.video", "m.audio", "m.file"}
REMEMBERED_SENDERS = 50_000
Event = dict[str, Any]


@dataclass
class _Room:
    name: str
    id: str | None = None
    join_rule: str | None = None  # the latest
    rule_changed_at: int = 0  # the number of the event that set it, if another rule held before
    is_confidential: bool = False  # a direct chat, or encrypted
    display_names: dict[str, list[str]] = field(default_factory=dict)

    def note(self, number: int, event: Event) -> None:
        kind, content = event.get("type"), event["content"]
        earlier = (event.get("unsigned") or {}).get("prev_content") or event.get("prev_content") or {}
        self.id = event.get("room_id", self.id)
        if kind == "m.room.join_rules":
            if (self.join_rule or earlier.get("join_rule")) not in (None, content.get("join_rule")):
                self.rule_changed_at = number
            self.join_rule = content.get("join_rule")
        elif kind == "m.room.encryption":
            self.is_confidential = True
        elif kind == "m.room.member":
            self.is_confidential |= bool(content.get("is_direct") or earlier.get("is_direct"))
            user = event.get("state_key") or event.get("sender", "")
            self.display_names[user] = exports.names_of(*self.display_names.get(user, ()), content.get("displayname"))

    def channel(self, before_rule_changed: bool) -> Log:
        """What was said before the room was opened to all stays private."""
        if self.is_confidential or self.join_rule != "public":
            return Log(self.name, None, [], access="private", home=self.id)
        if before_rule_changed:
            return Log(f"{self.name} (before it was public)", None, [], access="private", home=self.id)
        return Log(self.name, None, [], access="public", home=self.id)


def read(file: LogFile) -> Iterator[Log]:
    with exports.refusing_invalid(file, "Matrix export"):
        room, days, times = _room(file), Days(), TimeColumn(lambda: ())
        channels = {is_earlier: room.channel(is_earlier) for is_earlier in (False, True)}
        senders: OrderedDict[str, str] = OrderedDict()  # by event id, since a reply may be to a picture or a sticker
        for run in file.own_runs(enumerate(_events(file, senders), 1)):
            for number, event in run:
                with exports.DroppingIncomplete(file):
                    if reason := _why_no_message(event):
                        file.dropped[reason] += 1
                    else:
                        time = times.parse(str(event["origin_server_ts"]))
                        log = days.log(channels[number < room.rule_changed_at], day_of(time))
                        log.messages.append(_message(number, time, event, senders, room, log))
            yield from days.rest()


def _events(file: LogFile, senders: OrderedDict[str, str]) -> Iterator[Event]:
    """It keeps the latest `senders`, also those of another share's events."""
    for event in exports.items(file, "messages"):
        with suppress(*exports.MALFORMED):
            senders[event.get("event_id", "")] = event.get("sender", "")
            if len(senders) > REMEMBERED_SENDERS:
                senders.popitem(last=False)
        yield event


def _room(file: LogFile) -> _Room:
    """A first pass, since the events that describe the room can stand anywhere."""
    room = _Room(str(exports.header(file, "room_name")["room_name"]))
    for number, item in enumerate(exports.raw_items(file, "messages"), 1):
        is_of_the_room = OF_THE_ROOM.search(item) or (not room.id and b"room_id" in item)
        event = decoded(item) if is_of_the_room else None
        if isinstance(event, dict) and isinstance(event.get("content"), dict):
            room.note(number, event)
    if room.join_rule is None and not file.options.include_private:
        file.notes.append(
            f"{file.where.name} does not say who may join its room, so it is left out as private. "
            "An export from the room's beginning says so."
        )
    return room


def _why_no_message(event: Event) -> str | None:
    content = event["content"]
    if event["type"] != "m.room.message":
        return "could not be decrypted" if event["type"] == "m.room.encrypted" else "system line"
    if (content.get("m.relates_to") or {}).get("rel_type") == "m.replace":
        return "edit"
    kind = content.get("msgtype")
    has_caption = kind in MEDIA and content.get("filename") not in (None, content.get("body"))
    if kind in ("m.text", "m.notice") or has_caption:
        return None
    return NOT_SPOKEN.get(kind, "no text")


def _message(number: int, time: datetime, event: Event, senders: Mapping[str, str], room: _Room, log: Log) -> Message:
    def account(user: str, *seen_as: str) -> str:
        key = f"matrix:{user}"
        if seen_as or key not in log.accounts:
            local_part = user.lstrip("@").partition(":")[0]
            known = (*room.display_names.get(user, ()), local_part, user, *log.accounts.get(key, ()))
            log.accounts[key] = exports.names_of(*known, *seen_as)
        return key

    content = event["content"]
    speaker, text = account(event["sender"]), exports.text_of(content["body"])
    relation = content.get("m.relates_to") or {}
    reply_id = (relation.get("m.in_reply_to") or {}).get("event_id")
    replied_to = senders.get(reply_id) if reply_id else None
    if reply_id and (quote := QUOTED_REPLY.match(text)):
        text, replied_to = text[quote.end() :], quote[1]

    mentions: list[tuple[str, str]] = []
    for user, label in PILL.findall(exports.text_of(content.get("formatted_body")).rpartition("</mx-reply>")[2]):
        label = html.unescape(label).removeprefix("@")
        key = account(unquote(user), label)
        mentions += (label, key), (f"@{label}", key)
    pinged = {account(user): user for user in (content.get("m.mentions") or {}).get("user_ids", ())}
    with_pill = {key for _, key in mentions}
    mentions += [(name, key) for key in pinged for name in log.accounts[key]]

    if relation.get("rel_type") == "m.thread" and relation.get("is_falling_back", not reply_id):
        # This is no reply: the link only leads to the thread's latest message. The first answer is to the opener.
        is_first_answer = reply_id == relation["event_id"] and not with_pill
        reply_id, replied_to = relation["event_id"], replied_to if is_first_answer else ""
    elif reply_id and not replied_to:
        # A reply pings its author without naming them. That finds them even if their message is not in the export.
        without_pill = [user for key, user in pinged.items() if key not in with_pill]
        replied_to = without_pill[0] if len(without_pill) == 1 else None

    event_id, reply_author = event.get("event_id"), replied_to and account(replied_to)
    origin = Origin(instant_of(time), event_id and str(event_id), reply_id and str(reply_id), reply_author, mentions)
    return Message(number, clock_of(time), speaker, text, bot=content["msgtype"] == "m.notice", origin=origin)


MATRIX = Reader("matrix", lambda file: "room_name" in exports.top_keys(file), read, shares_files=True)
