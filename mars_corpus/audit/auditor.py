"""`audit`: one pass over a release, a document at a time. It trusts the rows and not the manifest's statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mars_corpus.audit import rows as checks
from mars_corpus.audit.probes import Pairs, length_probe, ngram_probe
from mars_corpus.audit.rows import Row
from mars_corpus.audit.suspects import Suspect, find_suspects
from mars_corpus.documents.masks import mask_all
from mars_corpus.release import Release, fingerprint_of
from mars_corpus.release.schema import SIZES, SPLITS, schema_of
from mars_corpus.support.console import progress

LONG_TEXT = 80  # characters
TELLING_CONTEXT = 5  # messages: two samples that share as many, and their response, are copies
PROBE_PAIRS = 30_000  # at most, of a language's train and of its test
DOUBLED_ADDRESSES = 0.02  # people do type `bob: bob: hi`, but not more often than this
SIGMAS = 5
MEASURES = {  # percentages of samples
    "adr_ceiling": "ADR ceiling",
    "false_in_context": "false in context",
    "names_addressee": "names addressee",
    "long_text_in_train": "long text in train",
    "first_of_2": "label_2 is 0",
    "length_probe": "length probe",
    "ngram_probe": "n-gram probe",
}


@dataclass
class Audit:
    faults: Counter[str] = field(default_factory=Counter)  # broken invariants
    examples: dict[str, str] = field(default_factory=dict)  # where each was first seen
    measures: dict[str, dict[str, float | None]] = field(default_factory=dict)  # by language, then MEASURES
    suspects: list[Suspect] = field(default_factory=list)  # they do not fail the audit

    def fault(self, kind: str, where: str, count: int = 1) -> None:
        self.faults[kind] += count
        self.examples.setdefault(kind, where)


def audit(release: Release) -> Audit:
    result = Audit()
    if fingerprint_of(release.shards) != release.fingerprint:
        result.fault("the fingerprint is not that of the listed shards", "manifest.json")
    for shard in release.shards:
        if not release.intact(shard):
            result.fault("a shard is missing, damaged or changed since the build", shard.path)

    homes: dict[str, tuple[str, str]] = {}
    with progress(
        "Auditing", sum(shard.rows for shard in release.shards if shard.config in release.languages)
    ) as advance:
        for language in dict.fromkeys(shard.config.removesuffix("-corpus") for shard in release.shards):
            tally = _Language(result, release.manifest["options"]["protocol"] != "paper")
            for split in SPLITS:
                for name, rows, messages in _documents(release, language, split, result):
                    if homes.setdefault(name, (language, split)) != (language, split):
                        result.fault("a document is in two splits or languages", name)
                    tally.add(split, name, rows, messages)
                    advance(len(rows))
            if tally.counts["samples"]:
                result.measures[language] = tally.finish(language)
    macro = {name: [value for one in result.measures.values() if (value := one[name]) is not None] for name in MEASURES}
    result.measures["macro"] = {name: float(np.mean(values)) if values else None for name, values in macro.items()}
    return result


def _rows(release: Release, config: str, split: str, result: Audit) -> Iterator[Row]:
    """Also of shards that have changed, to say what is wrong with them."""
    corpus = config.endswith("-corpus")
    for shard in release.shards_of(config, split):
        try:
            with pq.ParquetFile(release.folder / shard.path) as file:
                for batch in file.iter_batches(16 if corpus else 1024):
                    yield from batch.select(schema_of(config).names).to_pylist()
        except (OSError, ValueError, KeyError, pa.ArrowException):
            result.fault("a shard cannot be read", shard.path)


def _documents(
    release: Release, language: str, split: str, result: Audit
) -> Iterator[tuple[str, list[Row], list[Row] | None]]:
    """(Name, samples, messages). The two configs list documents in one order, and a translation has no corpus."""
    corpus = _rows(release, f"{language}-corpus", split, result)
    for name, rows in groupby(_rows(release, language, split, result), itemgetter("document")):
        messages: list[Row] | None = None if "translation" in release.manifest else []
        for document in corpus:
            if document["document"] == name:
                messages = document["messages"]
                break
            yield document["document"], [], document["messages"]
        yield name, list(rows), messages
    yield from ((document["document"], [], document["messages"]) for document in corpus)


class _Language:
    def __init__(self, result: Audit, hard: bool) -> None:
        self.result, self.hard = result, hard
        self.counts: Counter[str] = Counter()
        self.labels = {size: np.zeros(size) for size in SIZES}
        self.pairs: dict[str, Pairs] = defaultdict(list)
        self.random = np.random.default_rng(0)
        self.splits_of_samples: dict[int, str] = {}
        self.long_in_train: set[int] = set()

    def add(self, split: str, name: str, rows: list[Row], messages: list[Row] | None) -> None:
        turns = [*(messages or ()), *(turn for row in rows for turn in row["context"])]
        texts = {turn[part] for turn in turns for part in ("speaker", "text")}.union(
            *(row["responses_10"] for row in rows)
        )
        plain = [text.replace("\0", "") for text in texts]
        if unmasked := sum(text != masked for text, masked in zip(plain, mask_all(plain), strict=True)):
            self.result.fault("personal data is not masked", name, unmasked)
        ids = [f"{name}:{message['line']}" for message in messages or ()]
        self.result.suspects += find_suspects(ids, [message["text"] for message in messages or ()])
        if split == "train":
            self.long_in_train.update(hash(text) for text in texts if len(text) >= LONG_TEXT)
        if len({row["line"] for row in rows}) < len(rows):
            self.result.fault("a sample stands twice", name)

        said = None if messages is None else {message["line"]: message for message in messages}
        for row in rows:
            if not checks.labels_in_range(row):
                self.result.fault("a label or the number of candidates is out of range", row["id"])
                continue
            for kind in checks.row_faults(row, said):
                self.result.fault(kind, row["id"])
            self._count(split, row)

    def _count(self, split: str, row: Row) -> None:
        true, counts = checks.true_response(row), self.counts
        if (in_context := checks.false_in_context(row)) and self.hard:
            self.result.fault("a false response stands in the context, under the hard protocol", row["id"])
        if len(row["context"]) >= TELLING_CONTEXT:
            signature = hash((true, *(turn["text"] for turn in row["context"])))
            if self.splits_of_samples.setdefault(signature, split) != split:
                self.result.fault("the same conversation is in two splits", row["id"])
        counts["samples"] += 1
        counts[split] += 1
        counts["adr_ceiling"] += row["addressee"] in row["addressee_candidates"]
        counts["false_in_context"] += in_context
        counts["names_addressee"] += checks.names_addressee(row)
        counts["still_addressed"] += checks.still_addressed(row)
        counts["long_text_in_train"] += split != "train" and hash(true) in self.long_in_train
        for size in SIZES:
            self.labels[size][row[f"label_{size}"]] += 1

        pairs, pair = self.pairs[split], (true, row["responses_2"][1 - row["label_2"]])
        if len(pairs) < PROBE_PAIRS:
            pairs.append(pair)
        elif (place := self.random.integers(counts[split])) < PROBE_PAIRS:  # a reservoir sample
            pairs[place] = pair

    def finish(self, language: str) -> dict[str, float | None]:
        counts, samples = self.counts, self.counts["samples"]
        for size, labels in self.labels.items():
            if abs(labels - samples / size).max() > SIGMAS * (samples * (size - 1)) ** 0.5 / size + 1:
                self.result.fault(f"label_{size} favours a position", language)
        if counts["still_addressed"] > max(DOUBLED_ADDRESSES * samples, 2):
            self.result.fault("responses still start with their addressee", language, counts["still_addressed"])
        held_out, train, test = samples - counts["train"], self.pairs["train"], self.pairs["test"]
        return {
            **{name: 100 * counts[name] / samples for name in ("adr_ceiling", "false_in_context", "names_addressee")},
            "long_text_in_train": 100 * counts["long_text_in_train"] / held_out if held_out else None,
            "first_of_2": 100 * self.labels[2][0] / samples,
            "length_probe": length_probe(train, test),
            "ngram_probe": ngram_probe(train, test),
        }
