"""Picking samples to look at, and printing one."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow.compute as pc

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import printable


def random_samples(release: Release, language: str, split: str, count: int, seed: int = 0) -> list[dict[str, Any]]:
    total = release.rows(language, split)
    wanted = random.Random(seed).sample(range(total), min(count, total))
    rows: dict[int, dict[str, Any]] = {}
    start = 0
    for table in release.tables(language, split):
        rows |= {at: table.slice(at - start, 1).to_pylist()[0] for at in wanted if start <= at < start + len(table)}
        start += len(table)
    return [rows[at] for at in wanted]


def find_sample(release: Release, languages: Sequence[str], name: str) -> dict[str, Any]:
    for language in languages:
        for split in release.splits(language):
            for table in release.tables(language, split):
                if found := table.filter(pc.field("id") == name).to_pylist():
                    return found[0]
    raise MarsError(f"{release.folder} has no sample {name}. An id looks like 2013-01-05/#ubuntu-de:123.")


def describe(row: dict[str, Any], size: int, answer: bool) -> Iterator[str]:
    """Lines that are safe for a terminal."""
    lines = [row["id"]]
    who = [turn["speaker"] + (f" > {turn['addressee']}" if turn["addressee"] else "") for turn in row["context"]]
    width = min(max(map(len, who), default=0), 30)
    lines += [
        f"  {turn['time']}  {name:>{width}} | {turn['text']}" for name, turn in zip(who, row["context"], strict=True)
    ]
    lines.append(
        f"{row['speaker']} speaks next. To whom? {', '.join(row['addressee_candidates']) or '(nobody else spoke)'}"
    )
    lines += [f"  {at}. {text}" for at, text in enumerate(row[f"responses_{size}"])]
    if answer:
        outside = "" if row["addressee"] in row["addressee_candidates"] else " (who spoke before this context)"
        lines.append(f"Answer: to {row['addressee']}{outside}, response {row[f'label_{size}']}")
    return map(printable, lines)
