"""ZNC's log module: `#channel/YYYY-MM-DD.log`, or before 1.6 `network_#channel_YYYYMMDD.log`."""

import re
from collections.abc import Iterator

from mars_corpus.messages import Log
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.irc import days, message_or_event

NAME = re.compile(r"(?:(?:[^#]*_)?(#.*|[^_]+)_\d{8}|\d{4}-\d\d-\d\d)")
TIMED = re.compile(r"^\[\d\d:\d\d:\d\d\] ", re.MULTILINE)


def recognises(file: LogFile) -> bool:
    return bool(TIMED.search(file.head) and (NAME.fullmatch(file.stem) or "] *** " in file.head))


def read(file: LogFile) -> Iterator[Log]:
    bystanders: set[str] = set()
    messages = (message_or_event(file, number, line, bystanders) for number, line in enumerate(file.lines(), 1))
    name, day = NAME.fullmatch(file.stem), file.day
    window = (name[1] or file.folder) if name else file.stem
    return days(file, window, ((day, message) for message in messages if message), bystanders)


ZNC = Reader("znc", recognises, read)
