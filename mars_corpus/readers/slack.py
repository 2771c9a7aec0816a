"""Slack's workspace export: `channel/YYYY-MM-DD.json` beside `users.json` and `channels.json`."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import Any

from mars_corpus.messages import Access, Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, instant_of
from mars_corpus.readers.folders import InputFile
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.times import EPOCH

PRIVATE_INDEXES = ("groups.json", "dms.json", "mpims.json")
USER_INDEXES = ("users.json", "org_users.json")
INDEXES = {
    *("channels.json", *PRIVATE_INDEXES, *USER_INDEXES, "integration_logs.json", "content_flags.json"),
    *("canvases.json", "file_conversations.json", "huddle_transcripts.json", "lists.json"),
}
RECORD_KEY = re.compile(r'"(?:ts|subtype|client_msg_id|user_profile)"\s*:|"type"\s*:\s*"message"')
SPOKEN = {None, "bot_message", "thread_broadcast", "file_share"}
UPLOAD_NOTICE = re.compile(r"<@[^>]+> (?:uploaded|shared|mentioned|commented on) ")
MARKUP = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")
UNZIPPED_AS = ("cp437", "cp850", "cp852", "cp866", "cp1251", "cp1252", "latin-1", "mac_roman")
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    if not file.head.lstrip().startswith("[") or not file.name.endswith(".json"):
        return False
    if file.name in INDEXES:
        return True
    return bool(file.day) and bool(RECORD_KEY.search(file.head) or file.beside("../channels.json"))


def read(file: LogFile) -> Iterator[Log]:
    with exports.sound(file, "Slack export"):
        if file.name in INDEXES:
            file.skipped = "index of an export"
            if file.name in USER_INDEXES:  # for takedowns: people have names here even if they never speak
                accounts = {f"slack:{user['id']}": _names(user) for user in _listed(file)}
                yield Log("", None, [], accounts=accounts)
            return

        channel, days = _channel(file), Days()
        users = _by_id(file.beside("../users.json") or file.beside("../org_users.json"))
        for number, record in enumerate(exports.items(file, "item"), 1):
            with exports.DroppingIncomplete(file):
                if reason := _why_no_message(record):
                    file.dropped[reason] += 1
                else:
                    time = EPOCH + timedelta(seconds=float(record["ts"]))
                    log = days.log(channel, day_of(time))
                    message = _message(number, record, users, log)
                    origin = message.origin._replace(instant=instant_of(time))
                    log.messages.append(message._replace(time=clock_of(time), origin=origin))
            yield from days.full()
    yield from days.rest()


def _channel(file: LogFile) -> Log:
    """Only what channels.json lists is known to be public."""
    folder = unicodedata.normalize("NFC", file.folder.resolve().name)
    access: Access = "private"
    listed = _by_folder(file.beside("../channels.json")).get(folder)
    if listed and not listed.get("is_private"):
        access = "public"
    for index in () if listed else PRIVATE_INDEXES:
        listed = listed or _by_folder(file.beside(f"../{index}")).get(folder)
    if not listed and not file.options.include_private:
        file.notes.append(
            f"The Slack folder {folder} matches no channel in a channels.json beside it, so it is left out as private. "
            "If its name was garbled, rename it, or build from the zip itself."
        )
    name = (listed or {}).get("name") or folder
    is_named_after_its_people = name.startswith("mpdm-")
    return Log(name if is_named_after_its_people else f"#{name}", None, [], access=access)


def _why_no_message(record: Record) -> str | None:
    kind = record.get("subtype")
    if kind == "me_message":
        return "action"
    is_notice = kind == "file_share" and UPLOAD_NOTICE.match(record.get("text") or "")
    return "system line" if kind not in SPOKEN or is_notice else None


def _message(number: int, record: Record, users: dict[str, Record], log: Log) -> Message:
    def account(user: str, known: Record | None = None) -> str:
        key = f"slack:{user}"
        names = exports.names_of(*_names(users.get(user, {})), *log.accounts.get(key, ()), *_names(known or {}))
        log.accounts[key] = [name for name in names if name != user] or [user]
        return key

    def plain(markup: re.Match[str]) -> str:
        kind, target, label = markup.groups()
        if kind == "@":
            key = account(target, {"name": label})
            mentions.append((f"@{log.accounts[key][0]}", key))
            return mentions[-1][0]
        return f"#{label or target}" if kind == "#" else label or kind.replace("!", "@") + target

    user = record.get("user")
    profile = record.get("user_profile") or {}
    known = {"name": profile.get("name") or record.get("username"), "profile": profile}
    speaker = account(user or record.get("username") or record["bot_id"], known)
    is_bot = bool(record.get("bot_id") or users.get(user or "", {}).get("is_bot") or user == "USLACKBOT")
    mentions: list[tuple[str, str]] = []
    text = MARKUP.sub(plain, exports.text_of(record.get("text")))
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    # Every message of a thread links to its first, so a mention says more about whom it is for.
    thread = record.get("thread_ts") if record.get("thread_ts") != record["ts"] else None
    parent = record.get("parent_user_id") if thread else None
    reply_author = "" if mentions else parent and account(parent)
    origin = Origin(None, str(record["ts"]), thread and str(thread), reply_author, mentions or None)
    return Message(number, "", speaker, text, bot=is_bot, origin=origin)


def _names(user: Record) -> list[str]:
    """The handle first."""
    profile = user.get("profile") or {}
    return exports.names_of(
        user.get("name"), profile.get("display_name"), profile.get("real_name"), user.get("real_name")
    )


def _listed(index: LogFile | None) -> list[Record]:
    return list(exports.items(index, "item")) if index and index.head.strip() else []


def _by_id(index: LogFile | None) -> dict[str, Record]:
    return _indexed(index.where, index.where.path.stat().st_ctime_ns)[0] if index else {}


def _by_folder(index: LogFile | None) -> dict[str, Record]:
    return _indexed(index.where, index.where.path.stat().st_ctime_ns)[1] if index else {}


@lru_cache(maxsize=8)
def _indexed(where: InputFile, _changed: int) -> tuple[dict[str, Record], dict[str, Record]]:
    """An index's records by id, and by each name that their folder may have."""
    index = LogFile(where)
    with exports.sound(index, "Slack export"):
        records = _listed(index)
        by_id = {record["id"]: record for record in records if "id" in record}
        by_name = {name: record for record in records for name in _folder_names(record.get("name") or "")}
    return by_id, by_id | by_name


def _folder_names(name: str) -> list[str]:
    """Slack's zip does not mark its names as UTF-8, so each unzip garbles them in its own way."""
    if name.isascii():
        return [name]
    garbled = [name.encode().decode(encoding, "replace") for encoding in UNZIPPED_AS]
    escaped = "".join(character if character.isascii() else f"#U{ord(character):04x}" for character in name)
    return [unicodedata.normalize("NFC", form) for form in (name, escaped, *garbled)]


SLACK = Reader("slack", recognises, read)
