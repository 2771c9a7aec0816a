"""What the IRC programs' formats share."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import PRIVATE, LogFile

MODES = " @+%~&!"
SAID = re.compile(r"\ufeff?\s*+\[?(\d\d:\d\d)(?::\d\d)?\]?\s++<([^>]{1,64})>(.*)")
EVENT = re.compile(
    r"\[?\d\d:\d\d(?::\d\d)?\]?[ \t]++"
    r"(?:(?P<action>\* |Action: )|(?P<notice>-(?![!-]))"
    r"|(?P<mark>-!- |\*\*\* |Nick change: )?(?:Joins: |Parts: |Quits: )?)"
    r"(?P<nick>[^\s:]++)(?: (?:is now known as|->) (?P<renamed>\S+))?"
)
# strftime writes months in the user's language. Polish and Croatian share names for different months, so are left out.
MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "jan gen ene jän янв",
            "feb fev fév фев",
            "mar mär mrz mrt maa мар",
            "apr abr avr апр",
            "may mai mag mei maj мая май",
            "jun giu juin июн",
            "jul lug juil июл",
            "aug ago aoû avg авг",
            "sep set сен",
            "oct okt ott out окт",
            "nov ноя",
            "dec dez dic déc дек",
        ),
        1,
    )
    for name in names.split()
}


def day_of(file: LogFile, year: str, month: str, day: str) -> str:
    if not (number := MONTHS.get(month.lower()[:3]) or MONTHS.get(month.lower()[:4])):
        raise MarsError(f"{file.path} names the month {month!r}, which is not known. Write its English name there.")
    return f"{year}-{number:02}-{int(day):02}"


def message_or_event(file: LogFile, number: int, line: str, bystanders: set[str]) -> Message | None:
    """A line of the form `TIME <nick> text`. Any other is counted, and the nicks in it noted."""
    if said := SAID.match(line):
        return Message(number, said[1], said[2].lstrip(MODES), said[3])
    if event := EVENT.match(line):
        file.dropped["action" if event["action"] else "notice" if event["notice"] else "system line"] += 1
        if not event["notice"] and (event["action"] or event["mark"] or " (" in line):
            bystanders.update(filter(None, event.group("nick", "renamed")))
    else:
        file.dropped["not understood" if line.strip() else "blank"] += 1
    return None


def days(file: LogFile, name: str, dated: Iterable[tuple[str | None, Message]], bystanders: set[str]) -> Iterator[Log]:
    """Cut a window's messages into days. A client names a private conversation after the other person."""
    dated = sorted(dated, key=lambda pair: pair[0] or "")
    speakers = {message.speaker.lower() for _, message in dated}
    private = not name.startswith(("#", "&")) and (len(speakers) <= 2 or name.lower() in speakers)
    if dated and private and not file.include_private:
        file.skipped = PRIVATE
        file.dropped[PRIVATE] += len(dated)
        return
    for day, pairs in groupby(dated, itemgetter(0)):
        yield Log(name, day, [message for _, message in pairs], bystanders=bystanders)
