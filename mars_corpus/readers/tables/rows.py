"""From the rows of any table to logs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers.days import Days, clock_of, day_of, instant_of
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.times import CLOCK, TimeColumn

FIRST_LINES = 20  # that are searched for a header or for keys
NO_ONE = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"}
WHOLE_NUMBER = re.compile(r"\d+\.0")  # as pandas writes a column of numbers that has gaps
PRIVATE = "private"  # a key of the cells of a row that is marked so
NEARBY_TIME = "nearby time"  # likewise, of a row whose own time is blank
Cells = dict[str, str]  # by role


class Table(NamedTuple):
    """Where workers share a file, each passes over all the records, and makes cells of its own alone."""

    records: Callable[[], Iterator[tuple[int, Any]]]  # gives each one and its line, afresh
    cells_of: Callable[[int, Any], Cells]

    def rows(self) -> Iterator[Cells]:
        return filter(None, starmap(self.cells_of, self.records()))


def note_unused(file: LogFile, headings: Iterable[str], used: Iterable[str]) -> None:
    """An unused column may be the one that tells channels or days apart."""
    used = set(used)
    if unused := [heading.strip() for heading in headings if heading not in used and heading.strip()]:
        file.notes.append(
            f"These columns are not used: {', '.join(unused[:20])}. If one holds the channel or the date, say so, "
            "as in --columns channel=NAME,date=NAME."
        )


def logs_of(file: LogFile, table: Table, like: Log | None = None, platform: str = "table") -> Iterator[Log]:
    times = TimeColumn(lambda: map(_written_time, table.rows()), file.options.date_order)
    default, blank_times = like or Log(file.channel, None, []), _BlankTimes(table, file.needs_times)
    for run in file.own_runs(table.records()):
        rows = ((line, blank_times.settled(table.cells_of(line, record))) for line, record in run)
        yield from _logs_of_run(file, rows, times, default, platform)


class _BlankTimes:
    """A wholly blank column counts as absent. Where times are not needed, a row without one stays by its neighbour."""

    def __init__(self, table: Table, are_needed: bool) -> None:
        self.table, self.are_needed = table, are_needed
        self.latest: dict[str | None, Cells] = {}  # by channel, the last row that had a time

    def settled(self, cells: Cells) -> Cells:
        channel = cells.get("channel")
        if cells.get("time", "").strip():
            self.latest[channel] = cells
        elif "time" in cells and not self.are_needed:
            del cells["time"]
            cells[NEARBY_TIME] = _written_time(self.latest.get(channel) or self.first.get(channel, {}))
        elif "time" in cells and not self.latest and not self.first:
            del cells["time"]
        return cells

    @cached_property
    def first(self) -> dict[str | None, Cells]:
        first: dict[str | None, Cells] = {}
        for cells in self.table.rows():
            if cells.get("time", "").strip():
                first.setdefault(cells.get("channel"), cells)
        return first


def _logs_of_run(
    file: LogFile, run: Iterable[tuple[int, Cells]], times: TimeColumn, default: Log, platform: str
) -> Iterator[Log]:
    channels: dict[tuple[str, bool], Log] = {}
    days, order = Days(), _Order()
    for line, cells in run:
        if reason := _why_no_message(cells):
            file.dropped[reason] += 1
            continue
        written = _written_time(cells) or cells.get(NEARBY_TIME)
        try:
            time = times.parse(written) if written else datetime.min
        except ValueError as error:
            raise MarsError(f"{file.path}, line {line}: {written!r:.50} {error}. 2024-01-31 18:05 will do.") from None

        key = cells.get("channel", "").strip(), PRIVATE in cells
        if key not in channels:
            channels[key] = _channel(file, default, *key)
        day = day_of(time)
        log = days.log(channels[key], day or file.day)
        speaker = _identifier(cells["speaker"])
        if account := _identifier(cells.get("speaker_id", "")):
            speaker, name = f"{platform}:{account}", speaker
            log.accounts.setdefault(speaker, [name])
        instant = order.add(instant_of(time)) if day else None
        origin = Origin(instant, _reference(cells.get("id")), _reference(cells.get("reply_to")))
        addressee = _addressee(cells["addressee"]) if cells.get("addressee") else None
        clock = clock_of(time) if "time" in cells else ""
        log.messages.append(Message(line, clock, speaker, cells["text"], addressee, None, log.day, False, origin))
    return map(order.oldest_first, days.rest())


def _channel(file: LogFile, default: Log, name: str, is_private: bool) -> Log:
    """Private rows are a channel of their own, so that the gate keeps out no others with them."""
    channel = replace(default, channel=name or default.channel)
    if is_private and not file.options.include_private:
        return replace(channel, access="private", home=f"{channel.home or file.home} (private)")
    return channel


class _Order:
    """Rows are sorted by time later. Those of one time must then stand oldest first, also in a newest-first table."""

    def __init__(self) -> None:
        self.last: float | None = None
        self.steps_back = 0  # less the steps forward

    def add(self, instant: float) -> float:
        if self.last is not None and instant != self.last:
            self.steps_back += 1 if instant < self.last else -1
        self.last = instant
        return instant

    def oldest_first(self, log: Log) -> Log:
        if self.steps_back > 0:
            log.messages.reverse()
        return log


def _why_no_message(cells: Cells) -> str | None:
    if not cells:
        return "header"
    if cells["speaker"].strip() and ("time" not in cells or cells["time"].strip()):
        return None
    if not "".join(cell for role, cell in cells.items() if role != NEARBY_TIME).strip():
        return "blank"
    return "no time" if cells["speaker"].strip() else "no speaker"


def _written_time(cells: Cells) -> str:
    """With the date from its own column, if the time is a clock alone."""
    time = cells.get("time", "").strip()
    if cells.get("date") and CLOCK.fullmatch(time):
        return f"{CLOCK.sub('', cells['date']).strip()} {time}"
    return time


def _identifier(cell: str) -> str:
    cell = cell.strip().removeprefix("@")
    return cell[:-2] if cell.endswith(".0") and WHOLE_NUMBER.fullmatch(cell) else cell


def _reference(cell: str | None) -> str | None:
    return None if not cell or cell.strip().lower() in NO_ONE else _identifier(cell)


def _addressee(cell: str) -> str | None:
    name = _identifier(cell)
    # `Nan` and `Na` are names, where `NaN`, `nan` and `NA` are how programs write a gap.
    is_gap = name.lower() in NO_ONE and name not in ("Nan", "Na")
    return None if is_gap else name
