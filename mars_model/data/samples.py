"""One language's split as small integer arrays over a list of its distinct texts. No torch."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mars_corpus.release import Release

NOBODY, OUTSIDER = -1, -2  # in place of a slot: no one, and someone who does not speak in the context
INPUT_COLUMNS = ["context", "speaker", "addressee_candidates", "responses_10"]


@dataclass
class Inputs:
    """All that a model may see. Slot 0 is the responder, and slot k the k-th addressee candidate.

    Contexts end in the last column. Text 0 is empty, and pads.
    """

    language: str
    texts: list[str]
    context: np.ndarray  # [N, C] texts
    speakers: np.ndarray  # [N, C] slots; NOBODY where padded
    addressees: np.ndarray  # [N, C] slots, NOBODY or OUTSIDER
    minutes: np.ndarray  # [N, C] since midnight
    names: np.ndarray  # [N, C + 1] texts: each slot's nick
    responses: np.ndarray  # [N, R] texts

    def __len__(self) -> int:
        return len(self.context)

    def take(self, rows: np.ndarray | slice, responses: np.ndarray | None = None) -> "Inputs":
        arrays: dict[str, Any] = {field.name: getattr(self, field.name)[rows] for field in fields(self)[2:]}
        if responses is not None:
            arrays["responses"] = responses
        return replace(self, **arrays)

    @property
    def slots(self) -> np.ndarray:
        """[N] How many slots each row uses."""
        return np.maximum(self.speakers.max(1), 0).astype(np.int64) + 1


@dataclass
class Samples:
    """Inputs, and what only the trainer and the evaluator may see."""

    inputs: Inputs
    ids: list[str]
    documents: np.ndarray  # [N] numbered from 0; a document's samples stand together, in order
    agents_so_far: np.ndarray  # [N]
    addressee: np.ndarray  # [N] slot, or OUTSIDER
    label: np.ndarray  # [N] among the 10 responses
    pair: np.ndarray  # [N, 2] where the responses of |R| = 2 stand among the 10

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: np.ndarray) -> "Samples":
        documents = np.unique(self.documents[rows], return_inverse=True)[1]
        rest = (array[rows] for array in (self.agents_so_far, self.addressee, self.label, self.pair))
        return Samples(self.inputs.take(rows), [self.ids[row] for row in rows], documents, *rest)

    def columns(self, size: int) -> np.ndarray:
        """[N, size] Where that task's candidates stand among the 10."""
        return self.pair if size == 2 else np.broadcast_to(np.arange(10), (len(self), 10))

    @property
    def true_responses(self) -> np.ndarray:
        return self.inputs.responses[np.arange(len(self)), self.label]


class Numbering:
    """Numbers texts, so that each distinct one is held and encoded once."""

    def __init__(self) -> None:
        self.numbers = {"": 0}

    def __call__(self, strings: pa.Array | pa.ChunkedArray) -> np.ndarray:
        encoded = _whole(strings).fill_null("").dictionary_encode()
        numbers = [self.numbers.setdefault(text, len(self.numbers)) for text in encoded.dictionary.to_pylist()]
        return np.array(numbers, np.int32)[encoded.indices.to_numpy()]

    def rows(self, lists: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
        return _pad(self(pc.list_flatten(lists)), pc.list_value_length(lists).to_numpy(), width, 0)


def load_samples(release: Release, language: str, split: str) -> Samples:
    """Reads one row group at a time, so memory goes to the distinct texts and about 250 bytes a sample."""
    release.require([language], split)
    number, width = Numbering(), release.manifest["options"]["context"]
    ids: list[str] = []
    parts = []
    for table in release.tables(language, split):
        ids += table["id"].to_pylist()
        arrays = input_arrays(table, number, width, 10)
        pair = (number.rows(table["responses_2"], 2)[:, :, None] == arrays["responses"][:, None]).argmax(2)
        label = table["label_10"].to_numpy()
        pair[np.arange(len(label)), table["label_2"].to_numpy()] = label
        arrays |= {
            "documents": number(table["document"]),
            "agents_so_far": table["agents_so_far"].to_numpy(),
            "addressee": _slots(number(table["addressee"])[:, None], arrays["names"])[:, 0],
            "label": label,
            "pair": pair.astype(np.int8),
        }
        parts.append(arrays)
    joined = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    inputs = Inputs(language, list(number.numbers), *(joined.pop(field.name) for field in fields(Inputs)[2:]))
    joined["documents"] = np.concatenate([[0], np.cumsum(np.diff(joined["documents"]) != 0)])
    return Samples(inputs, ids, **joined)


def load_all(release: Release, languages: Iterable[str], split: str) -> dict[str, Samples]:
    return {language: load_samples(release, language, split) for language in languages}


def input_arrays(table: pa.Table, number: Numbering, width: int, responses: int) -> dict[str, np.ndarray]:
    """The arrays of Inputs, from INPUT_COLUMNS and no other."""
    contexts, speaker, candidates, texts = (table[name] for name in INPUT_COLUMNS)
    turns, lengths = _whole(pc.list_flatten(contexts)), pc.list_value_length(contexts).to_numpy()

    def column(values: np.ndarray) -> np.ndarray:
        return _pad(values, lengths, width, width - lengths[:, None])

    clock = turns.field("time").dictionary_encode()
    minutes = np.array([60 * int(time[:2]) + int(time[3:5]) for time in clock.dictionary.to_pylist()], np.int16)
    names = np.column_stack([number(speaker), number.rows(candidates, width)])
    return {
        "context": column(number(turns.field("text"))),
        "speakers": _slots(column(number(turns.field("speaker"))), names),
        "addressees": _slots(column(number(turns.field("addressee"))), names),
        "minutes": column(minutes[clock.indices.to_numpy()]),
        "names": names,
        "responses": number.rows(texts, responses),
    }


def _slots(nicks: np.ndarray, names: np.ndarray) -> np.ndarray:
    same = nicks[:, :, None] == names[:, None]
    return np.where(nicks == 0, NOBODY, np.where(same.any(2), same.argmax(2), OUTSIDER)).astype(np.int8)


def _pad(values: np.ndarray, lengths: np.ndarray, width: int, start: np.ndarray | int) -> np.ndarray:
    rows = np.zeros((len(lengths), width), values.dtype)
    places = np.arange(width) - start
    rows[(places >= 0) & (places < lengths[:, None])] = values
    return rows


def _whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
