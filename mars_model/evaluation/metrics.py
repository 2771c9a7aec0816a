"""Accuracies, with intervals. Every system is scored here. No torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.support.console import print_table
from mars_model.data.samples import Samples
from mars_model.evaluation.intervals import Spread, spread_of_mean, spread_over_documents, spread_over_samples

METRICS = ("adr_res", "adr", "res")
MACRO = "macro"
WRONG, RIGHT = 0.0, 100.0


@dataclass
class Choices:
    """A system's answers at one |R|."""

    addressee: np.ndarray  # [N] slots; one below 1 is always wrong
    response: np.ndarray  # [N] positions among that |R|'s candidates; one below 0 is always wrong


class Outcomes(NamedTuple):
    """Of one language's samples."""

    values: np.ndarray  # [N, METRICS] in percent
    documents: np.ndarray  # [N]
    language: str


@dataclass(frozen=True)
class Score:
    """The mean over one or more languages. It keeps each sample's outcome, so that differences are paired."""

    method: str
    language: str
    candidates: int
    adr_ceiling: float
    outcomes: tuple[Outcomes, ...]
    is_difference: bool = False

    @property
    def samples(self) -> int:
        return sum(len(part.values) for part in self.outcomes)

    @property
    def documents(self) -> int:
        return sum(int(part.documents.max()) + 1 for part in self.outcomes)

    def __sub__(self, other: "Score") -> "Score":
        outcomes = tuple(
            ours._replace(values=ours.values - theirs.values)
            for ours, theirs in zip(self.outcomes, other.outcomes, strict=True)
        )
        return replace(self, method=f"{self.method} - {other.method}", outcomes=outcomes, is_difference=True)

    def value(self, metric: str = "adr_res") -> float:
        return float(np.mean([part.values[:, METRICS.index(metric)].mean() for part in self.outcomes]))

    def interval(self, metric: str = "adr_res") -> list[float] | None:
        """95%. None if any of the languages has a single document, which says nothing of how documents vary."""
        spread = self._spread(metric)
        if not spread:
            return None
        lowest = -RIGHT if self.is_difference else WRONG
        bounds = self.value(metric) + np.array([-spread.margin, spread.margin])
        return bounds.clip(lowest, RIGHT).round(2).tolist()

    def p_value(self, metric: str = "adr_res") -> float | None:
        """Of a difference."""
        spread = self._spread(metric)
        return spread.p_value(self.value(metric)) if spread else None

    def describe(self, metric: str = "adr_res", sign: str = "") -> str:
        value, interval = f"{self.value(metric):{sign}.1f}", self.interval(metric)
        return f"{value} [{interval[0]:{sign}.1f}, {interval[1]:{sign}.1f}]" if interval else value

    def to_json(self) -> dict[str, Any]:
        p_values = {f"{metric}_p_value": self.p_value(metric) for metric in METRICS if self.is_difference}
        return {
            **{name: getattr(self, name) for name in ("method", "language", "candidates", "samples", "documents")},
            "adr_ceiling": round(self.adr_ceiling, 2),
            **{metric: round(self.value(metric), 2) for metric in METRICS},
            **{f"{metric}_interval": self.interval(metric) for metric in METRICS},
            **p_values,
        }

    def _spread(self, metric: str) -> Spread | None:
        """Over documents. A few documents can agree by luck, so it is never less than over samples."""
        over_documents, over_samples = [], []
        for outcomes in _merged(self.outcomes):
            values = outcomes.values[:, METRICS.index(metric)]
            spread = spread_over_documents(values, outcomes.documents)
            if not spread:
                return None
            over_documents.append(spread)
            are_hits = not self.is_difference and np.isin(values, (WRONG, RIGHT)).all()
            over_samples.append(spread_over_samples(values, (WRONG, RIGHT) if are_hits else ()))
        return max(spread_of_mean(over_documents), spread_of_mean(over_samples), key=lambda spread: spread.margin)


def _merged(outcomes: Sequence[Outcomes]) -> list[Outcomes]:
    """One for each language, with the same mean. The paper's two-language average holds English several times."""
    languages: dict[str, list[Outcomes]] = {}
    for part in outcomes:
        languages.setdefault(part.language, []).append(part)
    if len(languages) == len(outcomes):
        return list(outcomes)
    weight = len(languages) / len(outcomes)
    return [parts[0]._replace(values=weight * np.sum([one.values for one in parts], 0)) for parts in languages.values()]


def hits(samples: Samples, choices: Choices, size: int) -> np.ndarray:
    """[N, METRICS] Whether each sample is right."""
    addressee = (choices.addressee == samples.addressee) & (samples.addressee > 0)
    chosen = samples.columns(size)[np.arange(len(samples)), choices.response]
    response = (chosen == samples.label) & (choices.response >= 0)
    return np.column_stack([addressee & response, addressee, response])


def score_of(method: str, samples: Samples, size: int, rates: np.ndarray) -> Score:
    """From `rates` [N, METRICS] between 0 and 1."""
    language = samples.inputs.language
    ceiling = RIGHT * float((samples.addressee > 0).mean())
    return Score(method, language, size, ceiling, (Outcomes(RIGHT * rates, samples.documents, language),))


def score(method: str, samples: Samples, choices: dict[int, Choices]) -> list[Score]:
    return [score_of(method, samples, size, hits(samples, chosen, size)) for size, chosen in choices.items()]


def macro(scores: Sequence[Score]) -> Score:
    """The mean over languages."""
    ceiling = float(np.mean([score.adr_ceiling for score in scores]))
    outcomes = tuple(part for score in scores for part in score.outcomes)
    return replace(scores[0], language=MACRO, adr_ceiling=ceiling, outcomes=outcomes)


def mean(scores: Sequence[Score]) -> Score:
    """The mean over runs, such as seeds, on the same samples."""
    outcomes = tuple(
        parts[0]._replace(values=np.mean([part.values for part in parts], 0))
        for parts in zip(*(score.outcomes for score in scores), strict=True)
    )
    return replace(scores[0], outcomes=outcomes)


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
