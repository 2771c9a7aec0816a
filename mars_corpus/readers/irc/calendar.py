"""The day of each line of an IRC log: from the line, a header above it, the file's name, or the clock's passing 24."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from mars_corpus.errors import MarsError
from mars_corpus.readers.days import clock_of
from mars_corpus.readers.irc.naming import EGGDROP_DAY
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.times import TimeColumn, split_time

# strftime writes months in the user's language. Polish and Croatian share names for different months, so are left out.
MONTH_NAMES = (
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
)
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
WORD = r"[^\W\d_]+"
HEADER = re.compile(
    r"(?:--- (?:Log opened|Log closed|Day changed)|\*{4} .*?|Session (?:Start|Close|Time):"
    r"|(?P<eggdrop>\[[\d:]+\] ---)) "
    rf"{WORD}\.? +(?P<month>{WORD})\.? +(?P<day>\d\d?) (?:[\d:]{{8}} )?(?P<year>\d{{4}})\s*$"
)
FULL_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:19|20)\d{6}|\d\d?[ -][A-Za-z]{3}[ -]\d{4}")
MONTH_AND_DAY = re.compile(rf"(?P<month>{WORD})\.? +(?P<day>\d\d?)\b(?:,? (?P<year>\d{{4}}))?")
CHANNEL_BEFORE = re.compile(r"\W*?([#&][^\s\]]+|[a-z][\w.+-]{3,})[\])]?\s")
HALF_A_DAY = timedelta(hours=12)


class When(Struct):
    day: str | None
    time: str
    channel: str | None  # where the line itself names one


class _Frame(NamedTuple):
    """What stands around a line's clock. Most lines share it with the one before."""

    full_date: str
    month_and_day: re.Match[str] | None
    channel: str | None


class Calendar:
    def __init__(self, file: LogFile, stamps: Callable[[], Iterable[re.Match[str]]]) -> None:
        """`stamps` gives the file's matches of LINE afresh, in case its dates' format must be settled."""
        self.file = file
        self.dates = TimeColumn(lambda: (_frame_of(stamp).full_date for stamp in stamps()), file.options.date_order)
        self._days: dict[str, date] = {}  # by their full dates
        self.clock = timedelta()
        self.day = date.fromisoformat(file.day) if file.day else None
        if suffix := EGGDROP_DAY.search(file.name):
            self.day = self._date(suffix[3], suffix[2], suffix[1])
        elif not self.day:
            self.day = self._day_before_first_midnight()

    def reads_header(self, line: str) -> bool:
        header = HEADER.match(line)
        if header:
            self.day, self.clock = self._date(header["year"], header["month"], header["day"]), timedelta()
        return bool(header)

    def read(self, stamp: re.Match[str], line: int, may_roll_over: bool) -> When | None:
        """None if the clock shows no real time."""
        if stamp["epoch"]:
            time = self._parse(stamp["epoch"], line)
            return When(time.date().isoformat(), clock_of(time), None)
        try:
            clock, minute = _since_midnight(stamp["clock"])
        except ValueError:
            return None

        written, named, channel = _frame_of(stamp)
        if written:
            self.day = self._days[written] = self._days.get(written) or self._parse(written, line).date()
        elif named and _month(named["month"]) and (year := self._year(named, stamp)):
            self.day = self._date(year, named["month"], named["day"])
        elif self.day and may_roll_over and clock < self.clock - HALF_A_DAY:
            self.day += timedelta(days=1)
        if may_roll_over:
            self.clock = clock
        return When(self.day.isoformat() if self.day else None, minute, channel)

    def _year(self, named: re.Match[str], stamp: re.Match[str]) -> int | None:
        if written := named["year"] or stamp["after"]:
            return int(written)
        if not self.day:
            return None
        is_new_year = (_month(named["month"]) or 0) < self.day.month - 1
        return self.day.year + is_new_year

    def _day_before_first_midnight(self) -> date | None:
        """eggdrop starts a file at 03:00, and writes the date only when midnight comes."""
        for line in self.file.stream_lines():
            if (header := HEADER.match(line)) or not line.startswith("["):
                if header and header["eggdrop"]:
                    return self._date(header["year"], header["month"], header["day"]) - timedelta(days=1)
                if line.strip():
                    break
        return None

    def _parse(self, written: str, line: int) -> datetime:
        try:
            return self.dates.parse(written)
        except ValueError as error:
            raise MarsError(f"{self.file.path}, line {line}: {written!r} {error}.") from None

    def _date(self, year: str | int, month: str, day: str) -> date:
        if not (number := _month(month)):
            raise MarsError(f"{self.file.path} names the month {month!r}, which is not known. Write it in English.")
        try:
            return date(max(int(year), 2), number, int(day))
        except ValueError:
            raise MarsError(f"{self.file.path} has the impossible date {day} {month} {year}. Correct it.") from None


@lru_cache(maxsize=2**17)
def _since_midnight(clock: str) -> tuple[timedelta, str]:
    """With its HH:MM. Clients also write 18.05 and 6:05p."""
    if ":" not in clock:
        clock = clock.replace(".", ":")
    since_midnight = split_time(f"{clock}m" if clock[-1] in "AaPp" else clock)[1]
    return since_midnight, clock_of(datetime.min + since_midnight)


def _month(name: str) -> int | None:
    return MONTHS.get(name.lower()[:3]) or MONTHS.get(name.lower()[:4])


def _frame_of(stamp: re.Match[str]) -> _Frame:
    return _frame(stamp["before"] or "", stamp["after"] or "")


@lru_cache(maxsize=2**10)
def _frame(before: str, after: str) -> _Frame:
    full_date, named = FULL_DATE.search(f"{before} {after}"), MONTH_AND_DAY.search(before)
    channel = CHANNEL_BEFORE.match(before)
    is_channel = channel and not (named and named.start() < channel.end())
    return _Frame(full_date[0] if full_date else "", named, channel[1] if channel and is_channel else None)
