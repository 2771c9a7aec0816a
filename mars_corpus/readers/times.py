"""A column of times. One format must fit all its dates, by `strptime`, and nothing ambiguous is guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import islice

from mars_corpus.readers import cldr
from mars_corpus.readers.date_words import ZONE, is_foreign, shortened, translated

UNDATED = date.min
TIME_OF_DAY = re.compile(
    r"(?:T|(?<![\d:]))(?P<hour>\d\d?)"
    r"(?::|h| h |(?:(?<=[^\d./-]\d\d)|(?<=[^\d./-]\d))\.(?![\d.]++,? \d\d?:))"
    r"(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?(?![\d]|\.\d)(?:\s*(?P<half>[ap])\.?\s?m\b\.?)?"
    r"(?:\s*(?:Z|UTC|GMT)\b)?(?:\s*(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[034][05])?\b(?: UTC| \([\w ]+\))?)?",
    re.IGNORECASE,
)
CLOCK = re.compile(rf"\D{{0,24}}?{TIME_OF_DAY.pattern}\D{{0,24}}", re.IGNORECASE)  # with the words that go with it
BUDDHIST_YEARS, BUDDHIST_OFFSET = range(2530, 2700), 543
TIMES_FOR_LANGUAGE = 10_000
HIJRI_YEARS = range(1300, 1600)
FORMATS = {  # with spaces for any separator, and the order of their parts
    **{
        "%Y %m %d": "ymd",
        "%d %m %Y": "dmy",
        "%m %d %Y": "mdy",
        "%d %m %y": "dmy",
        "%m %d %y": "mdy",
        "%y %m %d": "ymd",
    },
    **dict.fromkeys(("%Y%m%d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%Y %b %d", "%Y %d %b"), ""),
}
EPOCH, SPREADSHEET_EPOCH, FIRST_CHAT = datetime(1970, 1, 1), datetime(1899, 12, 30), datetime(1988, 1, 1)
NUMBERS = {  # by their digits before any point
    5: lambda number: SPREADSHEET_EPOCH + timedelta(seconds=round(86_400 * float(number))),
    9: lambda number: EPOCH + timedelta(seconds=float(number)),
    10: lambda number: EPOCH + timedelta(seconds=float(number)),
    12: lambda number: datetime.strptime(number, "%Y%m%d%H%M"),
    13: lambda number: EPOCH + timedelta(0, 0, 0, float(number)),  # milliseconds
    14: lambda number: datetime.strptime(number, "%Y%m%d%H%M%S"),
    16: lambda number: EPOCH + timedelta(microseconds=float(number)),
    19: lambda number: EPOCH + timedelta(microseconds=float(number) / 1000),
}
NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
ISO_IN_UTC = re.compile(r"(\d{4}-\d\d-\d\d[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)(?:Z|\+00:00)?", re.ASCII)


class TimeColumn:
    """`parse` raises ValueError with the end of a sentence about the value. A time with a zone becomes UTC."""

    def __init__(self, values: Callable[[], Iterable[str]], order: str | None = None) -> None:
        """`values` gives the column afresh. It is read ahead only as far as is needed to settle the format."""
        self._values, self._order = values, order
        self._formats: list[str] = []
        self._dates = {"": datetime.min}
        self._languages: frozenset[str] | None = None
        self._latest = _tomorrow() + timedelta(days=366)  # that a bare number can stand for

    def parse(self, value: str) -> datetime:
        if value[:10] in self._dates and (usual := ISO_IN_UTC.fullmatch(value)):  # in a tenth of the time
            return datetime.fromisoformat(usual[1])
        try:
            number = NUMBER.fullmatch(value)
            if number and len(number[1]) in NUMBERS:
                return _from_number(NUMBERS[len(number[1])], value.replace(",", "."), self._latest)
            written, since_midnight, offset = split_time(value)
            if written not in self._dates:
                self._dates[written] = self._date(written)
            return self._dates[written] + since_midnight - (offset if written else timedelta())
        except OverflowError:
            raise ValueError("is not a time") from None

    def _date(self, written: str) -> datetime:
        written = self._in_english(written)
        if not self._formats:
            self._formats = self._settle(written)
        readings = {_reading(written, form) for form in self._formats}
        if None in readings:
            raise ValueError("is not written as the other times are" if _any_fits(written) else _no_time(written))
        if len(readings) > 1:
            raise ValueError("may be day, month or year first: say which with --date-order dmy, mdy or ymd")
        day = readings.pop() or datetime.min
        if day.year in HIJRI_YEARS:
            raise ValueError("is not in the Gregorian calendar")
        return day

    def _in_english(self, written: str) -> str:
        return translated(written, self._column_languages()) if is_foreign(written) else shortened(written)

    def _column_languages(self) -> frozenset[str]:
        """Those that have all the words in the column's first times. Empty where these have only English ones."""
        if self._languages is None:
            values = {TIME_OF_DAY.sub(" ", value) for value in islice(self._values(), TIMES_FOR_LANGUAGE)}
            words = cldr.words_in(" ".join(filter(is_foreign, values)))
            self._languages = cldr.languages_with(set(words))
        return self._languages

    def _settle(self, first: str) -> list[str]:
        orders = [self._order] if self._order else ["dmy", "ymd"] if "." in first else ["dmy", "mdy", "ymd"]
        formats = [form for form, order in FORMATS.items() if order in ("", *orders) or form.startswith("%Y")]
        formats = [form for form in formats if _reading(first, form)]
        if not formats:
            raise ValueError(_no_time(first))
        dates = {first}
        for value in self._values() if len(formats) > 1 else ():
            with suppress(ValueError):
                if (written := self._in_english(split_time(value)[0])) not in dates:
                    dates.add(written)
                    formats = [form for form in formats if _reading(written, form)] or formats
            if len(formats) == 1:
                return formats
        if len(formats) > 1 and (languages := self._column_languages()):
            usual_orders = cldr.date_orders(languages)
            formats = [form for form in formats if FORMATS[form] in usual_orders] or formats
        # Read the wrong way round, each day of 24/01/15, 24/01/16... falls in a year of its own.
        years = {form: len({day.year for written in dates if (day := _reading(written, form))}) for form in formats}
        formats = [form for form in formats if years[form] == min(years.values())]
        return [form for form in formats if form != "%y %m %d" or "-" in first] or formats


def split_time(value: str) -> tuple[str, timedelta, timedelta]:
    """The date as it is written, the time since midnight, and the zone's offset."""
    value = cldr.plain(value)
    clock = TIME_OF_DAY.search(value)
    if not clock:
        if not value:
            raise ValueError("is not a time")
        return value, timedelta(), timedelta()
    hour, minute, second, half, sign, hours, minutes = clock.groups()
    hour, minute, second = int(hour), int(minute), float(second.replace(",", ".")) if second else 0
    written, period = _date_and_period(value[: clock.start()], value[clock.end() :])
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in "pP" else 0)
    elif period and hour <= 12:
        hour = min(hour % 12, hour % 12 + 12, key=lambda choice: _hours_from(period, choice))
    if hour > 23 or minute > 59 or second >= 61:
        raise ValueError("is not a time")
    offset = timedelta(hours=int(sign + hours), minutes=int(sign + (minutes or "0"))) if sign else timedelta()
    return written, timedelta(0, 3600 * hour + 60 * minute + second), offset


@lru_cache(maxsize=2**12)
def _date_and_period(before: str, after: str) -> tuple[str, set[int]]:
    """From what stands around a clock: the date, and the hours of any part of the day that is named."""
    period: set[int] = set()
    if is_foreign(f"{before} {after}"):
        before, after, period = cldr.cut_day_period(before, after)
    return f"{before} {after}".strip(" ,"), period


def _hours_from(period: set[int], hour: int) -> int:
    """Phones do not all agree with CLDR on when the evening begins, so the nearer reading counts."""
    return min(min((hour - other) % 24, (other - hour) % 24) for other in period)


@lru_cache(maxsize=2**12)
def _reading(written: str, form: str) -> datetime | None:
    parts = re.findall(r"[^\W_]+", written)
    parts = [str(int(part) - BUDDHIST_OFFSET) if _is_buddhist_year(part) else part for part in parts]
    try:
        day = datetime.strptime(" ".join(parts), form)
    except ValueError:
        return None
    return None if "%y" in form and day > _tomorrow() else day


def _is_buddhist_year(part: str) -> bool:
    return len(part) == 4 and part.isdecimal() and int(part) in BUDDHIST_YEARS


def _any_fits(written: str) -> bool:
    return any(_reading(written, form) for form in FORMATS)


def _no_time(written: str) -> str:
    zone = ZONE.search(written)
    return f"has the zone {zone[0]}, which we do not read: give its offset, as in -08:00" if zone else "is not a time"


def _from_number(convert: Callable[[str], datetime], number: str, latest: datetime) -> datetime:
    try:
        time = convert(number)
    except ValueError:
        time = datetime.min
    if not FIRST_CHAT <= time <= latest:
        raise ValueError("is not a time")
    return time


def _tomorrow() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
