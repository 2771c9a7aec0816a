"""WhatsApp's exported chat: `1/29/18, 9:05 PM - Ann: text` on Android, and `[29.01.18, 21:05:03] Ann: text` on iOS."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers.days import Days, clock_of, day_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.times import TimeColumn

DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?"
PART_OF_DAY = r"[AaPp]\.?\s?[Mm]\.?|vorm\.|nachm\.|[^\W\d]{3,12}"
CLOCK = rf"(?:(?:上午|下午|오전|오후) ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?(?:{PART_OF_DAY}))?"
STAMP = rf"{DATE}[,،]?\s(?:à |um )?{CLOCK}|{CLOCK},\s{DATE}"
LINE = re.compile(rf"(?:\[({STAMP})\]\s|({STAMP})\s[-–]\s)(?!<|\*|-!-)(?:([^:\"“”«]{{1,80}}):(?:\s(.*)|$))?")
MARKS = dict.fromkeys(map(ord, "\ufeff\u200f\u202a\u202c\u2068\u2069"))
NOT_TYPED = "\u200e"  # iOS puts this before whatever the app wrote itself
APP_TEXT = re.compile(
    r"<[^<>]{3,80}>|\S+\.\w{3,4} \([^\W\d][^()]{3,30}\)|null"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|\w+ (?:weggelassen|omitid[oa]|omess[oa]|ocultad[oa])"
    r"|(?:This message was|You) deleted(?: this message)?\.?|Diese Nachricht wurde gelöscht\.?"
    r"|Messages and calls are end-to-end encrypted\..*|Nachrichten und Anrufe sind Ende-zu-Ende.*"
)
EDITED = re.compile(r" \u200e?<(?:This message was edited|Diese Nachricht wurde bearbeitet)\.?>$")
PARTS_OF_DAY = {  # some locales write these in place of AM and PM
    **dict.fromkeys(("vorm.", "morgens", "vormittags"), "AM"),
    **dict.fromkeys(("nachm.", "mittags", "nachmittags", "abends"), "PM"),
}
CHAT_NAME = re.compile(r"^(?:WhatsApp[ -]Chat (?:with|mit|met|-)|.* WhatsApp (?:con|com|avec)) |\.zip$", re.IGNORECASE)


class _Entry(NamedTuple):
    line: int
    stamp: str
    speaker: str | None
    lines: list[str]


def recognises(file: LogFile) -> bool:
    lines = [_unmarked(line) for line in file.head.lstrip().split("\n", 5)[:5]]
    has_irc_nicks = re.search(r"\d\]? <[^\s<>]+> ", file.head)
    return any(map(LINE.match, lines)) and not has_irc_nicks


def read(file: LogFile) -> Iterator[Log]:
    name = CHAT_NAME.sub("", file.folder.name if file.stem == "_chat" else file.stem)
    chat, days = Log(name, None, [], access="private"), Days()
    times = TimeColumn(lambda: (entry.stamp for entry in _entries(file)), file.options.date_order)
    for entry in _entries(file):
        text = EDITED.sub("", "\n".join(entry.lines))
        if not entry.speaker:
            file.dropped["system line"] += 1
        elif APP_TEXT.fullmatch(text.replace(NOT_TYPED, "").strip()):
            file.dropped["no text"] += 1
        elif not file.options.include_private:  # so an unclear date in a chat that stays out cannot stop the build
            days.log(chat, None).messages.append(Message(entry.line, "00:00", entry.speaker, text))
        else:
            try:
                time = times.parse(entry.stamp)
            except ValueError as error:
                raise MarsError(f"{file.path}, line {entry.line}: {entry.stamp!r} {error}.") from None
            log = days.log(chat, day_of(time))
            log.messages.append(Message(entry.line, clock_of(time), _account(entry.speaker, log), text))
        yield from days.full()
    yield from days.rest()


def _account(speaker: str, log: Log) -> str:
    """Someone who is not in the address book goes by their number, and is mentioned by its digits."""
    name = speaker.removeprefix("~").strip()
    digits = re.sub(r"\D", "", name) if name.startswith("+") else ""
    log.accounts[f"whatsapp:{name}"] = [name, digits] if digits else [name, f"~{name}"]
    return f"whatsapp:{name}"


def _entries(file: LogFile) -> Iterator[_Entry]:
    """A line without a time goes on with the message before it."""
    entry = None
    for number, line in enumerate(file.stream_lines(), 1):
        line = _unmarked(line)
        if match := LINE.match(line):
            if entry:
                yield entry
            stamp = " ".join(PARTS_OF_DAY.get(word, word) for word in (match[1] or match[2]).split())
            entry = _Entry(number, stamp.replace(" à ", " "), match[3], [match[4] or ""])
        elif entry:
            entry.lines.append(line)
    if entry:
        yield entry


def _unmarked(line: str) -> str:
    return line if line.isascii() else line.translate(MARKS).lstrip(NOT_TYPED)


WHATSAPP = Reader("whatsapp", recognises, read)
