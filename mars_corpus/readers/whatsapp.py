"""WhatsApp's exported chat: `1/29/18, 9:05 PM - Ann: text` on Android, and `[29.01.18, 21:05:03] Ann: text` on iOS."""

import re
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers.days import Days, clock_of, day_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.times import TimeColumn, split_time
from mars_corpus.readers.whatsapp_notices import NOT_TYPED, what_was_typed

DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?"
CLOCK = r"\d\d?(?:[:.]|\sh\s)\d\d(?:[:.]\d\d)?"
WORDS = r"[^\d\[\]<>:*|-]{0,30}?"  # such as `klo`, or a part of the day
STAMP = rf"{DATE}[,،]?\s{WORDS}{CLOCK}(?:{WORDS}|\s[\w\s’]{{1,15}}-\w{{1,15}})|{WORDS}{CLOCK}{WORDS}\s{DATE}"
LINE = re.compile(rf"(?:\[({STAMP})\]\s|({STAMP})\s[-–]\s)(?!<|\*|-!-)(?:([^:\"“”«]{{1,80}}):(?:\s(.*)|$))?")
MARKS = re.compile("[\ufeff\u200f\u061c\u202a\u202b\u202c\u2068\u2069]")
CHAT_NAME = re.compile(r"^(?:WhatsApp[ -]Chat (?:with|mit|met|-)|.* WhatsApp (?:con|com|avec)) |\.zip$", re.IGNORECASE)


class _Entry(Struct):
    line: int
    stamp: str
    speaker: str | None
    lines: list[str]
    is_ios: bool
    has_attachment: bool  # iOS marks the line of one


def recognises(file: LogFile) -> bool:
    lines = [_unmarked(line).lstrip(NOT_TYPED) for line in file.head.lstrip().split("\n", 5)[:5]]
    has_irc_nicks = re.search(r"\d\]? <[^\s<>]+> ", file.head)
    return any(map(LINE.match, lines)) and not has_irc_nicks


def read(file: LogFile) -> Iterator[Log]:
    name = CHAT_NAME.sub("", file.folder.name if file.stem == "_chat" else file.stem)
    chat, days = Log(name, None, [], access="private"), Days()
    times = TimeColumn(lambda: (entry.stamp for entry in _entries(file)), file.options.date_order)
    for run in file.own_runs(_entries(file)):
        for entry in run:
            text = what_was_typed("\n".join(entry.lines), entry.is_ios, entry.has_attachment)
            if not entry.speaker:
                file.dropped["system line"] += 1
            elif not text:
                file.dropped["no text"] += 1
            elif not file.options.include_private:  # so an unclear date in a chat that stays out cannot stop the build
                days.log(chat, None).messages.append(Message(entry.line, "00:00", entry.speaker, text))
            else:
                time = _time(file, times, entry)
                log = days.log(chat, day_of(time))
                log.messages.append(Message(entry.line, clock_of(time), _account(entry.speaker, log), text))
        yield from days.rest()


def _time(file: LogFile, times: TimeColumn, entry: _Entry) -> datetime:
    try:
        return times.parse(entry.stamp)
    except ValueError as error:
        raise MarsError(f"{file.path}, line {entry.line}: {entry.stamp!r} {error}.") from None


def _account(speaker: str, log: Log) -> str:
    """Someone who is not in the address book goes by their number, and is mentioned by its digits."""
    name = speaker.removeprefix("~").strip()
    digits = re.sub(r"\D", "", name) if name.startswith("+") else ""
    log.accounts[f"whatsapp:{name}"] = [name, digits] if digits else [name, f"~{name}"]
    return f"whatsapp:{name}"


def _entries(file: LogFile) -> Iterator[_Entry]:
    """A line without a time goes on with the message before it. So does one whose time is not written as the app's."""
    entry, may_have_words = None, False
    for number, line in enumerate(file.stream_lines(), 1):
        line = _unmarked(line)
        match = LINE.match(line.lstrip(NOT_TYPED))
        stamp = (match[1] or match[2]) if match else ""
        if match and not entry:
            may_have_words = _has_words(stamp)
        if match and (may_have_words or not _has_words(stamp)):
            if entry:
                yield entry
            entry = _Entry(number, stamp, match[3], [match[4] or ""], bool(match[1]), line.startswith(NOT_TYPED))
        elif entry:
            entry.lines.append(line)
    if entry:
        yield entry


def _has_words(stamp: str) -> bool:
    """Other than a part of the day."""
    try:
        return any(map(str.isalpha, stamp)) and any(map(str.isalpha, split_time(stamp)[0]))
    except ValueError:
        return False  # `read` names the fault


def _unmarked(line: str) -> str:
    return line if line.isascii() else MARKS.sub("", line)


WHATSAPP = Reader("whatsapp", recognises, read, shares_files=True)
