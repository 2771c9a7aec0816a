"""CSV, with any of the usual delimiters, and with or without a header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, product, zip_longest
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers.logfile import MAX_LINE_CHARACTERS, LogFile, Reader
from mars_corpus.readers.tables.access import access_columns, private_column
from mars_corpus.readers.tables.columns import REQUIRED, Chosen, find_columns, table_columns
from mars_corpus.readers.tables.rows import FIRST_LINES, PRIVATE, Rows, Table, logs_of, note_unused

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
        for delimiter in sorted(DELIMITERS, key=lambda delimiter: (delimiter != "\t", -line.count(delimiter)))
        if delimiter in line
    ]
    positions = {role: int(column) - 1 for role, column in chosen if column.isdecimal()}
    if len(positions) == len(chosen) and positions.keys() >= set(REQUIRED):
        for delimiter, above, cells in starts:
            if len(cells) > max(positions.values()) and LIKE_A_TIME.fullmatch(cells[positions["time"]].strip()):
                return CsvLayout(delimiter, above, cells, False, positions)
        chosen = ()
    # A table without times is known by less, so its header must come first or its name must be a table's.
    for wanted, has_times in product((chosen, ()), (True, False)):
        for delimiter, above, cells in starts:
            if STARTS_WITH_A_TIME.match(lines[above]) or not (has_times or not above or TABLE_NAME.search(file.name)):
                continue
            below = first_row(lines[above + 1 :], delimiter)[: len(cells)]
            found = table_columns(dict(zip_longest(cells, below, fillvalue="")), wanted, file.needs_times)
            if found and ("time" in found) == has_times:
                has_header = has_times or len(positions) < len(found) or bool(find_columns(cells, (), False))
                return CsvLayout(
                    delimiter, above, cells, has_header, {role: cells.index(found[role]) for role in found}
                )
    return None


def first_row(lines: Iterable[str], delimiter: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def read_csv(file: LogFile, chosen: Chosen = (), like: Log | None = None, platform: str = "table") -> Iterator[Log]:
    layout = csv_layout(file, chosen or file.options.columns)
    if not layout:
        raise MarsError(f"{file.path} has no columns for speaker and text. Name them with --columns.")
    if layout.has_header:
        used = [layout.headings[place] for place in layout.places.values()]
        if repeated := [heading for heading in used if layout.headings.count(heading) > 1]:
            raise MarsError(f"{file.path} has two columns headed {repeated[0]}. Rename one of them.")
        if platform == "table":
            note_unused(file, layout.headings, used + access_columns(layout.headings))
    if not file.share.number:
        file.dropped["header"] += layout.lines_above
    return logs_of(file, _table(file, layout), like, platform)


def _table(file: LogFile, layout: CsvLayout) -> Table:
    header = list(map(str.strip, layout.headings))
    width, places = len(header), layout.places.items()
    access = {
        heading: layout.headings.index(heading) for heading in access_columns(layout.headings) if layout.has_header
    }

    def is_header(record: list[str]) -> bool:
        return layout.has_header and list(map(str.strip, record[:width])) == header

    def rows_of(lines: Sequence[int], records: Sequence[list[str]]) -> Rows:
        columns = list(zip(*records, strict=False))  # a row may end with more blank cells
        cells = {role: list(columns[place]) for role, place in places}
        if access:
            marks = ({heading: record[place] for heading, place in access.items()} for record in records)
            cells[PRIVATE] = private_column(marks)
        if header[0] not in map(str.strip, columns[0]):
            return Rows(lines, cells)
        kept = [not is_header(record) for record in records]
        return Rows(lines, cells).only(kept)._replace(headers=kept.count(False))

    return Table(partial(_records, file, layout), rows_of)


def _records(file: LogFile, layout: CsvLayout) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = (line + "\n" for line in islice(file.stream_lines(), layout.lines_above, None))
    is_spaced = layout.has_header and f"{layout.delimiter} " in file.head.splitlines()[layout.lines_above]
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=is_spaced, strict=True)
    line, width = layout.lines_above + 1, len(layout.headings)
    try:
        for cells in reader:
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    raise csv.Error(f"{len(cells)} cells, where the table has {width}")
                cells += [""] * (width - len(cells))
            yield line, cells
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise MarsError(
            f"{file.path}, line {line}: {error}. If the file is whole, put quotes around a text that holds "
            f"{layout.delimiter!r} or quotes."
        ) from None


CSV = Reader("csv", lambda file: bool(csv_layout(file, file.options.columns)), read_csv, shares_files=True)
