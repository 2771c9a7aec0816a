"""Logs on their way from the readers to their channels. They wait on disk, so that no file need fit in memory."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mars_corpus.messages import Log, Message, Origin, from_columns
from mars_corpus.release.schema import STORED_MESSAGE, to_arrow

ORIGIN = pa.struct(
    [
        ("instant", pa.float64()),
        ("id", pa.string()),
        ("reply_id", pa.string()),
        ("reply_author", pa.string()),
        ("mentions", pa.list_(pa.list_(pa.string()))),
        ("thread", pa.string()),
    ]
)


class Piece(NamedTuple):
    """One log in a spool file."""

    day: str | None
    file: int  # the number of the input file that it is from
    path: Path
    start: int
    messages: int


def write_logs(logs: Sequence[Log], file: int, path: Path) -> list[Piece]:
    """One row a message. What a log knows of its people goes into its first row."""
    messages = [message for log in logs for message in log.messages]
    people: list[str | None] = [None] * len(messages)
    pieces, start = [], 0
    for log in logs:
        people[start] = json.dumps({"bystanders": sorted(log.bystanders), "accounts": log.accounts})
        pieces.append(Piece(log.day, file, path, start, len(log.messages)))
        start += len(log.messages)
    table = pa.table(
        {
            "message": to_arrow(messages, STORED_MESSAGE),
            "origin": to_arrow([message.origin for message in messages], ORIGIN),
            "people": pa.array(people, pa.string()),
        }
    )
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return pieces


def read_logs(channel: str, pieces: Sequence[Piece]) -> Iterator[Log]:
    """In the order of their spool files."""
    for path, group in groupby(sorted(pieces, key=lambda piece: piece[1:]), lambda piece: piece.path):
        yield from _logs_in(path, channel, list(group))


def _logs_in(path: Path, channel: str, pieces: Sequence[Piece]) -> Iterator[Log]:
    """A quiet channel has many small pieces, so those of one file are converted together."""
    places = np.concatenate([np.arange(piece.start, piece.start + piece.messages) for piece in pieces])
    with pa.memory_map(str(path)) as source:
        rows = pa.ipc.open_file(source).get_batch(0).take(places)
    origins = (
        repeat(pieces[0].file) if name == "file" else rows["origin"].field(name).to_pylist() for name in Origin._fields
    )
    columns = (rows["message"].field(name).to_pylist() for name in Message._fields if name != "origin")
    messages = iter(from_columns(Message, [*columns, from_columns(Origin, origins)]))
    for piece, people in zip(pieces, map(json.loads, rows["people"].drop_null().to_pylist()), strict=True):
        own = list(islice(messages, piece.messages))
        yield Log(channel, piece.day, own, bystanders=set(people["bystanders"]), accounts=people["accounts"])
