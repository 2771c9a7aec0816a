"""zulip-archive's JSON: `stream_index.json`, a folder for each stream, and a file for each of its topics."""

import re
from collections.abc import Iterator
from typing import Any

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports, markup
from mars_corpus.readers.days import Days, clock_of, day_of, time_of
from mars_corpus.readers.indexes import read_once
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.markup import Element, classes, find_all, label
from mars_corpus.readers.outlines import outline

INDEX = "stream_index.json"
STREAM_FOLDER = re.compile(r"(?P<id>\d+)-(?P<name>.*)")
LINK_TO_MESSAGE = re.compile(r"#narrow/.*/near/(\d+)")
SYSTEM_SENDER = "Notification Bot"
TAGS = dict.fromkeys(("katex-html", "message_embed", "message_inline_image"), markup.HIDDEN)  # a second showing
Record = dict[str, Any]


def recognises(file: LogFile) -> bool:
    if file.name == INDEX:
        return "streams" in exports.top_keys(file)
    if not file.head.lstrip().startswith("[") or not STREAM_FOLDER.fullmatch(file.real_folder.name):
        return False
    return '"sender_full_name"' in file.head or bool(file.beside(f"../{INDEX}"))


def read(file: LogFile) -> Iterator[Log]:
    if file.name == INDEX:
        file.skipped = "index of an export"
        return
    stream, days = _stream(file), Days()
    with exports.refusing_invalid(file, "Zulip archive"):
        for number, record in enumerate(exports.items(file, ""), 1):
            with exports.DroppingIncomplete(file):
                if record["sender_full_name"] == SYSTEM_SENDER:
                    file.dropped["system line"] += 1
                else:
                    log = days.log(stream, day_of(time_of(record["timestamp"])))
                    log.messages.append(_message(number, record, file.stem, log))
            yield from days.full()
    yield from days.rest()


def _stream(file: LogFile) -> Log:
    """The archiver takes only streams that a whole organisation may read. It does not say whether everyone else may."""
    folder = file.real_folder
    named, index = STREAM_FOLDER.fullmatch(folder.name), file.beside(f"../{INDEX}")
    if named and index and (name := _stream_names(index).get(named["id"])):
        return Log(f"#{name}", None, [], home=str(folder))
    if not file.options.include_private:
        file.notes.append(f"No {INDEX} lists the Zulip stream {folder.name}, so it is left out as private.")
    return Log(f"#{named['name'] if named else folder.name}", None, [], access="private", home=str(folder))


@read_once
def _stream_names(index: LogFile) -> dict[str, str]:
    """By id."""
    with exports.refusing_invalid(index, "Zulip archive"):
        return {
            str(value): path.removeprefix("streams.").removesuffix(".id")
            for path, event, value in outline(index)
            if event == "number" and path.endswith(".id")
        }


def _message(number: int, record: Record, topic: str, log: Log) -> Message:
    def account(name: str) -> str:
        log.accounts[f"zulip:{name}"] = [name]
        return f"zulip:{name}"

    content = markup.parse(exports.text_of(record["content"]))
    reply_id, quoted_name = _cut_quotation(content)
    # A silent mention has no @, and is about someone. `@all` and `@topic` have no user's id.
    pings = [label(span) for span in find_all(content, "user-mention") if span.get("data-user-id", "0").isdecimal()]
    mentions = [(typed, account(typed[1:])) for typed in pings if typed.startswith("@")]
    reply_author = quoted_name and account(quoted_name)
    origin = Origin(float(record["id"]), str(record["id"]), reply_id, reply_author, mentions or None, thread=topic)
    speaker, clock = account(exports.text_of(record["sender_full_name"])), clock_of(time_of(record["timestamp"]))
    return Message(number, clock, speaker, markup.typed_text(content, TAGS), origin=origin)


def _cut_quotation(content: Element) -> tuple[str | None, str | None]:
    """A reply starts with "NAME said:", whose link leads to the message, and a quotation. Gives that id and name."""
    body = content.find("body")
    if len(body) < 2 or body[1].tag != "blockquote" or len(body[0]) != 2:
        return None, None
    name, link = body[0]
    target = LINK_TO_MESSAGE.search(link.get("href", ""))
    if not target or "user-mention" not in classes(name) or (body[0].text or "").strip():
        return None, None
    del body[:2]
    return target[1], label(name).removeprefix("@")


ZULIP = Reader("zulip", recognises, read)
