"""The paper's Tables 1, 2 and 5 for a release."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from mars_corpus.release import Release
from mars_corpus.release.schema import SPLITS

# Sato, Ouchi and Tsuboi (2018), on the logs of 2015. They count tokens, and we count what white space separates.
PAPER_CORPUS = {  # documents, messages, words
    "en": (7355, 2_400_000, 27_000_000),
    "it": (357, 165_000, 1_100_000),
    "hr": (254, 80_000, 630_000),
    "de": (248, 38_000, 335_000),
    "pt": (211, 52_000, 285_000),
    "sl": (179, 59_000, 357_000),
    "pl": (67, 8_800, 51_000),
    "nl": (57, 7_200, 75_000),
    "es": (36, 7_100, 49_000),
    "sv": (26, 1_700, 6_800),
    "ru": (5, 300, 1_500),
    "fr": (3, 500, 3_000),
}
PAPER_SPLITS = {  # for train, validation and test: documents, samples, words a message, agents a document
    "en": ((6606, 665_600, 11.1, 26.3), (367, 45_100, 11.2, 30.68), (382, 51_900, 11.3, 32.1)),
    "it": ((306, 38_511, 6.9, 24.9), (17, 2_561, 7.7, 26.2), (34, 3_873, 7.1, 25.6)),
    "hr": ((216, 11_387, 7.7, 12.7), (12, 512, 7.3, 13.5), (26, 1_145, 7.5, 12.7)),
    "de": ((216, 5_500, 8.9, 17.4), (12, 354, 8.4, 15.9), (20, 569, 8.2, 15.8)),
    "pt": ((180, 5_951, 5.5, 19.7), (10, 285, 5.2, 18.6), (21, 975, 4.9, 18.8)),
}
SIZE = ("documents", "messages", "words")
AVERAGES = ("words_per_message", "agents_per_document")
Statistics = dict[str, dict[str, dict[str, Any]]]  # by language, then split or "all"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def statistics(release: Release) -> Statistics:
    def summary(counts: Counter[str]) -> dict[str, Any]:
        averages = counts["words"] / counts["messages"], counts["agents"] / counts["documents"]
        return {name: counts[name] for name in (*SIZE, "samples")} | {
            name: round(value, 1) for name, value in zip(AVERAGES, averages, strict=True)
        }

    return {
        language: {
            split: summary(Counter(counts)) for split, counts in (splits | {"all": release.totals(language)}).items()
        }
        for language, splits in release.manifest["statistics"].items()
    }


def paper_statistics() -> Statistics:
    paper: Statistics = {
        language: {"all": dict(zip(SIZE, size, strict=True))} for language, size in PAPER_CORPUS.items()
    }
    for language, splits in PAPER_SPLITS.items():
        for split, values in zip(SPLITS, splits, strict=True):
            paper[language][split] = dict(zip(("documents", "samples", *AVERAGES), values, strict=True))
    return paper


def tables(release: Release, beside_paper: bool = False) -> Iterator[Table]:
    ours, paper = statistics(release), paper_statistics() if beside_paper else {}
    remark = " (in brackets, the paper's: other data, from 2015)" if beside_paper else ""

    def cell(language: str, split: str, name: str) -> str:
        theirs = paper.get(language, {}).get(split, {}).get(name)
        return f"{ours[language].get(split, {}).get(name, 0):,}" + (f" ({theirs:,})" if theirs else "")

    yield Table(
        f"Table 1: the corpus{remark}",
        ["language", *SIZE],
        [[one, *(cell(one, "all", name) for name in SIZE)] for one in ours],
    )
    yield Table(
        f"Table 2: samples{remark}",
        ["language", *SPLITS],
        [[one, *(cell(one, split, "samples") for split in SPLITS)] for one in ours],
    )
    names = (*SIZE, "samples", *AVERAGES)
    rows = [
        [one, split, *(cell(one, split, name) for name in names)]
        for one in ours
        for split in SPLITS
        if split in ours[one]
    ]
    yield Table(
        f"Table 5: each split{remark}", ["language", "split", *(name.replace("_", " ") for name in names)], rows
    )
