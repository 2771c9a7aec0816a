"""One small reader per log format."""

from collections.abc import Sequence

from mars_corpus.errors import MarsError
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.ubuntu import UBUNTU

__all__ = ["READERS", "LogFile", "Reader", "choose_reader", "reader_named"]

READERS: tuple[Reader, ...] = (UBUNTU,)  # the first that recognises a file reads it


def choose_reader(file: LogFile, name: str | None = None, readers: Sequence[Reader] = READERS) -> Reader | None:
    """The reader called `name`, or else the first that recognises the file."""
    if name:
        return reader_named(name, readers)
    return next((reader for reader in readers if reader.recognises(file)), None)


def reader_named(name: str, readers: Sequence[Reader] = READERS) -> Reader:
    known = {reader.name: reader for reader in readers}
    if name not in known:
        raise MarsError(f"Unknown format {name!r}. Choose from: {', '.join(known)}.")
    return known[name]
