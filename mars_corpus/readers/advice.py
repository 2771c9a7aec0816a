"""What to tell the user of a file that no reader understands."""

import re

from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.tables.columns import KNOWN, REQUIRED
from mars_corpus.readers.tables.delimited import DELIMITERS, LIKE_A_TIME, TABLE_NAME, first_row
from mars_corpus.readers.tables.records import first_json_lines, json_arrays

SPREADSHEET = re.compile(r".*\.(?:xls[xmb]?|ods|numbers)", re.IGNORECASE)
SHOWN_COLUMNS = 25


def advice(file: LogFile) -> str:
    name = file.where.name
    if SPREADSHEET.fullmatch(name):
        return f"{name} is a spreadsheet. Save it as CSV, and build from that."
    if name.lower().endswith(".zip"):
        return f"{name} is a zip inside a zip. Unpack the outer one."
    record = next(first_json_lines(file), None) or next((record for _, record in json_arrays(file)), None)
    if record and len(record) >= len(REQUIRED):
        return _columns_advice(file, {key: str(value) for key, value in record.items()}, list(record))

    lines = file.head.lstrip().splitlines(keepends=True)
    cells = first_row(lines, max(DELIMITERS, key=lines[0].count))
    if len(cells) >= len(REQUIRED) and TABLE_NAME.search(file.name):
        below = first_row(lines[1:], max(DELIMITERS, key=lines[0].count))
        has_header = not any(map(LIKE_A_TIME.fullmatch, cells)) and len(below) == len(cells)
        examples = {str(position): cell for position, cell in enumerate(below if has_header else cells, 1)}
        return _columns_advice(file, examples, [f"{position} {cell!r:.30}" for position, cell in enumerate(cells, 1)])
    return f"{name} is in no format that we understand. Its first line: {lines[0].strip()[:100]!r}. See --format."


def _columns_advice(file: LogFile, examples: dict[str, str], shown: list[str]) -> str:
    """With a guess at the option: the value that is most like a time, the longest text, and a short name."""
    words = {key: value for key, value in examples.items() if not re.fullmatch(r"[\d\W_a-fTZ]*", value)}
    guesses = {
        "time": next((key for key, value in examples.items() if re.search(r"\d:\d\d|^1\d{9}", value[:30])), None),
        "speaker": next((key for key in sorted(words, key=lambda key: "/" in words[key] or "#" in words[key])), None),
        "text": max(words, key=lambda key: (words[key].count(" "), len(words[key])), default=None),
    }
    option = ",".join(f"{role}={key or 'COLUMN'}" for role, key in guesses.items())
    return (
        f"{file.where.name} is a table whose columns we cannot map: {', '.join(shown[:SHOWN_COLUMNS])}. "
        f"Say which is which, perhaps --columns {option} (also: {', '.join(list(KNOWN)[len(REQUIRED) :])})."
    )
