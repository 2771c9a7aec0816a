"""One language's split as small integer arrays over a list of its distinct texts. No torch."""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mars_corpus.errors import MarsError
from mars_corpus.live import message_language, two_languages
from mars_corpus.release import Release
from mars_corpus.release.numbers import TextNumbers, into_rows, whole
from mars_model.chat.inputs import INPUT_ARRAYS, NOBODY, OUTSIDER, Inputs
from mars_model.chat.turns import MINUTES_A_DAY

INPUT_COLUMNS = ["context", "speaker", "addressee_candidates", "responses_10"]
CANDIDATES = 10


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
        return Samples(
            inputs=self.inputs.take(rows),
            ids=[self.ids[row] for row in rows],
            documents=np.unique(self.documents[rows], return_inverse=True)[1],
            agents_so_far=self.agents_so_far[rows],
            addressee=self.addressee[rows],
            label=self.label[rows],
            pair=self.pair[rows],
        )

    def latest(self, count: int) -> "Samples":
        """The same samples and responses, with a shorter context."""
        inputs = self.inputs.latest(count)
        addressee = np.where(self.addressee < inputs.slots, self.addressee, OUTSIDER)
        return replace(self, inputs=inputs, addressee=addressee)

    def columns(self, size: int) -> np.ndarray:
        """[N, size] Where that task's candidates stand among the 10."""
        return self.pair if size == 2 else np.broadcast_to(np.arange(CANDIDATES), (len(self), CANDIDATES))

    @property
    def true_responses(self) -> np.ndarray:
        return self.inputs.responses[np.arange(len(self)), self.label]

    @property
    def document_names(self) -> list[str]:
        first_rows = np.unique(self.documents, return_index=True)[1]
        return [self.ids[row].rpartition(":")[0] for row in first_rows]

    @cached_property
    def is_mixed(self) -> np.ndarray:
        """[N] Whether the people in the context write in two languages. A repeated text counts once."""
        texts, contexts = self.inputs.texts, self.inputs.context
        languages = {text: message_language(texts[text]) for text in np.unique(contexts).tolist()}
        used = (map(languages.get, dict.fromkeys(context)) for context in contexts.tolist())
        return np.array([bool(two_languages(some)) for some in used], bool)

    @cached_property
    def hashes(self) -> np.ndarray:
        """[N] A hash of the true response and of the message before it. No option of a build changes it."""
        inputs = self.inputs
        exchanges = zip(inputs.minutes[:, -1] % MINUTES_A_DAY, inputs.context[:, -1], self.true_responses, strict=True)
        said = (f"{minute} {inputs.texts[before]}\n{inputs.texts[true]}" for minute, before, true in exchanges)
        return np.fromiter((zlib.crc32(text.encode()) for text in said), np.uint32)


def context_length(release: Release, asked: int | None) -> int:
    """How many messages of each context to read. By default, all that the release has."""
    built = release.manifest["options"]["context"]
    if asked is not None and not 1 <= asked <= built:
        raise MarsError(
            f"--context {asked} must be between 1 and the {built} messages that {release.folder} has. "
            "For more, build it again with a longer --context."
        )
    return asked or built


def load_samples(release: Release, language: str, split: str) -> Samples:
    """Reads one row group at a time, so memory goes to the distinct texts and about 300 bytes a sample."""
    release.require([language], split)
    number, width = TextNumbers(), release.manifest["options"]["context"]
    document_number = TextNumbers()
    ids: list[str] = []
    parts = []
    for table in release.tables(language, split, encoded=True):
        ids += table["id"].to_pylist()
        arrays = input_arrays(table, number, width, CANDIDATES)
        arrays["documents"] = document_number(table["document"]) - 1
        arrays["agents_so_far"] = table["agents_so_far"].to_numpy()
        arrays["addressee"] = _slots(number(table["addressee"])[:, None], arrays["names"])[:, 0]
        arrays["label"] = table["label_10"].to_numpy()
        arrays["pair"] = _pair(table, number, arrays["responses"])
        parts.append(arrays)
    joined = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    inputs = Inputs(language, list(number.numbers), **{name: joined.pop(name) for name in INPUT_ARRAYS})
    return Samples(inputs, ids, **joined)


def input_arrays(table: pa.Table, number: TextNumbers, width: int, responses: int) -> dict[str, np.ndarray]:
    """The arrays of Inputs, from INPUT_COLUMNS and no other."""
    contexts, speaker, candidates, texts = (table[name] for name in INPUT_COLUMNS)
    turns = whole(pc.list_flatten(contexts))
    lengths = pc.list_value_length(contexts).to_numpy()
    filled = np.arange(width) >= width - lengths[:, None]
    names = np.column_stack([number(speaker), number.rows(candidates, width)])
    return {
        "context": into_rows(number(turns.field("text")), filled),
        "speakers": _slots(into_rows(number(turns.field("speaker")), filled), names),
        "addressees": _slots(into_rows(number(turns.field("addressee")), filled), names),
        "minutes": _minutes(turns, filled),
        "names": names,
        "responses": number.rows(texts, responses),
    }


def id_hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])


def subset_rows(ids: Sequence[str], size: int | None) -> np.ndarray:
    """In order, the rows of the `size` ids whose SHA-256 is lowest, or all of them."""
    if size is None:
        return np.arange(len(ids))
    return np.sort(np.argsort(np.fromiter(map(id_hash, ids), np.uint64))[:size])


def hashes_as_text(hashes: np.ndarray) -> str:
    """For a translation's manifest, which `source_hashes` reads."""
    return base64.b64encode(hashes.astype("<u4").tobytes()).decode()


def source_hashes(release: Release, split: str) -> np.ndarray:
    """The hashes of the samples that a release was translated from, if it was."""
    stored = release.manifest.get("translation", {}).get("marks", {}).get(split, "")
    return np.frombuffer(base64.b64decode(stored), "<u4")


def _minutes(turns: pa.StructArray, filled: np.ndarray) -> np.ndarray:
    """A message without a time takes that of the one before it, or else the first that is known."""
    clocks = turns.field("time").dictionary_encode()
    shown = [60 * int(clock[:2]) + int(clock[3:5]) if clock else -1 for clock in clocks.dictionary.to_pylist()]
    minutes = into_rows(np.array(shown, np.int32)[clocks.indices.to_numpy()], filled)
    is_timed = filled & (minutes >= 0)
    if "day" in turns.type.names:  # in release format 1, contexts never span days
        dates = turns.field("day").fill_null(date.min.isoformat()).dictionary_encode()
        days = np.array([date.fromisoformat(day).toordinal() for day in dates.dictionary.to_pylist()], np.int32)
        days = into_rows(days[dates.indices.to_numpy()], filled)
        minutes += MINUTES_A_DAY * (days - days.min(1, keepdims=True, where=is_timed, initial=days.max(initial=0)))
    timed = np.maximum.accumulate(np.where(is_timed, np.arange(filled.shape[1]), is_timed.argmax(1)[:, None]), 1)
    return np.take_along_axis(minutes * is_timed, timed, 1) * filled


def _pair(table: pa.Table, number: TextNumbers, responses: np.ndarray) -> np.ndarray:
    pair = (number.rows(table["responses_2"], 2)[:, :, None] == responses[:, None]).argmax(2)
    pair[np.arange(len(pair)), table["label_2"].to_numpy()] = table["label_10"].to_numpy()
    return pair.astype(np.int8)


def _slots(nicks: np.ndarray, names: np.ndarray) -> np.ndarray:
    same = nicks[:, :, None] == names[:, None]
    return np.where(nicks == 0, NOBODY, np.where(same.any(2), same.argmax(2), OUTSIDER)).astype(np.int8)
