"""What the JSON exports share: streaming, and what a malformed file or record leads to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from types import TracebackType
from typing import Any

import ijson

from mars_corpus.errors import MarsError
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.mending import decoded
from mars_corpus.readers.outlines import ITEMS, outline

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{])')
BULK_KEYS = {"messages", "chats"}  # under which exports keep their messages
INCOMPLETE = "incomplete record"


def raw_items(file: LogFile, path: str, level: int = 1, multiple_values: bool = False) -> Iterator[bytes]:
    """Those of the array at a path such as `messages`, not yet `decoded`. The rest is as for `outline`."""
    events = outline(file, level, multiple_values)
    return chain.from_iterable(value for place, event, value in events if event == ITEMS and place == path)


def items(file: LogFile, path: str, level: int = 1, multiple_values: bool = False) -> Iterator[Any]:
    return map(decoded, raw_items(file, path, level, multiple_values))


def header(file: LogFile, needed: str | None = None) -> dict[str, Any]:
    """The plain values outside arrays, by their dotted paths. It stops at `messages` if it has the one `needed`."""
    values = {}
    for path, event, value in outline(file):
        if path == "messages" and needed in values:
            break
        if event in ("string", "number", "boolean"):
            values[path] = value
    return values


def top_keys(file: LogFile) -> set[str]:
    """The keys of a JSON object: those in the file's head, and those that come before its messages."""
    if file.top_keys is None:
        file.top_keys = set()
        if STARTS_AS_JSON.match(file.head) and file.head.lstrip().startswith("{"):
            file.top_keys.update(_keys_in(outline(file, text=[file.head])))
            later = _keys_in(outline(file))
            while file.top_keys.isdisjoint(BULK_KEYS) and (key := next(later, None)) is not None:
                file.top_keys.add(key)
    return file.top_keys


def _keys_in(events: Iterable[tuple[str, str, Any]]) -> Iterator[str]:
    with suppress(ijson.JSONError, UnicodeError):
        yield from (value for path, event, value in events if not path and event == "map_key")


@contextmanager
def refusing_invalid(file: LogFile, what: str) -> Iterator[None]:
    """Within the block, broken JSON, a missing key or a wrong type is the file's fault."""
    try:
        yield
    except (ijson.JSONError, *MALFORMED) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        cause = cause.partition(" (byte ")[0]  # which counts from the record's start, and not from the file's
        raise MarsError(f"{file.path} is not a valid {what} ({cause}). Replace it, or move it away.") from None


class DroppingIncomplete:
    """Within a `with` block, a record that lacks what a message needs is counted and passed over."""

    def __init__(self, file: LogFile) -> None:
        self.file = file

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> bool:
        if isinstance(error, MALFORMED):
            self.file.dropped[INCOMPLETE] += 1
        return isinstance(error, MALFORMED)


def names_of(*names: Any) -> list[str]:
    """Those that are given, each once."""
    return [str(name) for name in dict.fromkeys(names) if name]


def text_of(value: Any) -> str:
    if not isinstance(value, str) and value is not None:
        raise TypeError(value)
    return value or ""
