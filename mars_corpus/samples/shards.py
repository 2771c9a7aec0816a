"""Parquet shards, with rows gathered by index from one array of messages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mars_corpus.documents.document import Document
from mars_corpus.release import CORPUS_SCHEMA, SAMPLE_SCHEMA, TURN, Shard
from mars_corpus.samples.drawing import Draw
from mars_corpus.support.files import file_digest

ROW_GROUP_BYTES = 8 * 2**20


class Place(NamedTuple):
    """Where a sampled document waits for its shard."""

    file: Path
    row: int

    def after(self, rows: int) -> "Place":
        return Place(self.file, self.row + rows)


def set_aside(sampled: Sequence[tuple[Document, Draw]], path: Path) -> None:
    """Write one row per document: its messages and its draw."""
    documents, draws = zip(*sampled, strict=True)
    names = "lines", "times", "speakers", "addressees", "texts"
    columns = [chain.from_iterable(map(attrgetter(name), documents)) for name in names]
    bots = (speaker in document.bots for document in documents for speaker in document.speakers)
    fields = list(CORPUS_SCHEMA.field("messages").type.value_type)
    arrays = [pa.array(list(column), field.type) for column, field in zip([*columns, bots], fields, strict=True)]
    numbers = [
        np.column_stack([draw.at, draw.agents_so_far, draw.label_2, draw.label_10, draw.false]) for draw in draws
    ]
    table = pa.table(
        {
            "day": pa.array([document.day for document in documents], pa.string()),
            "channel": [document.channel for document in documents],
            "messages": _lists(list(map(len, documents)), pa.StructArray.from_arrays(arrays, fields=fields)),
            "draw": _lists([block.size for block in numbers], pa.array(np.concatenate(numbers, None, dtype=np.int32))),
        }
    )
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)


def write_shards(
    folder: Path, language: str, split: str, number: int, names: Sequence[str], places: Sequence[Place], context: int
) -> list[Shard]:
    """Write these documents' shard of the corpus and, if they have samples, their shard of those."""
    parts = []
    for path, group in groupby(places, lambda place: place.file):
        with pa.memory_map(str(path)) as source:
            parts.append(pa.ipc.open_file(source).read_all().take([place.row for place in group]))
    documents = pa.concat_tables(parts).combine_chunks().add_column(0, "document", pa.array(names))
    del parts
    shards = [write_shard(folder, f"{language}-corpus", split, number, [documents.select(CORPUS_SCHEMA.names)])]
    if len(documents["draw"].chunk(0).flatten()):
        shards.append(write_shard(folder, language, split, number, _sample_tables(documents, context)))
    return shards


def write_shard(folder: Path, config: str, split: str, number: int, tables: Iterable[pa.Table]) -> Shard:
    """Each table becomes a row group."""
    (folder / config).mkdir(exist_ok=True)
    path, rows = folder / config / f"{split}-{number:05}", 0
    corpus = config.endswith("-corpus")
    with pq.ParquetWriter(
        path,
        CORPUS_SCHEMA if corpus else SAMPLE_SCHEMA,
        compression="zstd",
        write_statistics=["document"],
        dictionary_pagesize_limit=ROW_GROUP_BYTES,
    ) as writer:
        for table in tables:
            writer.write_table(table)
            rows += len(table)
    sha256 = file_digest(path)
    path = path.rename(f"{path}-{sha256[:16]}.parquet")
    return Shard(config, split, f"{config}/{path.name}", rows, sha256)


def _sample_tables(documents: pa.Table, context: int) -> Iterator[pa.Table]:
    lists, draws = documents["messages"].chunk(0), documents["draw"].chunk(0)
    messages = lists.flatten()
    speakers, texts = messages.field("speaker"), messages.field("text")
    turns = pa.StructArray.from_arrays([messages.field(name) for name, _ in TURN], fields=list(pa.struct(TURN)))

    numbers = draws.flatten().to_numpy().reshape(-1, 13).astype(np.int64)
    owner = np.repeat(np.arange(len(documents)), np.diff(draws.offsets.to_numpy()) // 13)
    first = lists.offsets.to_numpy()[owner]
    at, false = numbers[:, 0] + first, numbers[:, 4:] + first[:, None]
    speaks_next = _next_occurrence(speakers.dictionary_encode().indices.to_numpy())

    sizes = np.diff(np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset))
    before = np.concatenate([[0], np.cumsum(sizes + 40)])
    weight = np.cumsum(before[at + 1] - before[np.maximum(at - context, first)] + sizes[false].sum(1))
    cuts = [0, *np.flatnonzero(np.diff(weight // ROW_GROUP_BYTES)) + 1, len(at)]
    for start, stop in pairwise(cuts):
        rows = slice(start, stop)
        window = at[rows, None] + np.arange(-context, 0)
        inside = window >= first[rows, None]
        # A speaker's last turn in the context is the one whose next turn comes after the response.
        latest = (inside & (speaks_next[np.maximum(window, 0)] > at[rows, None]))[:, ::-1]
        names, lines = documents["document"].chunk(0).take(owner[rows]), messages.field("line").take(at[rows])
        columns = [
            pc.binary_join_element_wise(names, lines.cast(pa.string()), ":"),
            names,
            lines,
            _lists(inside.sum(1), turns.take(window[inside])),
            speakers.take(at[rows]),
            _lists(latest.sum(1), speakers.take(window[:, ::-1][latest])),
            messages.field("addressee").take(at[rows]),
            numbers[rows, 1],
        ]
        for size, labels in ((2, numbers[rows, 2]), (10, numbers[rows, 3])):
            columns += (
                _lists(np.full(len(labels), size), texts.take(_candidates(at[rows], false[rows], size, labels))),
                labels,
            )
        yield pa.Table.from_arrays(columns, schema=SAMPLE_SCHEMA)


def _candidates(true: np.ndarray, false: np.ndarray, size: int, labels: np.ndarray) -> np.ndarray:
    """Rows of `size` candidates, flat, with the true one at its label."""
    chosen = np.arange(size) == labels[:, None]
    candidates = np.empty(chosen.shape, np.int64)
    candidates[chosen], candidates[~chosen] = true, false[:, : size - 1].ravel()
    return candidates.ravel()


def _next_occurrence(values: np.ndarray) -> np.ndarray:
    order = np.argsort(values, kind="stable")
    following = np.full(len(values), len(values))
    same = values[order[1:]] == values[order[:-1]]
    following[order[:-1][same]] = order[1:][same]
    return following


def _lists(lengths: Sequence[int] | np.ndarray, values: pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32), values)
