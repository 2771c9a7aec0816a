"""Accuracy by the kind of sample, and by where the answer stands. The samples of all languages are pooled."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mars_model.baselines import exchanges_of
from mars_model.data.samples import Samples
from mars_model.evaluation.metrics import METRICS
from mars_model.evaluation.splits import ScoredSplit
from mars_model.reports.comparison import Pooled

SPEAKERS, DISTANCES, WORDS, RECENCY = (1, 2, 3, 4, 5, 7), (1, 2, 3, 6, 11), (1, 4, 8, 16), (1, 2, 3, 4)  # bins' starts
ABSENT = "not in the context"
TITLES = {
    "language": "language",
    "speakers": "speakers, with the responder",
    "distance": "messages since the addressee spoke",
    "response_words": "words in the response",
    "exchanged_an_address": "whether the two have exchanged an address",
    "two_languages": "whether the context mixes two languages",
    "response": "the response's position",
    "addressee": "the addressee's place, latest first",
}
Groups = dict[str, np.ndarray]  # by label: [N] whether each sample is in the group
Breakdown = dict[str, list[dict[str, Any]]]  # by the keys of TITLES: the figures of each group


class Chart(NamedTuple):
    """One way of grouping the samples, for a table or a plot."""

    title: str
    groups: list[str]
    sizes: list[float]  # of the groups: a count of samples, or a percentage
    by_system: list[list[float]]


class Breakdowns:
    def __init__(self, split: ScoredSplit, size: int) -> None:
        measures = np.hstack([_measures(samples, size) for samples in split.samples.values()])
        speakers, distance, words, exchanged, response, addressee = measures
        languages = np.repeat(list(split.samples), [len(samples) for samples in split.samples.values()])
        is_mixed = np.concatenate([samples.is_mixed for samples in split.samples.values()])
        self._kinds = {
            "language": {language: languages == language for language in split.samples},
            "speakers": _binned(speakers, SPEAKERS),
            "distance": _binned(distance, DISTANCES, ABSENT),
            "response_words": _binned(words, WORDS),
            "exchanged_an_address": {"no": exchanged == 0, "yes": exchanged == 1},
            "two_languages": {"no": ~is_mixed, "yes": is_mixed},
        }
        self._size, self._true_response, self._true_addressee = size, response, addressee

    def accuracy(self, system: Pooled) -> Breakdown:
        return {kind: _accuracies(system.hits, groups) for kind, groups in self._kinds.items()}

    def position_bias(self, system: Pooled) -> Breakdown:
        """How often each position is true and is chosen, and the accuracy where it is true."""
        responses = (
            {str(at + 1): one == at for at in range(self._size)} for one in (self._true_response, system.response)
        )
        addressees = (_binned(one, RECENCY, ABSENT) for one in (self._true_addressee, system.addressee))
        _, adr, res = system.hits.T
        return {"response": _shares(res, *responses), "addressee": _shares(adr, *addressees)}

    def charts(self, systems: Sequence[Pooled]) -> tuple[list[Chart], list[Chart]]:
        """Of ADR-RES, and of position bias."""
        accuracy, bias = list(map(self.accuracy, systems)), list(map(self.position_bias, systems))
        return _charts(accuracy, "group", "samples", "adr_res"), _charts(bias, "position", "true", "chosen")


def _measures(samples: Samples, size: int) -> np.ndarray:
    """[6, N]"""
    inputs, addressee = samples.inputs, samples.addressee[:, None]
    theirs = inputs.speakers[:, ::-1] == addressee
    distance = np.where(theirs.any(1), theirs.argmax(1) + 1, 0)
    words = [len(inputs.texts[text].split()) for text in samples.true_responses.tolist()]
    exchanged = (exchanges_of(inputs) == addressee).any(1)
    response = (samples.columns(size) == samples.label[:, None]).argmax(1)
    return np.array([inputs.slots, distance, words, exchanged, response, samples.addressee])


def _binned(values: np.ndarray, starts: Sequence[int], below: str = "0") -> Groups:
    bins = {f"{low}-{high - 1}" if high > low + 1 else str(low): range(low, high) for low, high in pairwise(starts)}
    groups = {label: np.isin(values, span) for label, span in bins.items()}
    return groups | {f"{starts[-1]}+": values >= starts[-1], below: values < starts[0]}


def _accuracies(hits: np.ndarray, groups: Groups) -> list[dict[str, Any]]:
    return [
        {"group": label, "samples": int(within.sum())} | dict(zip(METRICS, map(_percent, hits[within].T), strict=True))
        for label, within in groups.items()
        if within.any()
    ]


def _shares(is_right: np.ndarray, true: Groups, chosen: Groups) -> list[dict[str, Any]]:
    return [
        {
            "position": at,
            "true": _percent(within),
            "chosen": _percent(chosen[at]),
            "accuracy": _percent(is_right[within]),
        }
        for at, within in true.items()
    ]


def _charts(by_system: Sequence[Breakdown], label: str, size: str, value: str) -> list[Chart]:
    charts = []
    for kind, groups in by_system[0].items():
        values = [[group[value] for group in breakdown[kind]] for breakdown in by_system]
        charts.append(Chart(TITLES[kind], [one[label] for one in groups], [one[size] for one in groups], values))
    return charts


def _percent(values: np.ndarray) -> float | None:
    return round(100 * float(values.mean()), 2) if len(values) else None
