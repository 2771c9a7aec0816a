"""`audit`: one pass over a release, a shard at a time. It trusts the rows and not the manifest's statistics."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from mars_corpus.audit.probes import Pair, probe
from mars_corpus.audit.shards import Findings, ShardTask, audit_shard
from mars_corpus.audit.suspects import Suspect
from mars_corpus.release import Release, Shard, fingerprint_of
from mars_corpus.release.schema import CORPUS_SUFFIX, MIXED, SIZES, SPLITS
from mars_corpus.support.console import progress
from mars_corpus.support.workers import Workers, default_workers

DOUBLED_ADDRESSES = 0.02  # people do type `bob: bob: hi`, but not more often than this
SIGMAS = 5
SAMPLES_A_WORKER = 20_000  # fewer are not worth another process
MEASURES = {  # percentages of samples
    "adr_ceiling": "ADR ceiling",
    "false_in_context": "false in context",
    "names_addressee": "names addressee",
    "long_text_in_train": "long text in train",
    "first_of_2": "label_2 is 0",
    "length_probe": "length probe",
    "ngram_probe": "n-gram probe",
    "author_probe": "author probe",
}
BySplit = Mapping[str, Sequence[Findings]]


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

    tasks, pairs = list(_tasks(release)), {}
    workers = min(default_workers(), sum(shard.rows for shard in release.shards) // SAMPLES_A_WORKER + 1)
    with Workers(workers, release) as pool, progress("Auditing", len(tasks)) as advance:
        homes: dict[str, tuple[str, str]] = {}
        outcomes = zip(tasks, pool.map(audit_shard, tasks), strict=True)
        for language, of_language in groupby(outcomes, lambda outcome: outcome[0].language):
            found: dict[str, list[Findings]] = {split: [] for split in SPLITS}
            for task, findings in of_language:
                _add_shard(result, task, findings, homes)
                found[task.split].append(findings)
                advance(1)
            if any(findings.counts["samples"] for some in found.values() for findings in some):
                _check_copies(result, found)
                result.measures[language] = _measure(result, language, found)
                pairs[language] = [[pair for one in found[split] for pair in one.pairs] for split in ("train", "test")]
        for language, accuracies in zip(pairs, pool.map(_probe, pairs.values()), strict=True):
            result.measures[language] |= accuracies

    in_macro = [measures for language, measures in result.measures.items() if language != MIXED]
    macro = {name: [value for one in in_macro if (value := one[name]) is not None] for name in MEASURES}
    result.measures["macro"] = {name: float(np.mean(values)) if values else None for name, values in macro.items()}
    return result


def _tasks(release: Release) -> Iterator[ShardTask]:
    """A shard of samples has the number of the corpus shard that holds their documents."""
    shards: dict[tuple[str, str, str], dict[bool, Shard]] = defaultdict(dict)
    for shard in release.shards:
        language, number = shard.config.removesuffix(CORPUS_SUFFIX), shard.path.split("-")[-2]
        shards[language, shard.split, number][shard.config.endswith(CORPUS_SUFFIX)] = shard
    languages = list(dict.fromkeys(language for language, _, _ in shards))
    for (language, split, _), both in sorted(shards.items(), key=lambda item: languages.index(item[0][0])):
        yield ShardTask(language, split, both.get(False), both.get(True))


def _add_shard(result: Audit, task: ShardTask, findings: Findings, homes: dict[str, tuple[str, str]]) -> None:
    for fault in findings.faults:
        result.fault(*fault)
    result.suspects += findings.suspects
    for name in findings.documents:
        if homes.setdefault(name, (task.language, task.split)) != (task.language, task.split):
            result.fault("a document is in two splits or languages", name)


def _check_copies(result: Audit, found: BySplit) -> None:
    earlier = np.zeros(0, np.uint64)
    for some in found.values():
        for findings in some:
            if len(copies := findings.conversations_in[np.isin(findings.conversations, earlier)]):
                result.fault("the same conversation is in two splits", findings.documents[copies[0]], len(copies))
        earlier = np.concatenate([earlier, *(findings.conversations for findings in some)])


def _measure(result: Audit, language: str, found: BySplit) -> dict[str, float | None]:
    """Also checks what only a whole language shows."""
    every, held_out = [one for some in found.values() for one in some], [*found["validation"], *found["test"]]
    counts = sum((findings.counts for findings in every), Counter[str]())
    samples = counts["samples"]
    labels = {size: np.sum([findings.labels[size] for findings in every], 0) for size in SIZES}
    for size, of_size in labels.items():
        if abs(of_size - samples / size).max() > SIGMAS * (samples * (size - 1)) ** 0.5 / size + 1:
            result.fault(f"label_{size} favours a position", language)
    if counts["still_addressed"] > max(DOUBLED_ADDRESSES * samples, 2):
        result.fault("responses still start with their addressee", language, counts["still_addressed"])

    in_train, elsewhere = (
        np.concatenate([np.zeros(0, np.uint64), *(findings.long_texts for findings in some)])
        for some in (found["train"], held_out)
    )
    others = sum(findings.counts["samples"] for findings in held_out)
    return {
        **{name: 100 * counts[name] / samples for name in ("adr_ceiling", "false_in_context", "names_addressee")},
        "long_text_in_train": 100 * int(np.isin(elsewhere, in_train).sum()) / others if others else None,
        "first_of_2": 100 * float(labels[2][0]) / samples,
    }


def _probe(_release: Release, train_and_test: Sequence[Sequence[Pair]]) -> dict[str, float | None]:
    return probe(*train_and_test)
