"""Accuracies, with intervals. Every system is scored here. No torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mars_corpus.release.schema import MIXED
from mars_model.data.samples import Samples
from mars_model.evaluation.conditions import Conditions, describe
from mars_model.evaluation.intervals import Spread, spread_of_mean, spread_over_documents, spread_over_samples

METRICS = ("adr_res", "adr", "res")
RECALLS = (1, 2, 5)
RANKING = (*(f"recall_at_{rank}" for rank in RECALLS), "mrr")  # of a system that gives scores
MACRO = "macro"
WRONG, RIGHT = 0.0, 100.0
FEWEST_DOCUMENTS, FEWEST_SAMPLES = 2, 30  # of a language in a macro
TOO_SMALL = "Too small to measure, and left out of the macro"
HEADER = ["method", "language", "candidates", "samples", "ADR-RES", "ADR", "RES", "ADR ceiling"]


@dataclass
class Choices:
    """A system's answers for one number of candidates."""

    addressee: np.ndarray  # [N] slots; one below 1 is always wrong
    response: np.ndarray  # [N] positions among those candidates; one below 0 is always wrong
    scores: np.ndarray | None = None  # [N, candidates] higher is likelier


class Outcomes(NamedTuple):
    """Of one language's samples."""

    values: np.ndarray  # [N, metrics] in percent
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
    conditions: Conditions = field(default_factory=dict)
    too_small: bool = False  # to be in the macro
    metrics: tuple[str, ...] = METRICS  # the first is the main one
    decimals: ClassVar[int] = 1

    @property
    def label(self) -> str:
        """The method, with the conditions of its answers."""
        conditions = describe(self.conditions)
        return f"{self.method} ({conditions})" if conditions else self.method

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(part.language for part in self.outcomes))

    @property
    def samples(self) -> int:
        return sum(len(part.values) for part in self.outcomes)

    @property
    def documents(self) -> int:
        return sum(int(part.documents.max()) + 1 for part in self.outcomes)

    def __sub__(self, other: "Score") -> "Score":
        shared = min(len(self.metrics), len(other.metrics))  # only one of them may have RANKING
        outcomes = tuple(
            ours._replace(values=ours.values[:, :shared] - theirs.values[:, :shared])
            for ours, theirs in zip(self.outcomes, other.outcomes, strict=True)
        )
        conditions = {**self.conditions, "against": other.label} if describe(other.conditions) else self.conditions
        method, metrics = f"{self.method} - {other.method}", self.metrics[:shared]
        return replace(
            self, method=method, outcomes=outcomes, is_difference=True, conditions=conditions, metrics=metrics
        )

    def value(self, metric: str = "adr_res") -> float:
        return float(np.mean([part.values[:, self.metrics.index(metric)].mean() for part in self.outcomes]))

    def interval(self, metric: str = "adr_res") -> list[float] | None:
        """95%. None if any of the languages has a single document, which says nothing of how documents vary."""
        spread = self._spread(metric)
        if not spread:
            return None
        lowest = -RIGHT if self.is_difference or self.value(metric) < WRONG else WRONG
        bounds = self.value(metric) + np.array([-spread.margin, spread.margin])
        return bounds.clip(lowest, RIGHT).round(2).tolist()

    def p_value(self, metric: str = "adr_res") -> float | None:
        """Of a difference."""
        spread = self._spread(metric)
        return spread.p_value(self.value(metric)) if spread else None

    def describe(self, metric: str = "adr_res", sign: str = "") -> str:
        form = f"{sign}.{self.decimals}f"
        value, interval = f"{self.value(metric):{form}}", self.interval(metric)
        return f"{value} [{interval[0]:{form}}, {interval[1]:{form}}]" if interval else value

    def cells(self) -> list[str]:
        """Its row under HEADER."""
        counts = str(self.candidates), f"{self.samples:,}"
        return [self.label, self.language, *counts, *map(self.describe, METRICS), f"{self.adr_ceiling:.1f}"]

    def to_json(self) -> dict[str, Any]:
        p_values = {f"{metric}_p_value": self.p_value(metric) for metric in self.metrics if self.is_difference}
        return {
            **{name: getattr(self, name) for name in ("method", "language", "candidates", "samples", "documents")},
            "languages": self.languages,
            "too_small": self.too_small,
            **self.conditions,
            "adr_ceiling": round(self.adr_ceiling, 2),
            **{metric: round(self.value(metric), 2) for metric in self.metrics},
            **{f"{metric}_interval": self.interval(metric) for metric in self.metrics},
            **p_values,
        }

    def _spread(self, metric: str) -> Spread | None:
        """Over documents. A few documents can agree by luck, so it is never less than over samples."""
        over_documents, over_samples = [], []
        for outcomes in _merged(self.outcomes):
            values = outcomes.values[:, self.metrics.index(metric)]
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


def ranking(samples: Samples, scores: np.ndarray) -> np.ndarray:
    """[N, RANKING] Of equal scores the earlier ranks higher, which favours no system, since positions are uniform."""
    ranked = np.take_along_axis(samples.columns(scores.shape[1]), np.argsort(-scores, 1, kind="stable"), 1)
    ranks = 1 + (ranked == samples.label[:, None]).argmax(1)
    return np.column_stack([*(ranks <= most for most in RECALLS), 1 / ranks])


def score_of(method: str, samples: Samples, size: int, rates: np.ndarray) -> Score:
    """From `rates` between 0 and 1: [N, METRICS], or [N, METRICS + RANKING]."""
    language = samples.inputs.language
    ceiling = RIGHT * float((samples.addressee > 0).mean())
    outcomes = Outcomes(RIGHT * rates, samples.documents, language)
    return Score(method, language, size, ceiling, (outcomes,), metrics=(METRICS + RANKING)[: rates.shape[1]])


def score(method: str, samples: Samples, choices: dict[int, Choices]) -> list[Score]:
    scores = []
    for size, chosen in choices.items():
        rates = hits(samples, chosen, size)
        if chosen.scores is not None:
            rates = np.hstack([rates, ranking(samples, chosen.scores)])
        scores.append(score_of(method, samples, size, rates))
    return scores


def macro(scores: Sequence[Score]) -> Score:
    """The mean over languages."""
    ceiling = float(np.mean([score.adr_ceiling for score in scores]))
    outcomes = tuple(part for score in scores for part in score.outcomes)
    return replace(scores[0], language=MACRO, adr_ceiling=ceiling, outcomes=outcomes, too_small=False)


def with_macros(scores: Sequence[Score], subset: int | None = None) -> list[Score]:
    """One system's scores, with a macro for each number of candidates.

    A language that is too small to measure stays out of the macro, unless all of them are. So does `mixed`.
    """
    fewest_samples = min(FEWEST_SAMPLES, subset or FEWEST_SAMPLES)
    result = []
    for size in dict.fromkeys(one.candidates for one in scores):
        group = [one for one in scores if one.candidates == size]
        small = {one.language for one in group if one.documents < FEWEST_DOCUMENTS or one.samples < fewest_samples}
        if len(small) < len(group):
            group = [replace(one, too_small=one.language in small) for one in group]
        measured = [one for one in group if not one.too_small]
        result += [*group, macro([one for one in measured if one.language != MIXED] or measured)]
    return result
