"""A CSV or JSON Lines table with time, speaker and text, and optionally channel and addressee."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.times import UNDATED, Cell, parse_times

COLUMNS = {  # earlier names win
    "time": ("time", "timestamp", "datetime", "ts", "date"),
    "speaker": ("speaker", "nick", "author", "sender", "user", "username", "from"),
    "text": ("text", "message", "content", "body"),
    "channel": ("channel", "room"),
    "addressee": ("addressee",),
    "date": ("date",),
}
REQUIRED = {"time", "speaker", "text"}
NO_ONE = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"}
CLOCK_ALONE = re.compile(r"\d\d?:\d\d")
COULD_BE_HEADER = re.compile(r"(?!\[?\d).*(?:time|date|ts)", re.IGNORECASE)  # a log's line starts with its time
HEADER_WITHIN = 20
Row = tuple[int, dict[str, str]]


def columns_of(names: Iterable[str]) -> dict[str, str]:
    """Our name for each of a header's known columns. Empty unless the required ones are there."""
    spelled = {name.strip(" \t\xa0\ufeff\"'").lower(): name for name in names}
    found = {ours: spelled[name] for ours, known in COLUMNS.items() for name in reversed(known) if name in spelled}
    return found if found.keys() >= REQUIRED else {}


def _header(file: LogFile) -> tuple[int, str] | None:
    """How many lines stand above the header, and the delimiter."""
    for above, line in enumerate(islice(io.StringIO(file.head, None), HEADER_WITHIN)):
        for delimiter in ",;\t|" if COULD_BE_HEADER.match(line) else "":
            if columns_of(line.rstrip("\n").split(delimiter)):
                return above, delimiter
    return None


def read_csv(file: LogFile) -> Iterator[Log]:
    if not (header := _header(file)):
        raise MarsError(f"{file.path} has no header with time, speaker and text. Add one, or see --format.")
    above, delimiter = header
    lines = io.StringIO(file.text, None)
    spaced = f"{delimiter} " in next(islice(io.StringIO(file.head, None), above, None))
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    rows, line = [], above + 1
    try:
        names = next(reader)
        places = {ours: names.index(name) for ours, name in columns_of(names).items()}
        if not places or any(names.count(names[at]) > 1 for at in places.values()):
            raise csv.Error("time, speaker and text must each head one column")
        file.dropped["header"] += line
        line += 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise csv.Error(f"{len(cells)} cells under {len(names)} headings")
            if cells == names or not "".join(cells).strip():
                file.dropped["header" if cells == names else "blank"] += 1
            else:
                rows.append((line, {ours: "".join(cells[at : at + 1]) for ours, at in places.items()}))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise MarsError(
            f"{file.path}, line {line}: {error}. Put quotes around a text that holds {delimiter!r} or quotes."
        ) from None
    return _logs(file, rows)


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line) if line.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return {}
    return {ours: record[name] for ours, name in columns_of(record).items()} if isinstance(record, dict) else {}


def _has_records(file: LogFile) -> bool:
    return "{" in file.head and any(map(_record, file.text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]))


def read_jsonl(file: LogFile) -> Iterator[Log]:
    rows = []
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            file.dropped["blank"] += 1
        elif (record := _record(line)) and not any(isinstance(value, dict | list) for value in record.values()):
            rows.append((number, {key: "" if value is None else str(value) for key, value in record.items()}))
        else:
            raise MarsError(
                f"{file.path}, line {number}, is not a flat JSON object with time, speaker and text. Fix it."
            )
    return _logs(file, rows)


def _logs(file: LogFile, rows: list[Row]) -> Iterator[Log]:
    cells = []
    for line, row in rows:
        if not row["speaker"].strip():
            raise MarsError(f"{file.path}, line {line}, has no speaker. Fill it in, or remove the row.")
        written = row["time"].strip()
        if CLOCK_ALONE.match(written) and row.get("date") != row["time"]:
            written = f"{row.get('date', '')} {written}".strip()
        cells.append(Cell(line, written))
    times = parse_times(cells, file.path)
    order = list(range(len(rows)))
    if all(time.date() != UNDATED for time in times):
        newest_first = all(a >= b for a, b in pairwise(times)) and times[:1] != times[-1:]
        order = sorted(reversed(order) if newest_first else order, key=times.__getitem__)

    nobody = NO_ONE - {row["speaker"].strip().lower() for _, row in rows}
    logs: dict[tuple[str, str | None], Log] = {}
    for at in order:
        (line, row), time = rows[at], times[at]
        key = row.get("channel", "").strip() or file.stem, file.day if time.date() == UNDATED else str(time.date())
        addressee = row.get("addressee", "").strip().removeprefix("@")
        message = Message(
            line,
            f"{time:%H:%M}",
            row["speaker"].strip().removeprefix("@"),
            row["text"],
            None if addressee.lower() in nobody else addressee,
        )
        logs.setdefault(key, Log(*key, [])).messages.append(message)
    return iter(logs.values())


CSV = Reader("csv", lambda file: bool(_header(file)), read_csv)
JSONL = Reader("jsonl", _has_records, read_jsonl)
