"""The evaluator: accuracies, with intervals from resampling documents. Every system is scored here. No torch."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mars_corpus.support.console import print_table
from mars_model.data.samples import Samples

METRICS = ("adr_res", "adr", "res")
RESAMPLES = 2_000
MACRO = "macro"


@dataclass
class Choices:
    """A system's answers at one |R|."""

    addressee: np.ndarray  # [N] slots; one below 1 is always wrong
    response: np.ndarray  # [N] positions among that |R|'s candidates


@dataclass(frozen=True)
class Score:
    """Every system meets the same resamples of a language, so `estimates` can be averaged and subtracted."""

    method: str
    language: str
    candidates: int
    samples: int
    documents: int
    adr_ceiling: float
    estimates: np.ndarray  # [1 + RESAMPLES, 3] percentages: on the split itself, then on each resample

    def __sub__(self, other: "Score") -> "Score":
        return replace(self, method=f"{self.method} - {other.method}", estimates=self.estimates - other.estimates)

    def value(self, metric: str = "adr_res") -> float:
        return float(self.estimates[0, METRICS.index(metric)])

    def interval(self, metric: str = "adr_res") -> list[float] | None:
        """95%. One document gives none."""
        if self.documents < 2:
            return None
        return np.percentile(self.estimates[1:, METRICS.index(metric)], [2.5, 97.5]).round(2).tolist()

    def describe(self, metric: str = "adr_res", sign: str = "") -> str:
        bounds = ", ".join(f"{bound:{sign}.1f}" for bound in self.interval(metric) or ())
        return f"{self.value(metric):{sign}.1f}" + (f" [{bounds}]" if bounds else "")

    def to_json(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "estimates"}
        return (
            facts
            | {"adr_ceiling": round(self.adr_ceiling, 2)}
            | {metric: round(self.value(metric), 2) for metric in METRICS}
            | {f"{metric}_interval": self.interval(metric) for metric in METRICS}
        )


def hits(samples: Samples, choices: Choices, size: int) -> np.ndarray:
    """[N, 3] Whether each sample is right, by METRICS."""
    addressee = (choices.addressee == samples.addressee) & (samples.addressee > 0)
    response = samples.columns(size)[np.arange(len(samples)), choices.response] == samples.label
    return np.column_stack([addressee & response, addressee, response])


def resampled_means(samples: Samples, values: np.ndarray) -> np.ndarray:
    """[1 + RESAMPLES, K] Means of `values` [N, K], on the split and on resamples of its documents."""
    sums = np.column_stack([np.bincount(samples.documents, column) for column in (*values.T, np.ones(len(values)))])
    random = np.random.default_rng(zlib.crc32(samples.inputs.language.encode()))
    totals = [sums.sum(0, keepdims=True)]
    for _ in range(RESAMPLES // 100):
        totals.append(sums[random.integers(len(sums), size=(100, len(sums)))].sum(1))
    stacked = np.concatenate(totals)
    return stacked[:, :-1] / stacked[:, -1:]


def score_of(method: str, samples: Samples, size: int, rates: np.ndarray) -> Score:
    documents, ceiling = int(samples.documents[-1]) + 1, 100 * float((samples.addressee > 0).mean())
    return Score(method, samples.inputs.language, size, len(samples), documents, ceiling, 100 * rates)


def score(method: str, samples: Samples, choices: dict[int, Choices]) -> list[Score]:
    return [
        score_of(method, samples, size, resampled_means(samples, hits(samples, chosen, size)))
        for size, chosen in choices.items()
    ]


def macro(scores: Sequence[Score]) -> Score:
    """The mean over languages."""
    return replace(
        mean(scores),
        language=MACRO,
        samples=sum(score.samples for score in scores),
        documents=sum(score.documents for score in scores) if any(score.documents > 1 for score in scores) else 1,
    )


def mean(scores: Sequence[Score]) -> Score:
    """The mean over runs, such as seeds, on the same samples."""
    ceiling = float(np.mean([score.adr_ceiling for score in scores]))
    return replace(scores[0], adr_ceiling=ceiling, estimates=np.mean([score.estimates for score in scores], 0))


def with_macros(scores: Sequence[Score]) -> list[Score]:
    groups: dict[tuple[str, int], list[Score]] = {}
    for one in scores:
        groups.setdefault((one.method, one.candidates), []).append(one)
    return [one for group in groups.values() for one in (*group, macro(group))]


def print_scores(scores: Sequence[Score], title: str) -> None:
    header = ["method", "|R|", "language", "samples", "ADR-RES", "ADR", "RES", "ADR ceiling"]
    rows = (
        [one.method, one.candidates, one.language, one.samples, *map(one.describe, METRICS), f"{one.adr_ceiling:.1f}"]
        for one in scores
    )
    print_table(f"{title}: accuracy in percent [95% interval over documents]", header, rows)
