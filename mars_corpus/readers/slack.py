"""Slack's workspace export, unzipped: `channel/YYYY-MM-DD.json` beside `users.json` and `channels.json`."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import PRIVATE, LogFile, Reader
from mars_corpus.readers.exports import parsed

INDEXES = {
    f"{name}.json"
    for name in (
        *("users", "org_users", "channels", "groups", "dms", "mpims", "integration_logs", "content_flags"),
        *("canvases", "file_conversations", "huddle_transcripts", "lists"),
    )
}
SPOKEN = {None, "bot_message", "thread_broadcast", "file_share"}
MARKUP = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")
MENTION = re.compile(r"\s*+<@(\w+)(?:\|[^<>]*+)?>\s*+[,:;]?+\s*+(?=.)")


def recognises(file: LogFile) -> bool:
    return file.head.lstrip().startswith("[") and (
        file.name in INDEXES or (file.name.endswith(".json") and bool(file.day))
    )


def read(file: LogFile) -> Iterator[Log]:
    if file.name in INDEXES:
        file.skipped = "index of an export"
        return
    with parsed(file, "Slack export") as records:
        # Only what channels.json lists is known to be public.
        channel = _index(file.companion("../channels.json"), "name").get(file.folder)
        if (not channel or channel.get("is_private")) and not file.include_private:
            file.skipped = PRIVATE
            file.dropped[PRIVATE] += len(records)
            return
        users = _index(file.companion("../users.json") or file.companion("../org_users.json"), "id")
        log = Log(f"#{file.folder}", file.day, [])
        authors = {record["ts"]: record.get("user") for record in records}
        for number, record in sorted(enumerate(records, 1), key=lambda pair: float(pair[1]["ts"])):
            if record.get("subtype") in SPOKEN:
                log.messages.append(_message(number, record, users, authors, log))
            else:
                file.dropped["action" if record["subtype"] == "me_message" else "system line"] += 1
    yield log


def _message(number: int, record: dict[str, Any], users: dict[str, Any], authors: dict[str, str], log: Log) -> Message:
    def name(user: str) -> str:
        found = users.get(user, {})
        profile = found.get("profile") or {}
        nick = str(found.get("name") or user)
        log.bystanders.update(map(str, filter(None, (nick, profile.get("real_name"), profile.get("display_name")))))
        return nick

    def plain(markup: re.Match[str]) -> str:
        kind, target, label = markup.groups()
        if kind == "@":
            return f"@{name(target)}"
        return f"#{label or target}" if kind == "#" else label or kind.replace("!", "@") + target

    user = record.get("user")
    speaker = name(user) if user else str(record.get("username") or record["bot_id"])
    if "bot_id" in record or users.get(user or "", {}).get("is_bot") or user == "USLACKBOT":
        log.bots.add(speaker)

    text, addressee = record.get("text") or "", record.get("parent_user_id") or authors.get(record.get("thread_ts", ""))
    if mention := MENTION.match(text):
        text, addressee = text[mention.end() :], mention[1]
    elif addressee == user:
        addressee = None
    text = MARKUP.sub(plain, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    time = datetime.fromtimestamp(float(record["ts"]), UTC)
    return Message(number, f"{time:%H:%M}", speaker, text, addressee and name(addressee))


@lru_cache(maxsize=4)
def _index(data: bytes | None, key: str) -> dict[str, Any]:
    return {record[key]: record for record in json.loads(data or "[]")}


SLACK = Reader("slack", recognises, read)
