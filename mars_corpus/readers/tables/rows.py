"""From the rows of any table to logs. Each run of rows is handled a column at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import chain, compress, islice, repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers.days import clock_of, day_of, instant_of
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.times import CLOCK, TimeColumn

FIRST_LINES = 20  # that are searched for a header or for keys
ROWS_AT_ONCE = 500
NO_ONE = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"}
WHOLE_NUMBER = re.compile(r"\d+\.0")  # as pandas writes a column of numbers that has gaps
PRIVATE = "private"  # a column that is "true" in the rows that are marked so, and else empty
Value = TypeVar("Value")


class Rows(NamedTuple):
    lines: Sequence[int]
    cells: dict[str, list[str]]  # a column for each role that the table has
    headers: int = 0  # that stood among them

    def column(self, role: str) -> list[str]:
        return self.cells.get(role) or [""] * len(self.lines)

    def only(self, kept: Sequence[object]) -> "Rows":
        cells = {role: list(compress(column, kept)) for role, column in self.cells.items()}
        return Rows(list(compress(self.lines, kept)), cells)

    def written_times(self) -> list[str]:
        """With the date from its own column, where the time is a clock alone."""
        times = list(map(str.strip, self.column("time")))
        return list(map(_with_date, times, self.cells["date"])) if "date" in self.cells else times


class Table(NamedTuple):
    """Where workers share a file, each passes over all the records, and makes rows of its own alone."""

    records: Callable[[], Iterator[tuple[int, Any]]]  # gives each one and its line, afresh
    rows_of: Callable[[Sequence[int], Sequence[Any]], Rows]

    def rows(self, records: Iterable[tuple[int, Any]]) -> Rows:
        """A few at a time, so that the parsed records are gone before they leave the processor's cache."""
        parts = list(self._parts(iter(records)))
        roles = dict.fromkeys(role for part in parts for role in part.cells)
        cells = {role: list(chain.from_iterable(part.column(role) for part in parts)) for role in roles}
        return Rows([line for part in parts for line in part.lines], cells, sum(part.headers for part in parts))

    def times(self) -> Iterator[tuple[str, str]]:
        """The channel and the written time of each row. The file is read only as far as these are."""
        for rows in self._parts(self.records()):
            yield from zip(rows.column("channel"), rows.written_times(), strict=True)

    def _parts(self, records: Iterator[tuple[int, Any]]) -> Iterator[Rows]:
        while some := list(islice(records, ROWS_AT_ONCE)):
            yield self.rows_of(*zip(*some, strict=True))


def note_unused(file: LogFile, headings: Iterable[str], used: Iterable[str]) -> None:
    """An unused column may be the one that tells channels or days apart."""
    used = set(used)
    if unused := [heading.strip() for heading in headings if heading not in used and heading.strip()]:
        file.notes.append(
            f"These columns are not used: {', '.join(unused[:20])}. If one holds the channel or the date, say so, "
            "as in --columns channel=NAME,date=NAME."
        )


def logs_of(file: LogFile, table: Table, like: Log | None = None, platform: str = "table") -> Iterator[Log]:
    column = TimeColumn(lambda: (time for _, time in table.times()), file.options.date_order)
    default, blank_times = like or Log(file.channel, None, []), _BlankTimes(table)
    for run in file.own_runs(table.records()):
        rows = table.rows(run)
        file.dropped["header"] += rows.headers
        may_lack_time = not file.needs_times or blank_times.is_whole_column(rows)
        written = rows.written_times() if file.needs_times else blank_times.filled(rows)
        if not all(map(str.strip, rows.cells["speaker"])) or not (may_lack_time or all(written)):
            reasons = [_why_no_message(rows, at, may_lack_time) for at in range(len(written))]
            file.dropped.update(filter(None, reasons))
            kept = [not reason for reason in reasons]
            rows, written = rows.only(kept), list(compress(written, kept))
        yield from _logs_of_rows(file, rows, _parsed(file, column, rows.lines, written), default, platform)


class _BlankTimes:
    """A wholly blank column counts as absent. Where times are not needed, a row without one stays by its neighbour."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.latest: dict[str, str] = {}  # by channel

    def is_whole_column(self, rows: Rows) -> bool:
        return "time" not in rows.cells or not (any(map(str.strip, rows.cells["time"])) or self.first)

    def filled(self, rows: Rows) -> list[str]:
        """Each row's written time, or else that of its neighbour."""
        times = rows.written_times()
        for at, channel in enumerate(rows.column("channel") if "time" in rows.cells else ()):
            times[at] = self.latest[channel] = times[at] or self.latest.get(channel) or self.first.get(channel, "")
        return times

    @cached_property
    def first(self) -> dict[str, str]:
        first: dict[str, str] = {}
        for channel, time in self.table.times():
            if time:
                first.setdefault(channel, time)
        return first


def _why_no_message(rows: Rows, at: int, may_lack_time: bool) -> str | None:
    if rows.cells["speaker"][at].strip():
        return None if may_lack_time or rows.cells["time"][at].strip() else "no time"
    return "no speaker" if any(column[at].strip() for column in rows.cells.values()) else "blank"


def _parsed(file: LogFile, column: TimeColumn, lines: Sequence[int], written: Sequence[str]) -> list[datetime]:
    times = []
    for line, time in zip(lines, written, strict=True):
        try:
            times.append(column.parse(time) if time else datetime.min)
        except ValueError as error:
            raise MarsError(f"{file.path}, line {line}: {time!r:.50} {error}. 2024-01-31 18:05 will do.") from None
    return times


def _logs_of_rows(file: LogFile, rows: Rows, times: list[datetime], default: Log, platform: str) -> Iterator[Log]:
    dates = list(map(day_of, times))
    days = [date or file.day for date in dates]
    instants = [instant_of(time) if date else None for time, date in zip(times, dates, strict=True)]
    clocks = [clock_of(time) if cell.strip() else "" for time, cell in zip(times, rows.column("time"), strict=True)]
    names, accounts = (_each(_identifier, rows.column(role)) for role in ("speaker", "speaker_id"))
    speakers = [f"{platform}:{account}" if account else name for name, account in zip(names, accounts, strict=True)]
    addressees = _each(_addressee, rows.column("addressee"))
    origins = map(Origin, instants, map(_reference, rows.column("id")), map(_reference, rows.column("reply_to")))
    fields = (
        rows.lines,
        clocks,
        speakers,
        rows.cells["text"],
        addressees,
        repeat(None),
        repeat(None),
        repeat(False),
        origins,
    )
    messages = list(map(Message, *fields))

    channels = [name or default.channel for name in _each(str.strip, rows.column("channel"))]
    kept_apart = [""] * len(days) if file.options.include_private else rows.column(PRIVATE)
    places: dict[tuple[str, str, str | None], list[int]] = defaultdict(list)
    for at, key in enumerate(zip(channels, kept_apart, days, strict=True)):
        places[key].append(at)
    step = -1 if _is_newest_first(instants) else 1
    for (channel, is_private, day), own in places.items():
        log = Log(channel, day, [messages[at] for at in own[::step]], access=default.access, home=default.home)
        for at in own if "speaker_id" in rows.cells else ():
            if accounts[at]:
                log.accounts.setdefault(speakers[at], [names[at]])
        # Private rows are a channel of their own, so that the gate keeps out no others with them.
        yield replace(log, access="private", home=f"{log.home or file.home} (private)") if is_private else log


def _is_newest_first(instants: Sequence[float | None]) -> bool:
    """Rows are sorted by time later. Those of one time must then stand oldest first, also in such a table."""
    return bool(np.sign(np.diff([instant for instant in instants if instant is not None])).sum() < 0)


def _each(function: Callable[[str], Value], column: list[str]) -> list[Value]:
    """For a column in which few cells differ."""
    values = {cell: function(cell) for cell in set(column)}
    return list(map(values.__getitem__, column))


def _with_date(time: str, date: str) -> str:
    return f"{CLOCK.sub('', date).strip()} {time}" if date and CLOCK.fullmatch(time) else time


def _identifier(cell: str) -> str:
    cell = cell.strip().removeprefix("@")
    return cell[:-2] if cell.endswith(".0") and WHOLE_NUMBER.fullmatch(cell) else cell


def _reference(cell: str) -> str | None:
    if cell.isdecimal():  # as most are
        return cell
    return None if not cell or cell.strip().lower() in NO_ONE else _identifier(cell)


def _addressee(cell: str) -> str | None:
    name = _identifier(cell)
    # `Nan` and `Na` are names, where `NaN`, `nan` and `NA` are how programs write a gap.
    is_gap = name.lower() in NO_ONE and name not in ("Nan", "Na")
    return None if is_gap else name
