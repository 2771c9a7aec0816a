"""Accuracy by the kind of sample, and by where the answer stands. The samples of all languages are pooled."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mars_model.baselines import exchanges_of
from mars_model.data.samples import Samples
from mars_model.evaluation.metrics import METRICS
from mars_model.evaluation.splits import ScoredSplit
from mars_model.reports.comparison import Comparison

SPEAKERS, DISTANCES, WORDS, RECENCY = (1, 2, 3, 4, 5, 7), (1, 2, 3, 6, 11), (1, 4, 8, 16), (1, 2, 3, 4)  # bins' starts
ABSENT = "not in the context"
Row = dict[str, Any]


class Groups(NamedTuple):
    labels: list[str]
    of_samples: np.ndarray  # [N] places in `labels`


def groups_of(split: ScoredSplit) -> dict[str, Groups]:
    measures = defaultdict(list)
    for number, samples in enumerate(split.samples.values()):
        for name, values in _measures(samples, number).items():
            measures[name].append(values)
    language, speakers, distance, words, exchanged = map(np.concatenate, measures.values())
    return {
        "language": Groups(list(split.samples), language),
        "speakers": _binned(speakers, SPEAKERS),
        "distance": _binned(distance, DISTANCES, ABSENT),
        "response_words": _binned(words, WORDS),
        "exchanged_an_address": Groups(["no", "yes"], exchanged),
    }


def breakdowns(comparison: Comparison, size: int) -> dict[str, dict[str, list[Row]]]:
    """By system, then by the way of grouping."""
    ways = groups_of(comparison.split)
    return {
        system: {way: _accuracies(hits, groups) for way, groups in ways.items()}
        for system, hits in comparison.hits(size).items()
    }


def position_bias(comparison: Comparison, size: int) -> dict[str, dict[str, list[Row]]]:
    """By system: how often each position is true and is chosen, and the accuracy where it is true."""
    samples = list(comparison.split.samples.values())
    true_response = np.concatenate([(one.columns(size) == one.label[:, None]).argmax(1) for one in samples])
    true_addressee = _binned(np.concatenate([one.addressee for one in samples]), RECENCY, ABSENT)
    positions = [str(at + 1) for at in range(size)]
    bias, hits = {}, comparison.hits(size)
    for system, choices in comparison.choices(size).items():
        _, adr, res = hits[system].T
        bias[system] = {
            "response": _shares(Groups(positions, true_response), choices.response, res),
            "addressee": _shares(true_addressee, _binned(choices.addressee, RECENCY, ABSENT).of_samples, adr),
        }
    return bias


def _measures(samples: Samples, language: int) -> dict[str, np.ndarray]:
    inputs, addressee = samples.inputs, samples.addressee[:, None]
    theirs = inputs.speakers[:, ::-1] == addressee
    return {
        "language": np.full(len(samples), language),
        "speakers": inputs.slots,
        "distance": np.where(theirs.any(1), theirs.argmax(1) + 1, 0),
        "words": np.array([len(inputs.texts[text].split()) for text in samples.true_responses.tolist()]),
        "exchanged": (exchanges_of(inputs) == addressee).any(1).astype(int),
    }


def _binned(values: np.ndarray, starts: Sequence[int], below: str = "0") -> Groups:
    """Values below the first start come last."""
    labels = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in pairwise(starts)]
    labels += [f"{starts[-1]}+", below]
    return Groups(labels, (np.digitize(values, starts) - 1) % len(labels))


def _accuracies(hits: np.ndarray, groups: Groups) -> list[Row]:
    members = {label: groups.of_samples == at for at, label in enumerate(groups.labels)}
    return [
        {"group": label, "samples": int(within.sum())} | dict(zip(METRICS, map(_percent, hits[within].T), strict=True))
        for label, within in members.items()
        if within.any()
    ]


def _shares(true: Groups, chosen: np.ndarray, is_right: np.ndarray) -> list[Row]:
    return [
        {
            "position": label,
            "true": _percent(true.of_samples == at),
            "chosen": _percent(chosen == at),
            "accuracy": _percent(is_right[true.of_samples == at]),
        }
        for at, label in enumerate(true.labels)
    ]


def _percent(values: np.ndarray) -> float | None:
    return round(100 * float(values.mean()), 2) if len(values) else None
