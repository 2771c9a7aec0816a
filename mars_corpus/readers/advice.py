"""What to tell the user of a file that no reader understands."""

import re
from itertools import islice
from typing import NamedTuple

from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.tables.columns import KNOWN, NO_COLUMN, REQUIRED, holds_a_time
from mars_corpus.readers.tables.delimited import DELIMITERS, LIKE_A_TIME, TABLE_NAME, first_row
from mars_corpus.readers.tables.records import first_json_lines, json_arrays

SPREADSHEET = re.compile(r".*\.(?:xls[xmb]?|ods|numbers)", re.IGNORECASE)
SHOWN_COLUMNS = 25
SEARCHED_ARRAYS = 20


class Advice(NamedTuple):
    kind: str  # equal for files that need the same advice, which is then given once
    text: str


def advice(file: LogFile) -> Advice:
    name = file.where.name
    if SPREADSHEET.fullmatch(name):
        return Advice("spreadsheet", f"{name} is a spreadsheet. Save it as CSV, and build from that.")
    if name.lower().endswith(".zip"):
        return Advice("zip", f"{name} is a zip inside a zip. Unpack the outer one.")
    if "\0" in file.head or "\ufffd" in file.head:
        return Advice("encoding", file.wrong_encoding())
    records = (
        next(first_json_lines(file), None),
        *(array.first_records[0] for array in islice(json_arrays(file), SEARCHED_ARRAYS)),
    )
    if record := next((record for record in records if record and len(record) > 1), None):
        examples = {key: str(value) for key, value in record.items()}
        return Advice(" ".join(sorted(record)), _columns_advice(file, examples, list(record)))

    lines = file.head.lstrip().splitlines(keepends=True)
    cells = first_row(lines, max(DELIMITERS, key=lines[0].count))
    if len(cells) > 1 and TABLE_NAME.search(file.name):
        below = first_row(lines[1:], max(DELIMITERS, key=lines[0].count))
        has_header = not any(map(LIKE_A_TIME.fullmatch, cells)) and len(below) in (0, len(cells))
        examples = {str(position): cell for position, cell in enumerate(below if has_header else cells, 1)}
        if has_header and all(map(str.isidentifier, cells)):
            examples = dict(zip(cells, below, strict=False))
        shown = [f"{position} {cell!r:.30}" for position, cell in enumerate(cells, 1)]
        return Advice(
            " ".join(cells) if has_header else f"{len(cells)} columns", _columns_advice(file, examples, shown)
        )
    first_line = lines[0].strip()[:100]
    return Advice(
        file.path.suffix, f"{name} is in no format that we understand. Its first line: {first_line!r}. See --format."
    )


def _columns_advice(file: LogFile, examples: dict[str, str], shown: list[str]) -> str:
    """With a guess at the option: the value that is most like a time, the longest text, and a short name."""
    words = {key: value for key, value in examples.items() if not re.fullmatch(r"[\d\W_a-fTZ]*", value)}
    guesses = {
        "time": next((key for key, value in examples.items() if holds_a_time(value)), NO_COLUMN),
        "speaker": next((key for key in sorted(words, key=lambda key: "/" in words[key] or "#" in words[key])), None),
        "text": max(words, key=lambda key: (words[key].count(" "), len(words[key])), default=None),
    }
    option = ",".join(f"{role}={key or 'COLUMN'}" for role, key in guesses.items())
    return (
        f"{file.where.name} is a table whose columns we cannot map: {', '.join(shown[:SHOWN_COLUMNS])}. "
        f"Say which is which, perhaps --columns {option} (also: {', '.join(list(KNOWN)[len(REQUIRED) :])})."
    )
