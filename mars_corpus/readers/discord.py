"""DiscordChatExporter's JSON and CSV, whole or in numbered parts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from mars_corpus.messages import Access, Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, in_utc, instant_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.tables.columns import find_columns
from mars_corpus.readers.tables.delimited import csv_layout, read_csv

CSV_COLUMNS = (("speaker_id", "AuthorID"), ("speaker", "Author"), ("time", "Date"), ("text", "Content"))
CSV_NAME = re.compile(r"(?P<server>.*?) - (?:.* - )?(?P<channel>.*) \[(?P<id>\d+)\].*")
PART = re.compile(r" \[part \d+\]$")
# The CSV has no column for a message's kind. These are the exporter's words for what nobody typed.
CSV_EVENT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|(?:Added|Removed) .* (?:to|from) the group|Left the group"
    r"|Started a call that lasted .*|Changed the channel icon)\.|Changed the channel name: .*"
)
TAG = re.compile(r"#\d{4}$")
SPOKEN = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
RAW_MENTION = re.compile(r"<@!?(\d+)>")  # left by --markdown false
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    if {"guild", "channel"} <= exports.top_keys(file):
        return True
    layout = "author" in file.head.lower() and csv_layout(file, ())
    return bool(layout and find_columns(layout.headings, (*CSV_COLUMNS, ("attachments", "Attachments"))))


def read(file: LogFile) -> Iterator[Log]:
    return _read_json(file) if file.head.lstrip().startswith("{") else _read_csv(file)


def _read_json(file: LogFile) -> Iterator[Log]:
    days = Days()
    with exports.sound(file, "Discord export"):
        facts = exports.header(file, "channel.name")
        kind = str(facts.get("channel.type", ""))
        is_private = kind.startswith("Direct") or "Private" in kind or facts.get("guild.id") == "0"
        access: Access = "private" if is_private else "public"
        sign = "" if kind.startswith("Direct") else "#"  # a direct chat is named after its people
        channel = Log(f"{sign}{facts['channel.name']}", None, [], access=access, home=str(facts.get("channel.id")))
        for run in file.own_runs(enumerate(exports.items(file, "messages.item"), 1)):
            for number, record in run:
                with exports.DroppingIncomplete(file):
                    if reason := _why_no_message(record):
                        file.dropped[reason] += 1
                    else:
                        time = in_utc(datetime.fromisoformat(record["timestamp"]))
                        _add_message(number, time, record, days.log(channel, day_of(time)))
            yield from days.rest()


def _why_no_message(record: Record) -> str | None:
    if str(record.get("type", "Default")) not in SPOKEN:
        return "system line"
    return "forwarded" if record.get("forwardedMessage") else None


def _add_message(number: int, time: datetime, record: Record, log: Log) -> None:
    def account(user: Record) -> str:
        tag = user.get("discriminator") not in (None, "0", "0000") and f"{user['name']}#{user['discriminator']}"
        key = f"discord:{user['id']}"
        log.accounts[key] = exports.names_of(user["name"], tag, user.get("nickname"))
        return key

    speaker = account(record["author"])
    mentioned = [account(user) for user in record.get("mentions") or ()]
    mentions = [(f"@{name}", key) for key in mentioned for name in log.accounts[key]]
    text = RAW_MENTION.sub(
        lambda match: "@" + log.accounts.get(f"discord:{match[1]}", ["Unknown"])[0], exports.text_of(record["content"])
    )
    reply_id = (record.get("reference") or {}).get("messageId")
    # A reply pings its author without naming them. That finds them even if their message is not in the export.
    unnamed = [key for key in mentioned if not any(f"@{name}" in text for name in log.accounts[key])]
    reply_author = unnamed[0] if reply_id and len(unnamed) == 1 else None
    origin = Origin(instant_of(time), str(record["id"]), reply_id and str(reply_id), reply_author, mentions or None)
    log.messages.append(
        Message(number, clock_of(time), speaker, text, bot=bool(record["author"].get("isBot")), origin=origin)
    )


def _read_csv(file: LogFile) -> Iterator[Log]:
    """Only the file's name says which channel it is, and whether it is private."""
    stem = PART.sub("", file.stem)
    channel = Log(stem, None, [])
    if name := CSV_NAME.fullmatch(stem):
        channel = Log(f"#{name['channel']}", None, [], access="public", home=name["id"])
    if stem.replace("_", " ").startswith("Direct Messages"):
        channel = replace(channel, channel=channel.channel.removeprefix("#"), access="private")
    for log in read_csv(file, CSV_COLUMNS, channel, "discord"):
        spoken = [message for message in log.messages if not CSV_EVENT.fullmatch(message.text)]
        file.dropped["system line"] += len(log.messages) - len(spoken)
        accounts = {key: exports.names_of(TAG.sub("", name), name) for key, (name, *_) in log.accounts.items()}
        yield replace(log, messages=spoken, accounts=accounts)


DISCORD = Reader("discord", recognises, read, shares_files=True)
