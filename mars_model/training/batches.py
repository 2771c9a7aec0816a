"""Which samples make up each step of an epoch. Decided by the seed alone. No torch."""

from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

import numpy as np

from mars_model.models.settings import Settings
from mars_model.training.methods import Stage

# Rebalancing thins a source to twice all the others together, and at most to a third of itself.
TIMES_THE_OTHERS, MOST_THINNING = 2, 3


class Batch(NamedTuple):
    source: str
    rows: np.ndarray


Step = list[Batch]


def epoch_steps(stage: Stage, sizes: Mapping[str, int], settings: Settings, random: np.random.Generator) -> list[Step]:
    def batches(source: str, count: int) -> list[Batch]:
        size = sizes[source]
        passes = [_shuffled_runs(size, settings.neighbours, random) for _ in range(ceil(count / size))]
        cuts = range(settings.batch_size, count, settings.batch_size)
        return [Batch(source, rows) for rows in np.split(np.concatenate(passes)[:count], cuts)]

    if stage.epoch_of:
        count = max(sizes[source] for source in stage.epoch_of)
        by_source = [batches(source, count) for source in stage.sources]
        return [list(step) for step in zip(*by_source, strict=True)]

    steps = []
    for source in stage.sources:
        count = sizes[source]
        others = sum(sizes[other] for other in stage.sources if other != source)
        if settings.rebalance and others:
            count = min(count, max(count // MOST_THINNING, TIMES_THE_OTHERS * others))
        steps += [[batch] for batch in batches(source, count)]
    return [steps[at] for at in random.permutation(len(steps))]


def _shuffled_runs(size: int, run: int, random: np.random.Generator) -> np.ndarray:
    """All rows, in runs of consecutive ones. A random shift makes each epoch cut the runs elsewhere."""
    starts = random.permutation(ceil(size / run)) * run
    rows = (starts[:, None] + np.arange(run)).ravel()
    return (rows[rows < size] + random.integers(size)) % size
