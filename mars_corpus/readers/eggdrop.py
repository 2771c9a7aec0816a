"""eggdrop: `channel.log`, `.log.yesterday` or `.log.05Jan2013`. It starts a new file at 03:00, not at midnight."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.irc import day_of, days, message_or_event

SIGN = re.compile(
    r"^\[\d\d:\d\d(?::\d\d\] |\] (?:--- |Action: |Nick change: |[^\s<]\S* \(\S+\) joined #))", re.MULTILINE
)
SUFFIX = re.compile(r"\.(\d\d)([^\W\d]{3,4})(\d{4})$")
MIDNIGHT = re.compile(r"\[[\d:]+\] --- \w{3} (\w{3}) +(\d\d?) (\d{4})")


def read(file: LogFile) -> Iterator[Log]:
    """Days are counted from the file's start. A midnight line, or else the file's name, ties them to the calendar."""
    suffix = SUFFIX.search(file.name)
    first = day_of(file, suffix[3], suffix[2], suffix[1]) if suffix else file.day
    day, clock, counted, anchors = 0, "", [], {0: first} if first else {}
    bystanders: set[str] = set()
    for number, line in enumerate(file.lines(), 1):
        if midnight := MIDNIGHT.match(line):
            day, clock = day + bool(clock), "00"
            anchors[day] = day_of(file, midnight[3], midnight[1], midnight[2])
            file.dropped["system line"] += 1
        elif message := message_or_event(file, number, line, bystanders):
            day += int(message.time[:2]) < int(clock or 0) - 1  # an hour back is the end of summer time
            clock = message.time[:2]
            counted.append((day, message))

    calendar: dict[int, str] = {}
    anchor = min(anchors, default=0)
    for count in range(day + 1) if anchors else ():
        anchor = count if count in anchors else anchor
        try:
            calendar[count] = str(date.fromisoformat(anchors[anchor]) + timedelta(count - anchor))
        except (ValueError, OverflowError):
            raise MarsError(f"{file.path} has the impossible date {anchors[anchor]}. Correct it.") from None
    channel = "#" + SUFFIX.sub("", file.name).partition(".log")[0].removesuffix(".txt").removeprefix("#")
    return days(file, channel, ((calendar.get(count), message) for count, message in counted), bystanders)


EGGDROP = Reader("eggdrop", lambda file: bool(SIGN.search(file.head) or SUFFIX.search(file.name)), read)
