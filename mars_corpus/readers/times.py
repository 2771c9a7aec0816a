"""A column of times. One format must fit all its dates, by `strptime`, and nothing ambiguous is guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

UNDATED = date.min
CLOCK = re.compile(
    r"(?:(?P<early>上午|下午|오전|오후|午前|午後) ?)?(?:T|(?<![\d:]))(?P<hour>\d\d?)(?::|h|(?<=\s\d\d)\.|(?<=\s\d)\.)"
    r"(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?(?![\d]|\.\d)(?:\s*(?P<half>[ap])\.?\s?m\b\.?)?"
    r"(?:\s*(?:Z|UTC|GMT)\b)?(?:\s*(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[034][05])?\b(?: UTC| \([\w ]+\))?)?",
    re.IGNORECASE,
)
FILLER = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|um|uhr)\b|(?<=\d)(?:st|nd|rd|th)\b", re.IGNORECASE)
FORMATS = {  # with spaces for any separator, and the order of their parts
    **{
        "%Y %m %d": "ymd",
        "%d %m %Y": "dmy",
        "%m %d %Y": "mdy",
        "%d %m %y": "dmy",
        "%m %d %y": "mdy",
        "%y %m %d": "ymd",
    },
    **dict.fromkeys(("%Y%m%d", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%d %b %y", "%Y %b %d"), ""),
}
EPOCH, SPREADSHEET_EPOCH, FIRST_CHAT = datetime(1970, 1, 1), datetime(1899, 12, 30), datetime(1988, 1, 1)
NUMBERS = {  # by their digits before any point
    5: lambda number: SPREADSHEET_EPOCH + timedelta(seconds=round(86_400 * float(number))),
    9: lambda number: EPOCH + timedelta(seconds=float(number)),
    10: lambda number: EPOCH + timedelta(seconds=float(number)),
    12: lambda number: datetime.strptime(number, "%Y%m%d%H%M"),
    13: lambda number: EPOCH + timedelta(milliseconds=float(number)),
    14: lambda number: datetime.strptime(number, "%Y%m%d%H%M%S"),
    16: lambda number: EPOCH + timedelta(microseconds=float(number)),
    19: lambda number: EPOCH + timedelta(microseconds=float(number) / 1000),
}
NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")


class TimeColumn:
    """`parse` raises ValueError with the end of a sentence about the value. A time with a zone becomes UTC."""

    def __init__(self, values: Callable[[], Iterable[str]], order: str | None = None) -> None:
        """`values` gives the column afresh. It is read ahead only as far as is needed to settle the format."""
        self._values, self._order = values, order
        self._formats: list[str] = []
        self._dates = {"": datetime.min}

    def parse(self, value: str) -> datetime:
        try:
            number = NUMBER.fullmatch(value)
            if number and len(number[1]) in NUMBERS:
                return _from_number(NUMBERS[len(number[1])], value.replace(",", "."))
            written, since_midnight, offset = split_time(value)
            if written not in self._dates:
                self._dates[written] = self._date(written)
            return self._dates[written] + since_midnight - (offset if written else timedelta())
        except OverflowError:
            raise ValueError("is not a time") from None

    def _date(self, written: str) -> datetime:
        if not self._formats:
            self._formats = self._settle(written)
        readings = {_reading(written, form) for form in self._formats}
        if None in readings:
            raise ValueError("is not written as the other times are" if _any_fits(written) else _no_time(written))
        if len(readings) > 1:
            raise ValueError("may be day, month or year first: say which with --date-order dmy, mdy or ymd")
        return readings.pop() or datetime.min

    def _settle(self, first: str) -> list[str]:
        orders = [self._order] if self._order else ["dmy", "ymd"] if "." in first else ["dmy", "mdy", "ymd"]
        formats = [form for form, order in FORMATS.items() if order in ("", *orders) or form.startswith("%Y")]
        formats = [form for form in formats if _reading(first, form)]
        if not formats:
            raise ValueError(_no_time(first))
        dates = {first}
        for value in self._values() if len(formats) > 1 else ():
            with suppress(ValueError):
                if (written := split_time(value)[0]) not in dates:
                    dates.add(written)
                    formats = [form for form in formats if _reading(written, form)] or formats
            if len(formats) == 1:
                return formats
        # Read the wrong way round, each day of 24/01/15, 24/01/16... falls in a year of its own.
        years = {form: len({day.year for written in dates if (day := _reading(written, form))}) for form in formats}
        formats = [form for form in formats if years[form] == min(years.values())]
        return [form for form in formats if form != "%y %m %d" or "-" in first] or formats


def split_time(value: str) -> tuple[str, timedelta, timedelta]:
    """The date as it is written, the time since midnight, and the zone's offset."""
    clock = CLOCK.search(value)
    if not clock:
        if not value:
            raise ValueError("is not a time")
        return value, timedelta(), timedelta()
    early, hour, minute, second, half, sign, hours, minutes = clock.groups()
    hour, minute, second = int(hour), int(minute), float(second.replace(",", ".")) if second else 0
    if (half or early) and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "P") or early in ("下午", "오후", "午後") else 0)
    if hour > 23 or minute > 59 or second >= 61:
        raise ValueError("is not a time")
    offset = timedelta(hours=int(sign + hours), minutes=int(sign + (minutes or "0"))) if sign else timedelta()
    written = f"{value[: clock.start()]} {value[clock.end() :]}".strip(" ,")
    return written, timedelta(seconds=3600 * hour + 60 * minute + second), offset


@lru_cache(maxsize=2**12)
def _reading(written: str, form: str) -> datetime | None:
    try:
        day = datetime.strptime(" ".join(re.findall(r"[^\W_年月日년월일]+", FILLER.sub("", written))), form)
    except ValueError:
        return None
    return None if "%y" in form and day > _tomorrow() else day


def _any_fits(written: str) -> bool:
    return any(_reading(written, form) for form in FORMATS)


def _no_time(written: str) -> str:
    zone = re.search(r"\b[A-Z]{2,4}T\b|\b[A-Z][a-z]+/[A-Z]\w+", written)
    return f"has the zone {zone[0]}, which we do not read: give its offset, as in -08:00" if zone else "is not a time"


def _from_number(convert: Callable[[str], datetime], number: str) -> datetime:
    with suppress(ValueError):
        if FIRST_CHAT <= (time := convert(number)) <= _tomorrow() + timedelta(days=366):
            return time
    raise ValueError("is not a time")


def _tomorrow() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
