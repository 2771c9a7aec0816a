"""What the JSON exports share: streaming, and what a malformed file or record leads to."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any

import ijson

from mars_corpus.errors import MarsError
from mars_corpus.readers.logfile import LogFile

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
INCOMPLETE = "incomplete record"


class _Utf8:
    """The file as ijson reads it."""

    def __init__(self, file: LogFile) -> None:
        self.blocks = file.blocks()

    def read(self, size: int) -> bytes:
        return next(self.blocks, "").encode() if size else b""


def items(file: LogFile, prefix: str) -> Iterator[Any]:
    """The values at an ijson path such as `messages.item`, one at a time."""
    return ijson.items(_Utf8(file), prefix, use_float=True)


def events(file: LogFile) -> Iterator[tuple[str, str, Any]]:
    return ijson.parse(_Utf8(file), use_float=True)


def header(file: LogFile, needed: str) -> dict[str, Any]:
    """The plain values beside `messages`, by their dotted paths. It reads on past them only for want of `needed`."""
    values = {}
    for path, event, value in events(file):
        if path == "messages" and needed in values:
            break
        if event in ("string", "number", "boolean") and not path.startswith("messages."):
            values[path] = value
    return values


def top_keys(file: LogFile) -> set[str]:
    """The keys of a JSON object, as far as the file's head shows them."""
    keys: set[str] = set()
    if file.head.lstrip().startswith("{"):
        try:
            for path, event, value in ijson.parse(file.head.encode()):
                if not path and event == "map_key":
                    keys.add(value)
        except (ijson.JSONError, UnicodeError):
            pass
    return keys


@contextmanager
def sound(file: LogFile, what: str) -> Iterator[None]:
    """Within the block, broken JSON, a missing key or a wrong type is the file's fault."""
    try:
        yield
    except (ijson.JSONError, *MALFORMED) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise MarsError(f"{file.path} is not a sound {what} ({cause}). Export it again, or move it away.") from None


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
    if not isinstance(value, str | None):
        raise TypeError(value)
    return value or ""
