"""One small reader per log format."""

from collections.abc import Sequence

from mars_corpus.errors import MarsError
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.eggdrop import EGGDROP
from mars_corpus.readers.irssi import IRSSI
from mars_corpus.readers.slack import SLACK
from mars_corpus.readers.table import CSV, JSONL
from mars_corpus.readers.telegram import TELEGRAM
from mars_corpus.readers.ubuntu import UBUNTU
from mars_corpus.readers.weechat import WEECHAT
from mars_corpus.readers.znc import ZNC

__all__ = ["READERS", "LogFile", "Reader", "choose_reader", "reader_named"]

# The first that recognises a file reads it. Tables go first, because their cells can quote lines of the others.
READERS: tuple[Reader, ...] = (JSONL, TELEGRAM, SLACK, CSV, WEECHAT, ZNC, EGGDROP, UBUNTU, IRSSI)


def choose_reader(file: LogFile, name: str | None = None, readers: Sequence[Reader] = READERS) -> Reader | None:
    """The reader called `name`, or else the first that recognises the file."""
    if file.is_attachment or not file.text.strip():
        return None
    if name:
        return reader_named(name, readers)
    return next((reader for reader in readers if reader.recognises(file)), None)


def reader_named(name: str, readers: Sequence[Reader] = READERS) -> Reader:
    known = {reader.name: reader for reader in readers}
    if name not in known:
        raise MarsError(f"Unknown format {name!r}. Choose from: {', '.join(known)}.")
    return known[name]
