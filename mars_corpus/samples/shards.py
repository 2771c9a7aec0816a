"""From sampled documents to the tables of a shard. Rows are gathered by position from one array of messages."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mars_corpus.documents.document import Document
from mars_corpus.release.schema import CORPUS_SCHEMA, ROW_GROUP_BYTES, SAMPLE_SCHEMA, TURN, from_arrow, to_arrow
from mars_corpus.samples.drawing import FALSE_RESPONSES, Draw, Sampled

TURN_BYTES = 40  # roughly, of a context message beside its text


class ScratchRow(NamedTuple):
    """Where a sampled document waits for its shard."""

    file: Path
    row: int


def set_aside(sampled: Sequence[Sampled], path: Path) -> list[ScratchRow]:
    """Write one row per document: its lead-in and messages, and its draw."""
    if not sampled:
        return []
    chats, draws, _ = zip(*sampled, strict=True)
    messages = [chat.messages for chat in chats]
    columns = {name: np.concatenate([getattr(draw, name) for draw in draws]) for name in Draw._fields}
    columns["false"] = pa.FixedSizeListArray.from_arrays(columns["false"].ravel().astype(np.int32), FALSE_RESPONSES)
    samples = pa.StructArray.from_arrays(list(columns.values()), names=list(columns))
    table = pa.table(
        {
            "day": pa.array([chat.document.day for chat in chats], pa.string()),
            "channel": [chat.document.channel for chat in chats],
            "messages": _lists(list(map(len, messages)), to_arrow(list(chain.from_iterable(messages)))),
            "lead_in": [len(chat.lead_in) for chat in chats],
            "samples": _lists([len(draw.position) for draw in draws], samples),
        }
    )
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return [ScratchRow(path, row) for row in range(len(sampled))]


def gather(names: Sequence[str], rows: Sequence[ScratchRow]) -> pa.Table:
    """The documents that were set aside in `rows`, under their final names."""
    parts = []
    for path, group in groupby(rows, lambda place: place.file):
        with pa.memory_map(str(path)) as source:
            table = pa.ipc.open_file(source).read_all()
            parts += [table.slice(place.row, 1) for place in group]
    return pa.concat_tables(parts).combine_chunks().add_column(0, "document", pa.array(names))


def corpus_table(documents: pa.Table) -> pa.Table:
    """Less the lead-ins, which the corpus holds in their own documents."""
    table, lead_ins = documents.select(CORPUS_SCHEMA.names), documents["lead_in"].to_numpy()
    if not lead_ins.any():
        return table
    lengths = pc.list_value_length(table["messages"]).to_numpy() - lead_ins
    own = table["messages"].chunk(0).flatten().take(np.arange(lengths.sum()) + lead_ins.cumsum().repeat(lengths))
    return table.drop_columns("messages").append_column("messages", _lists(lengths, own))


def documents_in(corpus: pa.Table) -> list[Document]:
    columns = zip(corpus["channel"], corpus["day"], corpus["messages"], strict=True)
    return [Document(channel.as_py(), day.as_py(), from_arrow(rows.values)) for channel, day, rows in columns]


def sample_tables(documents: pa.Table, context: int) -> Iterator[pa.Table]:
    """The samples of gathered documents, a row group at a time."""
    messages = documents["messages"].chunk(0).flatten()
    samples = documents["samples"].chunk(0).flatten()
    if not len(samples):
        return
    speakers, texts = messages.field("speaker"), messages.field("text")
    turns = pa.StructArray.from_arrays([messages.field(name) for name in TURN.names], fields=TURN)
    speaks_next = next_occurrence(speakers.dictionary_encode().indices.to_numpy())

    # From here on, positions count all the documents' messages in a row.
    owner = np.repeat(np.arange(len(documents)), pc.list_value_length(documents["samples"]).to_numpy())
    lengths = pc.list_value_length(documents["messages"]).to_numpy()
    document_start = (np.cumsum(lengths) - lengths)[owner]
    true = document_start + samples.field("position").to_numpy()
    false = document_start[:, None] + samples.field("false").flatten().to_numpy().reshape(-1, FALSE_RESPONSES)
    context_start = np.maximum(true - context, document_start)

    for rows in _row_groups(texts, context_start, true, false):
        window = true[rows, None] + np.arange(-context, 0)
        inside = window >= context_start[rows, None]
        # A speaker's last turn in the context is the one whose next turn comes after the response.
        last_turn = inside & (speaks_next[np.maximum(window, 0)] > true[rows, None])
        latest_first = window[:, ::-1][last_turn[:, ::-1]]
        names = documents["document"].chunk(0).take(owner[rows])
        lines = messages.field("line").take(true[rows])
        columns = {
            "id": pc.binary_join_element_wise(names, lines.cast(pa.string()), ":"),
            "document": names,
            "line": lines,
            "context": _lists(inside.sum(1), turns.take(window[inside])),
            "speaker": speakers.take(true[rows]),
            "addressee_candidates": _lists(last_turn.sum(1), speakers.take(latest_first)),
            "addressee": messages.field("addressee").take(true[rows]),
            "agents_so_far": samples.field("agents_so_far")[rows],
        }
        for size in (2, 10):
            labels = samples.field(f"label_{size}")[rows].to_numpy()
            candidates = _candidates(true[rows], false[rows, : size - 1], labels)
            columns[f"responses_{size}"] = _lists(np.full(len(labels), size), texts.take(candidates.ravel()))
            columns[f"label_{size}"] = labels
        yield pa.table(columns, schema=SAMPLE_SCHEMA)


def next_occurrence(values: np.ndarray) -> np.ndarray:
    """For each value, the position of the next equal one, or else the length."""
    order = np.argsort(values, kind="stable")
    same = values[order[1:]] == values[order[:-1]]
    following = np.full(len(values), len(values))
    following[order[:-1][same]] = order[1:][same]
    return following


def _row_groups(texts: pa.Array, context_start: np.ndarray, true: np.ndarray, false: np.ndarray) -> Iterator[slice]:
    """Runs of samples that hold about ROW_GROUP_BYTES each."""
    text_bytes = pc.binary_length(texts).to_numpy()
    bytes_before = np.concatenate([[0], np.cumsum(text_bytes + TURN_BYTES)])
    sample_bytes = bytes_before[true + 1] - bytes_before[context_start] + text_bytes[false].sum(1)
    group = np.cumsum(sample_bytes) // ROW_GROUP_BYTES
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(group)) + 1, len(true)]):
        yield slice(start, stop)


def _candidates(true: np.ndarray, false: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row of `false`, with the true one put in at its label."""
    is_true = np.arange(false.shape[1] + 1) == labels[:, None]
    candidates = np.empty(is_true.shape, np.int64)
    candidates[is_true] = true
    candidates[~is_true] = false.ravel()
    return candidates


def _lists(lengths: Sequence[int] | np.ndarray, values: pa.Array) -> pa.ListArray:
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)
