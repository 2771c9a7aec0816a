"""Telegram Desktop's `result.json`."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import Any

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports, markup
from mars_corpus.readers.days import Days, clock_of, day_of, in_utc, time_of
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.mending import decoded
from mars_corpus.readers.outlines import ITEMS, outline
from mars_corpus.readers.telegram.topics import SAMPLE, Link, Topics

ACCOUNT_KEYS = {"about", "personal_information", "chats", "left_chats"}
CHAT_LISTS = ("chats.list.item", "left_chats.list.item")
MASKS = {"phone": "<phone>", "email": "<email>", "bank_card": "<secret>"}  # by what Telegram marks a text as
CODE_MARKS = {"code": "`", "pre": "```"}
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    keys = exports.top_keys(file)
    return {"type", "messages"} <= keys or bool(keys & ACCOUNT_KEYS and "messages" not in keys)


def read(file: LogFile) -> Iterator[Log]:
    days = Days()
    with exports.refusing_invalid(file, "Telegram export"):
        for run in file.own_runs(_records(file)):
            for item, chat, topics in run:
                record = decoded(item)
                with exports.DroppingIncomplete(file):
                    if (link := _link(record)) is None:
                        file.dropped[exports.INCOMPLETE] += 1
                    elif reason := _why_no_message(record):
                        file.dropped[reason] += 1
                    else:
                        time = _time(record)
                        log = days.log(topics.channel(chat, link.id), day_of(time))
                        _add_message(record, time, topics.true_reply(link), log)
            yield from days.rest()


def _records(file: LogFile) -> Iterator[tuple[bytes, Log, Topics]]:
    """A message's topic follows from earlier records, which may be another share's."""
    for facts, items in _chats(file):
        name, is_public = str(facts.get("name") or facts.get("id") or "chat"), facts["type"].startswith("public_")
        chat = Log(name, None, [], access="public" if is_public else "private", home=str(facts.get("id")))
        sample = list(islice(items, SAMPLE))
        topics = Topics([link for link in map(_link, map(decoded, sample)) if link])
        for item in chain(sample, items):
            if (topics.has_any or b"topic_created" in item) and (link := _link(decoded(item))):
                topics.add(link)
            yield item, chat, topics


def _link(record: Record) -> Link | None:
    try:
        reply_id = None if "reply_to_peer_id" in record else record.get("reply_to_message_id")
        title = str(record["title"]) if record.get("action") == "topic_created" else None
        return Link(int(record["id"]), None if reply_id is None else int(reply_id), title)
    except exports.MALFORMED:
        return None


def _why_no_message(record: Record) -> str | None:
    if record["type"] != "message":
        return "system line"
    return "forwarded" if "forwarded_from" in record else None


def _time(record: Record) -> datetime:
    """`date` is the clock of the exporting computer. Old exports have nothing else."""
    if "date_unixtime" in record:
        return time_of(int(record["date_unixtime"]))
    return in_utc(datetime.fromisoformat(record["date"]))


def _add_message(record: Record, time: datetime, reply_id: str | None, log: Log) -> None:
    speaker = _account(record.get("from_id") or record["from"])
    text, mentions = record["text"], []
    if isinstance(text, list):
        parts = [{"text": part} if isinstance(part, str) else part for part in text]
        text = "".join(map(_typed, parts))
        mentions = [(part["text"], _account(part["user_id"])) for part in parts if part.get("type") == "mention_name"]
        log.bystanders.update(part["text"].lstrip("@") for part in parts if part.get("type") == "mention")
    # Ids grow with time, and local times can run backwards when the clocks change.
    number = int(record["id"])
    origin = Origin(float(number), str(number), reply_id, None, mentions or None)
    log.messages.append(Message(number, clock_of(time), speaker, exports.text_of(text), origin=origin))
    log.accounts[speaker] = [str(record.get("from") or "Deleted Account")]
    for name, account in mentions:
        log.accounts.setdefault(account, [name])


def _typed(part: Record) -> str:
    """Code gets back its backticks and a quotation its `>`, so that a name in either is not taken for a mention."""
    kind = part.get("type", "")
    if kind == "blockquote":
        return markup.quoted(part["text"])
    marks = CODE_MARKS.get(kind, "")
    return MASKS.get(kind) or marks + part["text"] + marks


def _account(sender: Any) -> str:
    return "telegram:" + str(sender).removeprefix("user")


def _chats(file: LogFile) -> Iterator[tuple[Record, Iterator[bytes]]]:
    """What the export says of each chat, and its records, which must be read before the next chat."""
    if "messages" in exports.top_keys(file):
        yield exports.header(file, "type"), exports.raw_items(file, "messages")
        return

    facts: Record = {}
    for path, event, value in outline(file, level=2):
        place, _, key = path.rpartition(".")
        if path in CHAT_LISTS and event == "start_map":
            facts = {}
        elif place in CHAT_LISTS and key == "messages" and event == ITEMS:
            yield facts, value
        elif place in CHAT_LISTS:
            facts[key] = value
