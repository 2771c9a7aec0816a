"""Slack's workspace export, `channel/YYYY-MM-DD.json`, and saved answers of its API."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from mars_corpus.messages import Log
from mars_corpus.readers import exports
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.mending import decoded
from mars_corpus.readers.outlines import top_values
from mars_corpus.readers.slack import workspace
from mars_corpus.readers.slack.records import logs_of, names_of

RECORD_KEY = re.compile(r'"(?:ts|subtype|client_msg_id|user_profile)"\s*:|"type"\s*:\s*"message"')
MESSAGE_TYPE = re.compile(r'"type"\s*:\s*"message"')
TIMESTAMP = re.compile(r'"(?:thread_)?ts"\s*:\s*"\d{9,10}\.\d{6}"')
CHANNEL_KEY = re.compile(r'"channel(?:_name)?"\s*:')  # a table of many channels has it, and an answer does not
PAGE = re.compile(r'"messages"\s*:\s*\[')
# What a script may call an answer, as in `conversations.history`, `help_replies_1706724000.000100` or `thread-2`.
API_WORDS = re.compile(r"(?:(?:^|[-_. ])(?:conversations[._])?(?:history|replies)|^thread|^messages)[-_.\d]*$")


def recognises(file: LogFile) -> bool:
    if not file.head.lstrip().startswith(("[", "{")):
        return False
    return _is_index(file) or _is_day(file) or _is_api_answer(file)


def _is_index(file: LogFile) -> bool:
    return file.name in workspace.INDEXES and (_is_array(file) or workspace.is_api_list(file))


def _is_day(file: LogFile) -> bool:
    if not (_is_array(file) and file.name.endswith(".json") and file.day):
        return False
    return bool(RECORD_KEY.search(file.head) or file.beside("../channels.json"))


def _is_api_answer(file: LogFile) -> bool:
    if {"ok", "messages"} <= exports.top_keys(file):
        return bool(RECORD_KEY.search(file.head) or re.search(r'"messages"\s*:\s*\[\s*\]', file.head))
    is_table = bool(file.options.columns or CHANNEL_KEY.search(file.head)) and not PAGE.search(file.head)
    return not is_table and bool(TIMESTAMP.search(file.head) and MESSAGE_TYPE.search(file.head))


def _is_array(file: LogFile) -> bool:
    return file.head.lstrip().startswith("[")


def read(file: LogFile) -> Iterator[Log]:
    with exports.refusing_invalid(file, "Slack export"):
        if _is_index(file):
            file.skipped = "index of an export"
            if file.name in workspace.USER_INDEXES:  # for takedowns: people have names here even if they never speak
                users = workspace.users(file)
                yield Log("", None, [], accounts={f"slack:{key}": names_of(user) for key, user in users.items()})
        else:
            channel = workspace.channel(file, unicodedata.normalize("NFC", _channel_name(file)))
            yield from logs_of(file, _records(file), channel, workspace.users(file))


def _channel_name(file: LogFile) -> str:
    """The folder's name, unless the file's name says more than its date, its page and what was asked for."""
    folder = file.real_folder.name
    if _is_day(file) and re.fullmatch(r"[\d\W_]*", file.stem):
        return folder
    if workspace.is_listed(file, file.channel):
        return file.channel
    return API_WORDS.sub("", file.channel) or folder


def _records(file: LogFile) -> Iterator[Any]:
    """A file holds answers or their messages, either in an array or one after another."""
    if PAGE.search(file.head):
        path, level = ("item.messages", 2) if _is_array(file) else ("messages", 1)
        return exports.items(file, path, level, multiple_values=True)
    return exports.items(file, "", multiple_values=True) if _is_array(file) else map(decoded, top_values(file))


SLACK = Reader("slack", recognises, read)
