"""From Slack's records of messages to logs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports, markup
from mars_corpus.readers.days import Days, clock_of, day_of, time_of
from mars_corpus.readers.logfile import LogFile

SPOKEN = {None, "bot_message", "thread_broadcast", "file_share"}
UPLOAD_NOTICE = re.compile(r"<@[^>]+> (?:uploaded|shared|mentioned|commented on) ")
MARKUP = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")
Record = dict[str, Any]


def logs_of(file: LogFile, records: Iterable[Record], channel: Log, users: Mapping[str, Record]) -> Iterator[Log]:
    days, threads = Days(), _Threads()
    for number, record in enumerate(records, 1):
        with exports.DroppingIncomplete(file):
            record = _with_file_comment(record)
            answers_opener = threads.is_first_answer(record)
            if reason := _why_no_message(record):
                file.dropped[reason] += 1
            else:
                time = time_of(float(record["ts"]))
                log = days.log(channel, day_of(time))
                log.messages.append(_message(number, time, record, answers_opener, users, log))
        yield from days.full()
    yield from days.rest()


def names_of(user: Record) -> list[str]:
    return exports.names_of(*_name_fields(user))


def _name_fields(user: Record) -> tuple[Any, ...]:
    """First the name that others see. The handle comes last, since Slack makes it from an e-mail address."""
    profile = user.get("profile") or {}
    return profile.get("display_name"), profile.get("real_name"), user.get("real_name"), user.get("name")


class _Threads:
    """Slack records a message's thread, and not whom it answers. That is sure only for the first answer."""

    def __init__(self) -> None:
        self._unanswered: dict[str, str | None] = {}  # the openers, by their thread's `ts`

    def is_first_answer(self, record: Record) -> bool:
        thread = record.get("thread_ts")
        if thread == record["ts"]:
            self._unanswered[thread] = record.get("user")
        elif thread in self._unanswered and self._unanswered[thread] != record.get("user"):
            del self._unanswered[thread]
            return True
        return False


def _with_file_comment(record: Record) -> Record:
    """Until 2018, what someone typed along with a file or under it stood in a notice. It becomes their message."""
    kind, text = record.get("subtype"), record.get("text") or ""
    if kind == "file_comment" and record.get("comment"):
        return {**record, "subtype": None, "user": record["comment"]["user"], "text": record["comment"]["comment"]}
    if kind == "file_share" and UPLOAD_NOTICE.match(text):
        comment = text.partition("> and commented: ")[2]
        if not comment and record.get("upload", True):  # a file that is shared again has the uploader's comment
            comment = ((record.get("file") or {}).get("initial_comment") or {}).get("comment")
        return {**record, "text": comment} if comment else {**record, "subtype": "upload_notice"}
    return record


def _why_no_message(record: Record) -> str | None:
    kind = record.get("subtype")
    if kind == "me_message":
        return "action"
    return None if kind in SPOKEN else "system line"


def _message(
    number: int, time: datetime, record: Record, answers_opener: bool, users: Mapping[str, Record], log: Log
) -> Message:
    def account(user: str, profile: Record | None = None, other_name: str | None = None) -> str:
        key = f"slack:{user}"
        if profile or other_name or key not in log.accounts:
            listed, attached = _name_fields(users.get(user, {})), _name_fields({**(profile or {}), "profile": profile})
            names = exports.names_of(*listed, *attached, *log.accounts.get(key, ()), other_name)
            log.accounts[key] = [name for name in names if name != user] or [user]
        return key

    def typed(match: re.Match[str]) -> str:
        kind, target, label = match.groups()
        if kind == "@":
            key = account(target, other_name=label)
            mentions.append((f"@{log.accounts[key][0]}", key))
            return mentions[-1][0]
        if kind == "#":
            return f"#{label or target}"
        return markup.masked_link(target, label or kind.replace("!", "@") + target)

    user, posted_as = record.get("user"), record.get("username")
    is_bot = bool(record.get("bot_id") or users.get(user or "", {}).get("is_bot") or user == "USLACKBOT")
    if record.get("subtype") == "bot_message" and posted_as:  # a bridge posts under the name of each person it relays
        user = posted_as
    bot_name = posted_as or (record.get("bot_profile") or {}).get("name")
    speaker = account(user or posted_as or record["bot_id"], record.get("user_profile"), bot_name)
    mentions: list[tuple[str, str]] = []
    text = MARKUP.sub(typed, exports.text_of(record.get("text")))
    if "&" in text:
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    thread = record.get("thread_ts") if record.get("thread_ts") != record["ts"] else None
    reply_author = None if answers_opener and not mentions else ""
    origin = Origin(float(record["ts"]), str(record["ts"]), thread and str(thread), reply_author, mentions or None)
    return Message(number, clock_of(time), speaker, text, bot=is_bot, origin=origin)
