"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import PRIVATE, LogFile, Reader
from mars_corpus.readers.exports import parsed

SIGN = re.compile(r'"messages"\s*:\s*\[')


def read(file: LogFile) -> Iterator[Log]:
    with parsed(file, "Telegram export") as export:
        lists = (export.get(key, {}).get("list", []) for key in ("chats", "left_chats"))
        for chat in [export] if "messages" in export else [chat for chats in lists for chat in chats]:
            if chat["type"].startswith("public_") or file.include_private:
                yield from _days(chat, file.dropped)
            else:
                file.skipped = PRIVATE
                file.dropped[PRIVATE] += len(chat["messages"])


def _days(chat: dict[str, Any], dropped: Counter[str]) -> Iterator[Log]:
    records = [record for record in chat["messages"] if record["type"] == "message"]
    dropped["system line"] += len(chat["messages"]) - len(records)
    names = _names(records)
    authors = {record["id"]: names[_sender(record)] for record in records}
    logs: dict[str, Log] = {}
    for record in records:
        parts = record["text"] if isinstance(record["text"], list) else [record["text"]]
        parts = [{"text": part} if isinstance(part, str) else part for part in parts if part]
        text = "".join(part["text"] for part in parts)
        addressee = None if "reply_to_peer_id" in record else authors.get(record.get("reply_to_message_id"))
        if parts and parts[0].get("type") == "mention_name" and (rest := text[len(parts[0]["text"]) :].lstrip(" ,:;")):
            text, addressee = rest, names.get(str(parts[0]["user_id"]), parts[0]["text"])

        time = datetime.fromisoformat(record["date"])
        log = logs.setdefault(day := str(time.date()), Log(str(chat.get("name") or chat["id"]), day, []))
        log.bystanders.update(part["text"].lstrip("@") for part in parts if part.get("type", "").startswith("mention"))
        log.messages.append(Message(int(record["id"]), f"{time:%H:%M}", names[_sender(record)], text, addressee))
    yield from logs.values()


def _sender(record: dict[str, Any]) -> str:
    return str(record.get("from_id") or record["from"]).removeprefix("user")


def _names(records: list[dict[str, Any]]) -> dict[str, str]:
    """Display names need not be unique, and a deleted account has none."""
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for record in records:
        if (sender := _sender(record)) not in names:
            name = str(record.get("from") or "Deleted Account")
            taken[name.lower()] += 1
            names[sender] = name if taken[name.lower()] == 1 else f"{name}_{taken[name.lower()]}"
    return names


TELEGRAM = Reader("telegram", lambda file: file.head.lstrip().startswith("{") and bool(SIGN.search(file.text)), read)
