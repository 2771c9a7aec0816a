"""Logs on their way from the readers to their channels. They wait on disk, so that no file need fit in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import msgpack, structs

from mars_corpus.messages import Log, Message

# Of a log: its messages, its bystanders and its accounts.
DECODER = msgpack.Decoder(tuple[list[Message], set[str], dict[str, list[str]]])


class Piece(NamedTuple):
    """One log in a spool file."""

    day: str | None
    file: int  # the number of the input file that it is from
    run: int  # of that file's records
    path: Path
    start: int
    size: int  # in bytes
    messages: int


def write_logs(logs: Iterable[Log], file: int, run: int, folder: Path) -> Iterator[tuple[Log, Piece]]:
    """Each process adds to a spool file of its own."""
    encoder, path = msgpack.Encoder(enc_hook=_plain), folder / f"spool-{os.getpid()}"
    with path.open("ab") as spool:
        for log in logs:
            start = spool.tell()
            size = spool.write(encoder.encode((log.messages, log.bystanders, log.accounts)))
            yield log, Piece(log.day, file, run, path, start, size, len(log.messages))


def _plain(value: Any) -> Any:
    """A user's reader may give a parser's own kind of string, or numpy's numbers."""
    return "".join(value) if isinstance(value, str) else value.item()


def read_logs(channel: str, pieces: Sequence[Piece]) -> Iterator[Log]:
    """In the order in which one worker would have read them. Each message gets its log's day and file."""
    for path, group in groupby(sorted(pieces, key=lambda piece: piece[1:]), lambda piece: piece.path):
        with path.open("rb") as spool:
            for piece in group:
                spool.seek(piece.start)
                messages, bystanders, accounts = DECODER.decode(spool.read(piece.size))
                for message in messages:  # they are new, so no one else holds them
                    structs.force_setattr(message, "day", piece.day)
                    structs.force_setattr(message.origin, "file", piece.file)
                yield Log(channel, piece.day, messages, bystanders=bystanders, accounts=accounts)
