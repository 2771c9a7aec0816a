"""A table's column of times, as programs and spreadsheets write them. Nothing ambiguous is guessed."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from mars_corpus.errors import MarsError

UNDATED = date.min
NUMBER = re.compile(r"\d{5,13}(?:[.,]\d+)?")
DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
SPREADSHEET_EPOCH, SPREADSHEET_DAYS = datetime(1899, 12, 30), range(30_000, 80_000)


class Cell(NamedTuple):
    line: int
    value: str


def parse_times(cells: Sequence[Cell], path: Path) -> list[datetime]:
    """A time with a zone becomes UTC, and any other stays as written. A time without a date falls on UNDATED."""
    day_first = _day_first(cells, path)
    times = []
    for line, value in cells:
        try:
            time = _parse(value, day_first)
            times.append(time.replace(tzinfo=None) - ((time.date() != UNDATED and time.utcoffset()) or timedelta()))
        except (ValueError, OverflowError, OSError):
            raise MarsError(
                f"{path}, line {line}: {value!r:.40} is not a time. Write it as 2024-01-31 18:05."
            ) from None
    return times


def _day_first(cells: Sequence[Cell], path: Path) -> bool:
    dates = [(cell, match) for cell in cells if (match := DAY_AND_MONTH.match(cell.value))]
    orders = {True for _, match in dates if int(match[1]) > 12 or match[2] == "."}
    orders |= {False for _, match in dates if int(match[3]) > 12}
    unclear = next((cell for cell, match in dates if int(match[1]) != int(match[3])), None)
    if unclear and len(orders) != 1:
        raise MarsError(
            f"{path}, line {unclear.line}: {unclear.value!r:.40} may be day or month first. Write dates as YYYY-MM-DD."
        )
    return True in orders


def _parse(value: str, day_first: bool) -> datetime:
    if NUMBER.fullmatch(value) and len(value.partition(".")[0]) != 8:
        number = float(value.replace(",", "."))
        if int(number) in SPREADSHEET_DAYS:
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        from dateutil.parser import parse

        if len(value) > 60 or not re.search(r"\d:\d|\d{4}", value):
            raise
        first, other = (
            parse(
                value,
                default=default,
                dayfirst=day_first and not value[:4].isdigit(),
                tzinfos=lambda _name, offset: offset,
            )
            for default in (datetime.min, datetime(4, 3, 2))
        )
        if first != other and (first.date(), other.date()) != (UNDATED, date(4, 3, 2)):
            raise  # part of a date
        return first
