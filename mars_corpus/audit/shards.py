"""A worker's part of the audit: one shard of samples, and the shard of the corpus that they were drawn from."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mars_corpus.audit import invariants
from mars_corpus.audit.arrays import MessageArrays, SampleArrays, in_range
from mars_corpus.audit.probes import Pair
from mars_corpus.audit.suspects import Suspect, find_suspects
from mars_corpus.documents.addresses import Roster
from mars_corpus.documents.masks import mask_all
from mars_corpus.release import Release, Shard
from mars_corpus.release.numbers import TextNumbers
from mars_corpus.release.schema import CORPUS_SCHEMA, MIXED, SIZES
from mars_corpus.samples.drawing import text_numbers

LONG_TEXT = 80  # characters
TELLING_CONTEXT = 5  # messages: two samples that share as many, and their response, are copies
PROBE_PAIRS = 20_000  # at most, of a language's train and of its test
UNREADABLE = (OSError, ValueError, KeyError, TypeError, pa.ArrowException)
MIXER = np.uint64(0x9E3779B97F4A7C15)


class ShardTask(NamedTuple):
    language: str
    split: str
    samples: Shard | None
    corpus: Shard | None


class Fault(NamedTuple):
    kind: str
    where: str  # it is first seen
    times: int = 1


def _no_hashes() -> np.ndarray:
    return np.zeros(0, np.uint64)


@dataclass
class Findings:
    faults: list[Fault] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of samples
    labels: dict[int, np.ndarray] = field(default_factory=lambda: {size: np.zeros(size) for size in SIZES})
    pairs: list[Pair] = field(default_factory=list)
    conversations: np.ndarray = field(default_factory=_no_hashes)  # of the samples whose context tells them apart
    conversations_in: np.ndarray = field(default_factory=_no_hashes)  # their places in `documents`
    long_texts: np.ndarray = field(default_factory=_no_hashes)  # in train all, and elsewhere the true responses


def audit_shard(release: Release, task: ShardTask) -> Findings:
    """Also of shards that have changed, to say what is wrong with them."""
    findings, number = Findings(), TextNumbers()
    messages = _read_messages(release, task.corpus, number, findings)
    samples = _read_samples(release, task.samples, number, findings)
    texts = list(number.numbers)
    documents = np.unique(np.append(messages.document, samples.document if samples else np.zeros(0, int)))
    findings.documents = [texts[document] for document in documents]

    plain = [text.replace("\0", "") for text in texts]
    language = None if "translation" in release.manifest or task.language == MIXED else task.language
    if unmasked := [at for at, masked in enumerate(mask_all(plain, language)) if masked != plain[at]]:
        holders = np.flatnonzero(np.isin(messages.text, unmasked))
        where = _name(messages, holders[0], texts) if len(holders) else findings.documents[0]
        findings.faults.append(Fault("personal data is not masked", where, len(unmasked)))
    said = [texts[text] for text in messages.text.tolist()]
    findings.suspects = [Suspect(_name(messages, at, texts), kind, said[at]) for at, kind in find_suspects(said)]

    hashes = np.array([zlib.crc32(text.encode()) | len(text) << 32 for text in texts], np.uint64)
    is_long = hashes >> np.uint64(32) >= LONG_TEXT
    if task.split == "train":
        findings.long_texts = hashes[is_long]
    elif samples:
        findings.long_texts = hashes[samples.true[is_long[samples.true]]]
    if samples:
        _check(release, samples, None if "translation" in release.manifest else messages, texts, findings)
        is_telling = np.count_nonzero(samples.texts, 1) >= TELLING_CONTEXT
        exchanges = hashes[np.column_stack([samples.texts, samples.true])[is_telling]]
        findings.conversations = (exchanges * np.cumprod(np.full(exchanges.shape[1], MIXER))).sum(1)
        findings.conversations_in = documents.searchsorted(samples.document[is_telling])
        if task.split != "validation":
            findings.pairs = _pairs(samples, texts, release.rows(task.language, task.split) // PROBE_PAIRS + 1)
    return findings


def _read_messages(release: Release, shard: Shard | None, number: TextNumbers, findings: Findings) -> MessageArrays:
    try:
        if shard:
            return MessageArrays.of(pa.concat_tables(release.row_groups(shard)), number)
    except UNREADABLE:
        findings.faults.append(Fault("a shard cannot be read", shard.path if shard else ""))
    return MessageArrays.of(CORPUS_SCHEMA.empty_table(), number)


def _read_samples(
    release: Release, shard: Shard | None, number: TextNumbers, findings: Findings
) -> SampleArrays | None:
    if not shard:
        return None
    width, parts = release.manifest["options"]["context"], []
    try:
        for table in release.row_groups(shard, encoded=True):
            if len(odd := np.flatnonzero(~(fits := in_range(table, width)))):
                where = table["id"][odd[0]].as_py()
                findings.faults.append(Fault("a label or the number of candidates is out of range", where, len(odd)))
                table = table.filter(fits)
            parts.append(SampleArrays.of(table, number, width))
    except UNREADABLE:
        findings.faults.append(Fault("a shard cannot be read", shard.path))
    return SampleArrays(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


def _check(
    release: Release, samples: SampleArrays, messages: MessageArrays | None, texts: list[str], findings: Findings
) -> None:
    keys, counts = text_numbers(texts), findings.counts
    for kind, has_it in invariants.broken(samples, messages, keys, release.manifest["options"]["protocol"]).items():
        if has_it.any():
            findings.faults.append(Fault(kind, _name(samples, int(has_it.argmax()), texts), int(has_it.sum())))
    findings.labels = {size: np.bincount(getattr(samples, f"label_{size}"), minlength=size) for size in SIZES}
    counts["samples"] = len(samples.line)
    counts["adr_ceiling"] = int((samples.candidates == samples.addressee[:, None]).any(1).sum())
    counts["false_in_context"] = int(invariants.false_in_context(samples, keys).sum())
    for addressee, response in zip(samples.addressee.tolist(), samples.true.tolist(), strict=True):
        name, text = texts[addressee].lower(), texts[response].lower()
        if name in text:
            counts["names_addressee"] += name in (word.strip("@,:;.!?()") for word in text.split())
            counts["still_addressed"] += Roster([name]).leading_address(text) is not None


def _pairs(samples: SampleArrays, texts: list[str], step: int) -> list[Pair]:
    own = samples.texts * (samples.speakers == samples.speaker[:, None])
    rows = zip(samples.true[::step].tolist(), samples.false[::step].tolist(), own[::step].tolist(), strict=True)
    return [Pair(texts[true], texts[false], "\n".join(texts[at] for at in said if at)) for true, false, said in rows]


def _name(arrays: SampleArrays | MessageArrays, at: int, texts: list[str]) -> str:
    return f"{texts[arrays.document[at]]}:{arrays.line[at]}"
