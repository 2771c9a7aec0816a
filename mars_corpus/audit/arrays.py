"""One shard's samples and messages as arrays of numbers, each of which stands for a text or a name."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mars_corpus.release.numbers import TextNumbers, into_rows, whole
from mars_corpus.release.schema import SIZES


class SampleArrays(NamedTuple):
    """Contexts end in the last column, and 0 pads."""

    document: np.ndarray
    line: np.ndarray
    texts: np.ndarray  # [N, C] of the context
    speakers: np.ndarray  # [N, C]
    speaker: np.ndarray
    addressee: np.ndarray
    candidates: np.ndarray  # [N, C]
    responses_2: np.ndarray
    responses_10: np.ndarray
    label_2: np.ndarray
    label_10: np.ndarray

    @classmethod
    def of(cls, table: pa.Table, number: TextNumbers, width: int) -> "SampleArrays":
        """Of rows that are `in_range`."""
        turns = whole(pc.list_flatten(table["context"]))
        filled = np.arange(width) >= width - _lengths(table["context"])[:, None]
        return cls(
            texts=into_rows(number(turns.field("text")), filled),
            speakers=into_rows(number(turns.field("speaker")), filled),
            candidates=number.rows(table["addressee_candidates"], width),
            **{name: number(table[name]) for name in ("document", "speaker", "addressee")},
            **{name: table[name].to_numpy() for name in ("line", "label_2", "label_10")},
            **{f"responses_{size}": number.rows(table[f"responses_{size}"], size) for size in SIZES},
        )

    @property
    def true(self) -> np.ndarray:
        return self.responses_10[np.arange(len(self.line)), self.label_10]

    @property
    def false(self) -> np.ndarray:
        """At |R| = 2."""
        return self.responses_2[np.arange(len(self.line)), 1 - self.label_2]


class MessageArrays(NamedTuple):
    document: np.ndarray
    line: np.ndarray
    speaker: np.ndarray
    addressee: np.ndarray
    text: np.ndarray

    @classmethod
    def of(cls, table: pa.Table, number: TextNumbers) -> "MessageArrays":
        messages = whole(pc.list_flatten(table["messages"]))
        return cls(
            document=np.repeat(number(table["document"]), _lengths(table["messages"])),
            line=messages.field("line").to_numpy(),
            **{name: number(messages.field(name)) for name in ("speaker", "addressee", "text")},
        )


def in_range(table: pa.Table, width: int) -> np.ndarray:
    """[N] Whether a row's labels and lists have the right sizes."""
    fits = (_lengths(table["context"]) <= width) & (_lengths(table["addressee_candidates"]) <= width)
    for size in SIZES:
        fits &= (_lengths(table[f"responses_{size}"]) == size) & np.isin(table[f"label_{size}"].to_numpy(), range(size))
    return fits


def _lengths(lists: pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()
