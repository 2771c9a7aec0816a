"""CSV, with any of the usual delimiters, and with or without a header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers.logfile import MAX_LINE_CHARACTERS, LogFile, Reader
from mars_corpus.readers.tables.columns import REQUIRED, Chosen, find_columns, required
from mars_corpus.readers.tables.rows import FIRST_LINES, Cells, logs_of, note_unused

DELIMITERS = ",;\t|"
TABLE_NAME = re.compile(r"\.(?:csv|tsv|tab)$", re.IGNORECASE)
STARTS_WITH_A_TIME = re.compile(r"\[?\d{1,4}[:/.-]\d")  # as a log's line does, and no header
LIKE_A_TIME = re.compile(r"(?=.*\d\D?\d\d)[\w\s,.:/+()-]{4,50}")


class CsvLayout(NamedTuple):
    delimiter: str
    lines_above: int
    headings: list[str]  # of the header, or else the cells of the first row
    has_header: bool
    places: dict[str, int]  # by role


def csv_layout(file: LogFile, chosen: Chosen) -> CsvLayout | None:
    """By the chosen columns if they fit the file, and else by the headings that we know."""
    lines = file.head.splitlines(keepends=True)
    starts = [
        (delimiter, above, first_row(lines[above:], delimiter))
        for above, line in enumerate(lines[:FIRST_LINES])
        if chosen or not STARTS_WITH_A_TIME.match(line)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
        if line.count(delimiter) >= len(required(file.needs_times)) - 1
    ]
    positions = {role: int(column) - 1 for role, column in chosen if column.isdecimal()}
    if len(positions) == len(chosen) and positions.keys() >= set(REQUIRED):
        for delimiter, above, cells in starts:
            if len(cells) > max(positions.values()) and LIKE_A_TIME.fullmatch(cells[positions["time"]].strip()):
                return CsvLayout(delimiter, above, cells, False, positions)
        chosen = ()
    for wanted in (chosen, ()):
        for delimiter, above, cells in starts:
            places = {role: cells.index(name) for role, name in find_columns(cells, wanted, file.needs_times).items()}
            if places and not STARTS_WITH_A_TIME.match(lines[above]):
                return CsvLayout(delimiter, above, cells, True, places)
    return None


def first_row(lines: Iterable[str], delimiter: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def read_csv(file: LogFile, chosen: Chosen = (), like: Log | None = None, platform: str = "table") -> Iterator[Log]:
    layout = csv_layout(file, chosen or file.options.columns)
    if not layout:
        raise MarsError(f"{file.path} has no columns for time, speaker and text. Name them with --columns.")
    if layout.has_header:
        used = [layout.headings[place] for place in layout.places.values()]
        if repeated := [heading for heading in used if layout.headings.count(heading) > 1]:
            raise MarsError(f"{file.path} has two columns headed {repeated[0]}. Rename one of them.")
        if platform == "table":
            note_unused(file, layout.headings, used)
    if not file.share.number:
        file.dropped["header"] += layout.lines_above
    return logs_of(file, lambda: _csv_rows(file, layout), like, platform)


def _csv_rows(file: LogFile, layout: CsvLayout) -> Iterator[tuple[int, Cells]]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    width, places = len(layout.headings), layout.places.items()
    lines = (line + "\n" for line in islice(file.stream_lines(), layout.lines_above, None))
    is_spaced = layout.has_header and f"{layout.delimiter} " in file.head.splitlines()[layout.lines_above]
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=is_spaced, strict=True)
    line = layout.lines_above + 1
    try:
        for cells in reader:
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                raise csv.Error(f"{len(cells)} cells, where the table has {width}")
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            is_header = layout.has_header and cells[0].strip() == layout.headings[0].strip()
            is_header = is_header and list(map(str.strip, cells[:width])) == list(map(str.strip, layout.headings))
            yield line, {} if is_header else {role: cells[place] for role, place in places}
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise MarsError(
            f"{file.path}, line {line}: {error}. If the file is whole, put quotes around a text that holds "
            f"{layout.delimiter!r} or quotes."
        ) from None


CSV = Reader("csv", lambda file: bool(csv_layout(file, file.options.columns)), read_csv, shares_files=True)
