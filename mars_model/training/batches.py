"""Which samples make up each step of an epoch, and their false responses. Decided by the seed alone. No torch."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from mars_model.data.samples import Samples
from mars_model.models.settings import Settings
from mars_model.training.methods import Stage

Step = list[tuple[str, np.ndarray]]  # (language, rows) of each batch


def epoch_steps(stage: Stage, sizes: Mapping[str, int], settings: Settings, random: np.random.Generator) -> list[Step]:
    def batches(language: str, count: int) -> list[np.ndarray]:
        passes = [
            _shuffled_runs(sizes[language], settings.neighbours, random) for _ in range(-(-count // sizes[language]))
        ]
        return np.split(np.concatenate(passes)[:count], range(settings.batch_size, count, settings.batch_size))

    if stage.pace:
        count = max(sizes[language] for language in stage.pace)
        columns = [[(language, rows) for rows in batches(language, count)] for language in stage.languages]
        return list(map(list, zip(*columns, strict=True)))

    steps = []
    for language in stage.languages:
        count, others = sizes[language], sum(sizes[other] for other in stage.languages if other != language)
        if settings.rebalance and others:
            count = min(count, max(count // 3, 2 * others))
        steps += [[(language, rows)] for rows in batches(language, count)]
    return [steps[at] for at in random.permutation(len(steps))]


def _shuffled_runs(size: int, run: int, random: np.random.Generator) -> np.ndarray:
    rows = (random.permutation(-(-size // run))[:, None] * run + np.arange(run)).ravel()
    return (rows[rows < size] + random.integers(size)) % size


def spread(size: int, most: int, run: int = 8) -> np.ndarray:
    """At most `most` rows, in evenly spaced runs."""
    if size <= most:
        return np.arange(size)
    starts = np.linspace(0, size - run, max(most // run, 1)).astype(np.int64)
    return np.unique(np.maximum(starts[:, None] + np.arange(run), 0))


class FalseResponses:
    """Draws afresh from all the false responses of a sample's document, which follow the release's protocol."""

    def __init__(self, samples: Samples, hard: bool) -> None:
        self.samples, self.hard = samples, hard
        self.bounds = 9 * np.searchsorted(samples.documents, np.arange(samples.documents[-1] + 2))

    @cached_property
    def pool(self) -> np.ndarray:
        return self.samples.inputs.responses[np.arange(10) != self.samples.label[:, None]]

    def draw(self, rows: np.ndarray, count: int, run: int, random: np.random.Generator) -> np.ndarray:
        """[rows, 1 + count] texts, the true one first. Each `run` of rows draws alike, so fewer texts are encoded."""
        samples, documents = self.samples, self.samples.documents[rows]
        start, stop = self.bounds[documents, None], self.bounds[documents + 1, None]
        uniform = random.random((len(rows), count))[np.arange(len(rows)) // run]
        drawn = self.pool[start + (uniform * (stop - start)).astype(np.int64)]
        true = samples.inputs.responses[rows, samples.label[rows], None]
        barred = np.hstack([true, samples.inputs.context[rows]]) if self.hard else true
        own = self.pool[9 * rows[:, None] + np.arange(count) % 9]
        return np.hstack([true, np.where((drawn[:, :, None] == barred[:, None]).any(2), own, drawn)])
