"""The lists of a workspace's users and channels, beside a file of messages or in the folder above it."""

import unicodedata
from typing import Any

from mars_corpus.messages import Log
from mars_corpus.readers import exports
from mars_corpus.readers.indexes import read_once
from mars_corpus.readers.logfile import LogFile

PRIVATE_INDEXES = ("groups.json", "dms.json", "mpims.json")
USER_INDEXES = ("users.json", "org_users.json")
INDEXES = {
    *("channels.json", *PRIVATE_INDEXES, *USER_INDEXES, "integration_logs.json", "content_flags.json"),
    *("canvases.json", "file_conversations.json", "huddle_transcripts.json", "lists.json"),
}
API_LISTS = {"members", "channels"}  # the keys under which users.list and conversations.list answer
PRIVATE_MARKS = ("is_private", "is_im", "is_mpim", "is_group")
ZIP_ENCODING = "cp437"  # of the names in a zip that does not mark them as UTF-8, as Slack's does not
Record = dict[str, Any]


def is_api_list(file: LogFile) -> bool:
    keys = exports.top_keys(file)
    return bool(keys & API_LISTS) and "messages" not in keys


def users(file: LogFile) -> dict[str, Record]:
    """By id."""
    if file.name in USER_INDEXES:
        return _by_id(file)
    index = next(filter(None, (_index(file, name) for name in USER_INDEXES)), None)
    return _by_id(index) if index else {}


def channel(file: LogFile, name: str) -> Log:
    """Only what channels.json lists is known to be public. `name` may be the channel's id."""
    listed = _listed_channel(file, "channels.json", name)
    is_public = bool(listed) and not any(map(listed.get, PRIVATE_MARKS))
    for index in PRIVATE_INDEXES:
        listed = listed or _listed_channel(file, index, name)
    if not listed and not file.options.include_private:
        garbled = " If unzipping garbled its name, build from the zip itself, or name the code page with --encoding."
        file.notes.append(
            f"Slack's {name} matches no channel in a channels.json beside it, so it is left out as private."
            + ("" if name.isascii() else garbled)
        )
    name = listed.get("name") or name
    is_named_after_its_people = name.startswith("mpdm-")
    return Log(name if is_named_after_its_people else f"#{name}", None, [], access="public" if is_public else "private")


def is_listed(file: LogFile, name: str) -> bool:
    return any(_listed_channel(file, index, name) for index in ("channels.json", *PRIVATE_INDEXES))


def _listed_channel(file: LogFile, index_name: str, name: str) -> Record:
    index = _index(file, index_name)
    return (_by_id(index).get(name) or _by_name(index).get(name, {})) if index else {}


def _index(file: LogFile, name: str) -> LogFile | None:
    return file.beside(name) or file.beside(f"../{name}")


@read_once
def _by_id(index: LogFile) -> dict[str, Record]:
    return {record["id"]: record for record in _records(index) if "id" in record}


@read_once
def _by_name(index: LogFile) -> dict[str, Record]:
    """Also by the name as unzipping garbles it."""
    encoding = index.options.encoding
    code_page = ZIP_ENCODING if encoding.lower().startswith("utf") else encoding
    return {
        unicodedata.normalize("NFC", name): record
        for record in _records(index)
        if record.get("name")
        for name in (record["name"], record["name"].encode().decode(code_page, "replace"))
    }


def _records(index: LogFile) -> list[Record]:
    if not index.head.strip():
        return []
    with exports.refusing_invalid(index, "Slack export"):
        path = next(iter(exports.top_keys(index) & API_LISTS), "")
        return [dict(record) for record in exports.items(index, path, multiple_values=True)]
