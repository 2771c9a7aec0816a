"""JSON Lines and JSON arrays, flat or nested."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat
from typing import Any, NamedTuple

import ijson
import msgspec

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers import exports
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.mending import decoded, without_half_emoji
from mars_corpus.readers.outlines import ITEMS, outline
from mars_corpus.readers.tables.access import access_columns, is_private, private_column
from mars_corpus.readers.tables.columns import KNOWN, table_columns
from mars_corpus.readers.tables.rows import FIRST_LINES, PRIVATE, Rows, Table, logs_of, note_unused

MAY_HOLD_HALF_EMOJI = re.compile(r"\\u[dD]")
LATE_ROLES = [role for role in KNOWN if role != "time"]  # whose key the first records may lack
THREADS_KEY = '"link_probability":'  # in each line that `mars-model threads` writes
WHOLE_FILE = ""  # the path of a file that is one array
NESTED = frozenset((dict, list))
FLAT_DECODER = msgspec.json.Decoder(dict[str, str | int | float | bool | None])  # quicker, for the usual line
FlatRecord = dict[str, Any]


class JsonArray(NamedTuple):
    path: str  # as ijson writes it
    first_records: list[FlatRecord]


def flattened(record: Any, prefix: str = "") -> FlatRecord:
    """A JSON record's plain values by their dotted paths. A list's items go by their positions, from 1."""
    if not prefix and isinstance(record, dict) and NESTED.isdisjoint(map(type, record.values())):
        return record
    flat = {}
    for key, value in record.items() if isinstance(record, dict) else enumerate(record, 1):
        if isinstance(value, dict | list):
            flat.update(flattened(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def is_output_of_threads(file: LogFile) -> bool:
    return file.head.startswith("{") and THREADS_KEY in file.head.partition("\n")[0]


def first_json_lines(file: LogFile) -> Iterator[FlatRecord]:
    for line in file.head.split("\n", FIRST_LINES)[:FIRST_LINES]:
        if line.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                yield flattened(decoded(without_half_emoji(line.encode())[0]))


def json_arrays(file: LogFile) -> Iterator[JsonArray]:
    """Each array of records, wherever in the file it begins. Those with few records come last."""
    if not exports.STARTS_AS_JSON.match(file.head):
        return
    short = []
    with suppress(ijson.JSONError, ValueError):
        for path, items in ((path, value) for path, event, value in outline(file) if event == ITEMS):
            short.append(array := JsonArray(path, []))
            records = (decoded(item) for item in items if item.lstrip().startswith((b"{", b"[")))
            array.first_records.extend(map(flattened, islice(records, FIRST_LINES)))
            if len(array.first_records) == FIRST_LINES:
                yield short.pop()
                if path == WHOLE_FILE:
                    return
    yield from sorted((array for array in short if array.first_records), key=lambda array: -len(array.first_records))


def _json_columns(file: LogFile, records: Sequence[FlatRecord]) -> dict[str, str]:
    """A key may be missing from some records, so the first few are looked at together."""
    example = {key: value for record in records for key, value in record.items()}
    if not example:
        return {}
    return table_columns(example, file.options.columns, file.needs_times) or table_columns(
        example, (), file.needs_times
    )


def _lines_columns(file: LogFile) -> dict[str, str]:
    return _json_columns(file, list(first_json_lines(file)))


def _messages_array(file: LogFile) -> JsonArray | None:
    """The first that has times, or else the first that has speakers and texts."""
    untimed = None
    for array in json_arrays(file):
        columns = _json_columns(file, array.first_records)
        if "time" in columns or (columns and array.path == WHOLE_FILE):
            return array
        untimed = untimed or (array if columns else None)
    return untimed


def _note_unused(file: LogFile, record: FlatRecord, columns: dict[str, str]) -> None:
    note_unused(file, record, [*columns.values(), *access_columns(record)])


def read_jsonl(file: LogFile) -> Iterator[Log]:
    if not (columns := _lines_columns(file)):
        raise MarsError(f"{file.path} has no keys for speaker and text. Name them with --columns.")
    _note_unused(file, next(first_json_lines(file)), columns)

    def lines() -> Iterator[tuple[int, str]]:
        halves = 0
        for number, line in enumerate(file.stream_lines(), 1):
            if "\\" in line and MAY_HOLD_HALF_EMOJI.search(line):
                whole, count = without_half_emoji(line.encode())
                line, halves = whole.decode(), halves + count
            yield number, line
        file.damaged += halves

    def record_of(number: int, line: str) -> FlatRecord:
        try:
            return flattened(decoded(line.encode())) if line.strip() else {}
        except exports.MALFORMED:
            raise MarsError(f"{file.path}, line {number}, is not a whole JSON object. Fix or remove it.") from None

    def rows_of(numbers: Sequence[int], lines: Sequence[str]) -> Rows:
        try:
            records = list(map(FLAT_DECODER.decode, map(str.encode, lines)))
        except msgspec.DecodeError:
            records = list(map(record_of, numbers, lines))
        return _rows_of(columns, numbers, records)

    return logs_of(file, Table(lines, rows_of))


def read_json(file: LogFile) -> Iterator[Log]:
    if not (array := _messages_array(file)):
        raise MarsError(f"{file.path} has no array with speaker and text. Name the keys with --columns.")
    columns = _json_columns(file, array.first_records)
    _note_unused(file, array.first_records[0], columns)

    def items() -> Iterator[tuple[int, bytes]]:
        with exports.refusing_invalid(file, "JSON table"):
            yield from enumerate(exports.raw_items(file, array.path), 1)

    def rows_of(numbers: Sequence[int], items: Sequence[bytes]) -> Rows:
        with exports.refusing_invalid(file, "JSON table"):
            return _rows_of(columns, numbers, [flattened(decoded(item)) for item in items])

    return logs_of(file, Table(items, rows_of), None if array.path == WHOLE_FILE else _channel_of(file))


def _channel_of(file: LogFile) -> Log:
    """The values beside the array, such as `"is_private": true`, speak for all its rows."""
    with exports.refusing_invalid(file, "JSON table"):
        facts = exports.header(file)
    return Log(file.channel, None, [], access="private" if is_private(_access_cells(facts, facts)) else "unknown")


def _access_cells(record: FlatRecord, keys: Iterable[str]) -> dict[str, str]:
    return {key: str(record[key]) for key in access_columns(keys) if key in record}


def _rows_of(columns: dict[str, str], lines: Sequence[int], records: Sequence[FlatRecord]) -> Rows:
    keys = set().union(*records)
    late = {role: role for role in LATE_ROLES if role in keys and role not in columns.values()}
    cells = {role: _cells(records, key) for role, key in (late | columns).items()}
    if access := access_columns(keys):
        cells[PRIVATE] = private_column(_access_cells(record, access) for record in records)
    return Rows(lines, cells)


def _cells(records: Sequence[FlatRecord], key: str) -> list[str]:
    values: list[Any] = list(map(dict.get, records, repeat(key)))
    if set(map(type, values)) == {str}:
        return values
    return [value if type(value) is str else "" if value is None else str(value) for value in values]


JSONL = Reader("jsonl", lambda file: bool(_lines_columns(file)), read_jsonl, shares_files=True)
JSON = Reader("json", lambda file: bool(_messages_array(file)), read_json, shares_files=True)
