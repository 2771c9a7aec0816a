"""JSON Lines and JSON arrays, flat or nested."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import ijson

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers import exports
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.tables.columns import KNOWN, find_columns
from mars_corpus.readers.tables.rows import FIRST_LINES, Cells, logs_of, note_unused


def flattened(record: Any, prefix: str = "") -> dict[str, Any]:
    """A JSON record's plain values by their dotted paths. A list's items go by their positions, from 1."""
    flat = {}
    for key, value in record.items() if isinstance(record, dict) else enumerate(record, 1):
        if isinstance(value, dict | list):
            flat.update(flattened(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def first_json_lines(file: LogFile) -> Iterator[dict[str, Any]]:
    for line in file.head.split("\n", FIRST_LINES)[:FIRST_LINES]:
        if line.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                yield flattened(json.loads(line))


def json_arrays(file: LogFile) -> Iterator[tuple[str, dict[str, Any]]]:
    """The ijson path and the first records of each array of objects that begins in the file's head."""
    if not re.match(r"\s*(?:\{|\[\s*[\[{])", file.head):
        return
    paths: dict[str, None] = {}
    with suppress(ijson.JSONError, UnicodeError):
        for path, event, _ in ijson.parse(file.head.encode()):
            if event in ("start_map", "start_array") and path.split(".").count("item") == 1 and path.endswith("item"):
                paths[path] = None
    for path in paths:
        with suppress(ijson.JSONError, UnicodeError, RecursionError):
            for record in islice(ijson.items(file.head.encode(), path, use_float=True), FIRST_LINES):
                if isinstance(record, dict | list):
                    yield path, flattened(record)


def _json_columns(file: LogFile, records: Iterable[dict[str, Any]]) -> dict[str, str]:
    """A key may be missing from some records, so the first few are looked at together."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not keys:
        return {}
    return find_columns(keys, file.options.columns, file.needs_times) or find_columns(keys, (), file.needs_times)


def _array_columns(file: LogFile) -> tuple[str, dict[str, str]] | None:
    arrays: dict[str, list[dict[str, Any]]] = {}
    for path, record in json_arrays(file):
        arrays.setdefault(path, []).append(record)
    found = ((path, _json_columns(file, records)) for path, records in arrays.items())
    return next(((path, columns) for path, columns in found if columns), None)


def read_jsonl(file: LogFile) -> Iterator[Log]:
    columns = _json_columns(file, first_json_lines(file))
    if not columns:
        raise MarsError(f"{file.path} has no keys for time, speaker and text. Name them with --columns.")
    note_unused(file, next(first_json_lines(file)), columns.values())

    def rows() -> Iterator[tuple[int, Cells]]:
        for number, line in enumerate(file.stream_lines(), 1):
            try:
                yield number, _json_cells(json.loads(line) if line.strip() else {}, columns)
            except exports.MALFORMED:
                raise MarsError(f"{file.path}, line {number}, is not a whole JSON object. Fix or remove it.") from None

    return logs_of(file, rows)


def read_json(file: LogFile) -> Iterator[Log]:
    if not (found := _array_columns(file)):
        raise MarsError(f"{file.path} has no array with time, speaker and text. Name the keys with --columns.")
    path, columns = found
    note_unused(file, next(record for place, record in json_arrays(file) if place == path), columns.values())

    def rows() -> Iterator[tuple[int, Cells]]:
        with exports.sound(file, "JSON table"):
            for number, record in enumerate(exports.items(file, path), 1):
                yield number, _json_cells(record, columns)

    return logs_of(file, rows)


def _json_cells(record: Any, columns: dict[str, str]) -> Cells:
    flat = flattened(record)
    values = {role: flat[role] for role in KNOWN if role in flat and role not in columns.values()}  # seen only now
    values |= {role: flat.get(key) for role, key in columns.items()}
    return {role: "" if value is None else str(value) for role, value in values.items()}


JSONL = Reader("jsonl", lambda file: bool(_json_columns(file, first_json_lines(file))), read_jsonl, shares_files=True)
JSON = Reader("json", lambda file: bool(_array_columns(file)), read_json, shares_files=True)
