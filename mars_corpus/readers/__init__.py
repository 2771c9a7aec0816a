"""From files to logs: one small reader for each format."""

from collections.abc import Sequence

from mars_corpus.errors import MarsError
from mars_corpus.readers.discord import DISCORD
from mars_corpus.readers.irc.clients import IRC
from mars_corpus.readers.irc.ubuntu import UBUNTU
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.matrix import MATRIX
from mars_corpus.readers.slack import SLACK
from mars_corpus.readers.tables.delimited import CSV
from mars_corpus.readers.tables.records import JSON, JSONL
from mars_corpus.readers.telegram import TELEGRAM
from mars_corpus.readers.whatsapp import WHATSAPP
from mars_corpus.readers.zulip import ZULIP

__all__ = ["READERS", "LogFile", "Reader", "choose_reader", "reader_named"]

# The first that recognises a file reads it. Exports and tables go before `irc`, since they can quote its lines.
READERS: tuple[Reader, ...] = (
    UBUNTU,
    DISCORD,
    MATRIX,
    TELEGRAM,
    ZULIP,  # before Slack, since a topic's file may have the name of one of Slack's indexes
    SLACK,
    JSONL,
    JSON,
    CSV,
    WHATSAPP,
    IRC,
)


def choose_reader(file: LogFile, readers: Sequence[Reader] = READERS) -> Reader | None:
    """The reader that --format names, or else the first that recognises the file."""
    if not file.head.strip():
        return None
    if file.options.format:
        return reader_named(file.options.format, readers)
    return next((reader for reader in readers if reader.recognises(file)), None)


def reader_named(name: str, readers: Sequence[Reader] = READERS) -> Reader:
    known = {reader.name: reader for reader in reversed(readers)}
    if name not in known:
        raise MarsError(f"Unknown format {name!r}. Choose from: {', '.join(reader.name for reader in readers)}.")
    return known[name]
