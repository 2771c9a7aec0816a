"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import ijson

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, in_utc
from mars_corpus.readers.logfile import LogFile, Reader

ACCOUNT_KEYS = {"about", "personal_information", "chats", "left_chats"}
CHAT_LISTS = ("chats.list.item", "left_chats.list.item")
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    keys = exports.top_keys(file)
    return {"type", "messages"} <= keys or bool(keys & ACCOUNT_KEYS and "messages" not in keys)


def read(file: LogFile) -> Iterator[Log]:
    days = Days()
    with exports.sound(file, "Telegram export"):
        for run in file.own_runs(_with_topics(_records(file))):
            for chat, record in run:
                with exports.DroppingIncomplete(file):
                    chat.add(record, days, file)
            yield from days.rest()


def _with_topics(records: Iterator[tuple["_Chat", Record]]) -> Iterator[tuple["_Chat", Record]]:
    """A message's topic follows from earlier records, which may be another share's."""
    for chat, record in records:
        with suppress(*exports.MALFORMED):
            chat.note_topic(record)
        yield chat, record


@dataclass
class _Chat:
    general: Log
    topics: dict[int, Log] = field(default_factory=dict)  # by the id of the message that opened one
    topic_of: dict[int, Log] = field(default_factory=dict)  # by the id of any message in one

    @classmethod
    def of(cls, facts: Record) -> "_Chat":
        name = str(facts.get("name") or facts.get("id") or "chat")
        is_public = facts["type"].startswith("public_")
        return cls(Log(name, None, [], access="public" if is_public else "private", home=f"{facts.get('id')}"))

    def note_topic(self, record: Record) -> None:
        number = int(record["id"])
        if record.get("action") == "topic_created":
            topic = replace(self.general, channel=f"{self.general.channel} - {record['title']}")
            self.topics[number] = self.topic_of[number] = replace(topic, home=f"{topic.home}/{number}")
        if (replied := _replied_to(record)) in self.topic_of:
            self.topic_of[number] = self.topic_of[replied]

    def add(self, record: Record, days: Days, file: LogFile) -> None:
        number, replied = int(record["id"]), _replied_to(record)
        if record["type"] != "message":
            file.dropped["system line"] += 1
        elif "forwarded_from" in record:
            file.dropped["forwarded"] += 1
        else:
            time = in_utc(datetime.fromisoformat(record["date"]))
            reply_to = None if replied is None or replied in self.topics else int(replied)
            _add_message(record, time, reply_to, days.log(self.topic_of.get(number, self.general), day_of(time)))


def _replied_to(record: Record) -> Any:
    return None if "reply_to_peer_id" in record else record.get("reply_to_message_id")


def _add_message(record: Record, time: datetime, reply_to: int | None, log: Log) -> None:
    speaker = _account(record.get("from_id") or record["from"])
    text, mentions = record["text"], []
    if isinstance(text, list):
        parts = [{"text": part} if isinstance(part, str) else part for part in text]
        text = "".join(map(_plain, parts))
        mentions = [(part["text"], _account(part["user_id"])) for part in parts if part.get("type") == "mention_name"]
        log.bystanders.update(part["text"].lstrip("@") for part in parts if part.get("type") == "mention")
    # Ids grow with time, and the local times of an export can run backwards when the clocks change.
    origin = Origin(
        float(record["id"]), str(record["id"]), None if reply_to is None else str(reply_to), None, mentions or None
    )
    log.messages.append(
        Message(int(record["id"]), clock_of(time), speaker, exports.text_of(text), reply_to=reply_to, origin=origin)
    )
    log.accounts[speaker] = [str(record.get("from") or "Deleted Account")]
    for name, account in mentions:
        log.accounts.setdefault(account, [name])


def _plain(part: Record) -> str:
    """Code gets back the backticks that were typed, so that a name in it is not taken for a mention."""
    marks = {"code": "`", "pre": "```"}.get(part.get("type", ""), "")
    return marks + part["text"] + marks


def _account(sender: Any) -> str:
    return "telegram:" + str(sender).removeprefix("user")


def _records(file: LogFile) -> Iterator[tuple[_Chat, Record]]:
    if "messages" in exports.top_keys(file):
        chat = _Chat.of(exports.header(file, "type"))
        for record in exports.items(file, "messages.item"):
            yield chat, record
        return

    facts: Record = {}
    events = exports.events(file)
    for path, event, value in events:
        place, _, key = path.rpartition(".")
        if path in CHAT_LISTS and event == "start_map":
            facts = {}
        elif place in CHAT_LISTS and key == "messages" and event == "start_array":
            chat = _Chat.of(facts)
            for record in _array(events, path):
                yield chat, record
        elif place in CHAT_LISTS:
            facts[key] = value


def _array(events: Iterator[tuple[str, str, Any]], path: str) -> Iterator[Any]:
    """The items of the array that has just begun."""
    builder, item_path = ijson.ObjectBuilder(), f"{path}.item"
    for place, event, value in events:
        if place == path:
            return
        builder.event(event, value)
        if place == item_path and event not in ("start_map", "map_key", "start_array"):
            yield builder.value
            builder = ijson.ObjectBuilder()


TELEGRAM = Reader("telegram", recognises, read, shares_files=True)
