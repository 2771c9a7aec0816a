"""DiscordChatExporter's JSON."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from mars_corpus.messages import Log
from mars_corpus.readers import exports
from mars_corpus.readers.days import in_utc
from mars_corpus.readers.discord.places import Place, direct_chat, private_thread, server_channel
from mars_corpus.readers.discord.posts import Post, User, logs_of
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.mending import decoded

# The exporter writes Discord's number for a kind of message or channel that it has no name for.
SPOKEN = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
CHANNEL_KINDS = {"1": "Direct", "3": "Direct", "10": "Thread", "11": "Thread", "12": "PrivateThread"}
RAW_MENTION = re.compile(r"<@!?(\d+)>")  # left by --markdown false
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    return {"guild", "channel"} <= exports.top_keys(file)


def read(file: LogFile) -> Iterator[Log]:
    with exports.refusing_invalid(file, "Discord export"):
        place = _place(exports.header(file, "channel.name"))
        for run in file.own_runs(enumerate(exports.raw_items(file, "messages"), 1)):
            posts = []
            for number, item in run:
                record = decoded(item)
                with exports.DroppingIncomplete(file):
                    if reason := _why_no_message(record):
                        file.dropped[reason] += 1
                    else:
                        posts.append(_post(number, record))
            yield from logs_of(posts, place)


def _place(facts: Record) -> Place:
    name, own_id, kind = str(facts["channel.name"]), str(facts.get("channel.id")), str(facts.get("channel.type", ""))
    kind = CHANNEL_KINDS.get(kind, kind)
    if kind.startswith("Direct") or facts.get("guild.id") == "0":
        return direct_chat(name, own_id)
    if "Thread" not in kind:
        return server_channel(name, own_id)
    parent, parent_id = facts.get("channel.category") or "threads", str(facts.get("channel.categoryId"))
    return private_thread(parent, parent_id, own_id) if "Private" in kind else server_channel(parent, parent_id, own_id)


def _why_no_message(record: Record) -> str | None:
    if str(record.get("type", "Default")) not in SPOKEN:
        return "system line"
    return "forwarded" if record.get("forwardedMessage") else None


def _post(number: int, record: Record) -> Post:
    mentioned = {str(user["id"]): _user(user) for user in record.get("mentions") or ()}
    text = exports.text_of(record["content"])
    if "<@" in text:
        text = RAW_MENTION.sub(
            lambda raw: "@" + (mentioned[raw[1]].names[0] if raw[1] in mentioned else "Unknown"), text
        )
    reply_id = (record.get("reference") or {}).get("messageId")
    # A reply pings its author without naming them. That finds them even if their message is not in the export.
    unnamed = [user for user in mentioned.values() if not any(f"@{name}" in text for name in user.names)]
    return Post(
        number,
        str(record["id"]),
        in_utc(datetime.fromisoformat(record["timestamp"])),
        _user(record["author"]),
        text,
        list(mentioned.values()),
        reply_id and str(reply_id),
        unnamed[0] if reply_id and len(unnamed) == 1 else None,
    )


def _user(user: Record) -> User:
    return _described(user["id"], user["name"], user.get("discriminator"), user.get("nickname"), user.get("isBot"))


@lru_cache(maxsize=2**14)
def _described(own_id: Any, name: Any, discriminator: Any, nickname: Any, is_bot: Any) -> User:
    tagged = discriminator not in (None, "0", "0000") and f"{name}#{discriminator}"
    names = exports.names_of(name, tagged, nickname) or [str(own_id)]
    if is_bot:  # a webhook has one id for all the names that it posts under
        return User(f"discord:{own_id}/{name}", names, bot_id=str(own_id))
    return User(f"discord:{own_id}", names)
