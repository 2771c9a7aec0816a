"""irssi: `#channel.log`, with `HH:MM <@nick> text` under `--- Log opened` and `--- Day changed` lines."""

import re
from collections.abc import Iterator

from mars_corpus.messages import Log
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.irc import day_of, days, message_or_event

SIGN = re.compile(r"^(?:--- Log opened |\d\d:\d\d(?::\d\d)? <[^>\n]{1,64}> )", re.MULTILINE)
DATE = re.compile(r"--- (?:Log opened|Log closed|Day changed) \S+ +(\S+) +(\d\d?) (?:[\d:]{8} )?(\d{4})")


def read(file: LogFile) -> Iterator[Log]:
    day, dated = file.day, []
    bystanders: set[str] = set()
    for number, line in enumerate(file.lines(), 1):
        if date := DATE.match(line):
            day = day_of(file, date[3], date[1], date[2])
            file.dropped["system line"] += 1
        elif message := message_or_event(file, number, line, bystanders):
            dated.append((day, message))
    return days(file, file.stem, dated, bystanders)


IRSSI = Reader("irssi", lambda file: bool(SIGN.search(file.head)), read)
