"""Addressee and response selection, as a task for the trainer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_model.chat.inputs import NOBODY, OUTSIDER, Inputs, spread
from mars_model.data.samples import CANDIDATES, Samples, context_length, load_samples, source_hashes
from mars_model.evaluation.inference import choose
from mars_model.evaluation.metrics import METRICS, hits
from mars_model.models.base import Model
from mars_model.models.devices import mixed_precision
from mars_model.models.settings import Settings
from mars_model.training.batches import Batch
from mars_model.training.trainer import Validation
from mars_model.training.unaddressed import Unaddressed

FALSE = CANDIDATES - 1  # responses of a sample
SHORT_CONTEXTS = 1, 2, 3, 5, 8, 15  # messages
FULL_WEIGHT_SAMPLES = 100  # a language with fewer validation samples is weighted less in choosing the epoch


class Split(NamedTuple):
    samples: Samples
    prepared: Any  # by the model


class PreparedRelease:
    """A release's splits, prepared once for all the runs of one model with one set of embeddings.

    A source is one of its languages, or one of `more` releases': `en-2` is the English of the second release of all.
    """

    def __init__(
        self, release: Release, embeddings: Any, context: int | None = None, more: Sequence[Release] = ()
    ) -> None:
        self.release, self.embeddings, self.context = release, embeddings, context_length(release, context)
        self.releases = [release, *more]
        self.more = {
            f"{language}-{number}": (other, language)
            for number, other in enumerate(more, 2)
            for language in other.require((), "train")
        }
        if any(other.manifest["options"]["protocol"] != release.manifest["options"]["protocol"] for other in more):
            raise MarsError("These releases follow different protocols. Build them with the same --protocol.")
        self._splits: dict[tuple[str, str], Split] = {}

    def split(self, model: Model, source: str, name: str) -> Split:
        if (source, name) not in self._splits:
            samples = load_samples(*self._find(source), name).latest(self.context)
            self._splits[source, name] = Split(samples, model.prepare(samples.inputs))
        return self._splits[source, name]

    def splits(self, model: Model, sources: tuple[str, ...], name: str) -> dict[str, Split]:
        """Of those sources that have the split."""
        return {one: self.split(model, one, name) for one in sources if Release.rows(*self._find(one), name)}

    def _find(self, source: str) -> tuple[Release, str]:
        return self.more.get(source, (self.release, source))

    def hashes(self, model: Model, languages: tuple[str, ...], name: str) -> list[np.ndarray]:
        """Of those samples, and of any that they were translated from."""
        splits = self.splits(model, languages, name).values()
        return [*(source_hashes(one, name) for one in self.releases), *(split.samples.hashes for split in splits)]


class SelectionBatch(NamedTuple):
    """A part of a batch. Each row's true response is its first."""

    inputs: Inputs
    gathered: Any  # by the model's gatherer
    addressee: np.ndarray


class SelectionBatches:
    """The host's side of training. A source's rows are its samples, and then some of its unaddressed messages."""

    def __init__(self, model: Model, train: dict[str, Split], protocol: str, settings: Settings) -> None:
        self.train, self.gather, self.count, self.settings = train, model.gatherer(), model.false_responses, settings
        self.run = settings.neighbours if self.count > 1 else 1
        self.false = {source: FalseResponses(split.samples, protocol) for source, split in train.items()}
        self.unaddressed = {
            source: Unaddressed(split.samples) for source, split in train.items() if settings.unaddressed
        }
        self.sizes = {
            source: len(split.samples) + min(len(self.unaddressed.get(source, ())), settings.unaddressed)
            for source, split in train.items()
        }

    def __call__(self, batch: Batch, parts: Sequence[np.ndarray], random: np.random.Generator) -> list[SelectionBatch]:
        inputs, addressee = self._varied(*self._drawn(batch, random), random)
        prepared = self.train[batch.source].prepared
        batches = []
        for part in parts:
            own, gathered = self.gather(inputs.take(part), prepared)
            own = replace(own, is_for_nobody=addressee[part] == NOBODY)
            batches.append(SelectionBatch(own, gathered, addressee[part]))
        return batches

    def _drawn(self, batch: Batch, random: np.random.Generator) -> tuple[Inputs, np.ndarray]:
        samples = self.train[batch.source].samples
        rows, others = batch.rows[batch.rows < len(samples)], batch.rows[batch.rows >= len(samples)]
        inputs = samples.inputs.take(rows, self.false[batch.source].draw(rows, self.count, self.run, random))
        if len(others):
            unaddressed = self.unaddressed[batch.source]
            numbers = (others + random.integers(len(unaddressed))) % len(unaddressed)  # so that each gets its turn
            inputs = inputs.followed_by(unaddressed.draw(numbers, _uniform(len(others), self.count, self.run, random)))
        return inputs, np.append(samples.addressee[rows], np.full(len(others), NOBODY, np.int64))

    def _varied(self, inputs: Inputs, addressee: np.ndarray, random: np.random.Generator) -> tuple[Inputs, np.ndarray]:
        """A model is also asked about a chat that has just begun, and about one without times."""
        if random.random() < self.settings.short_contexts:
            inputs = inputs.latest(int(random.choice(SHORT_CONTEXTS)))
            addressee = np.where(addressee < inputs.slots, addressee, OUTSIDER)
        if random.random() < self.settings.without_times:
            inputs = replace(inputs, minutes=np.zeros_like(inputs.minutes))
        return inputs, addressee


def _uniform(rows: int, count: int, run: int, random: np.random.Generator) -> np.ndarray:
    """[rows, count] Each `run` of rows draws alike, so fewer texts are encoded."""
    return random.random((rows, count))[np.arange(rows) // run]


class Selection:
    def __init__(self, model: Model, data: PreparedRelease, languages: tuple[str, ...], settings: Settings) -> None:
        self.model, train = model, data.splits(model, languages, "train")
        self.gather = SelectionBatches(model, train, data.release.manifest["options"]["protocol"], settings)
        self.sizes = self.gather.sizes
        self.validation = {
            language: Split(samples.take(spread(len(samples), settings.validation_samples)), prepared)
            for language, (samples, prepared) in data.splits(model, languages, "validation").items()
        }

    def loss(self, gathered: SelectionBatch) -> tuple[Tensor, Tensor | None]:
        model = self.model
        with mixed_precision(model.device):
            output = model(gathered.inputs, gathered.gathered)
        return model.loss(output, model.tensor(gathered.addressee)), output.features

    def validate(self) -> Validation:
        results: dict[str, dict[str, float]] = {}
        for language, (samples, prepared) in self.validation.items():
            results[language] = {
                f"{metric}_{size}": round(100 * float(rate), 3)
                for size, choices in choose(self.model, samples, prepared).items()
                for metric, rate in zip(METRICS, hits(samples, choices, size).mean(0), strict=True)
            }
            results[language]["samples"] = len(samples)
        weights = [min(len(samples), FULL_WEIGHT_SAMPLES) for samples, _ in self.validation.values()]
        of_2 = float(np.average([result["adr_res_2"] for result in results.values()], weights=weights))
        of_10 = float(np.average([result["adr_res_10"] for result in results.values()], weights=weights))
        return Validation((of_2 + of_10) / 2, f"ADR-RES {of_2:.1f} / {of_10:.1f}", results)


class FalseResponses:
    """Draws afresh from all the false responses of a sample's document, which follow the release's protocol."""

    def __init__(self, samples: Samples, protocol: str) -> None:
        self.samples, self.hard = samples, protocol != "paper"
        pools = samples.documents.astype(np.int64)
        if protocol == "speaker":
            pools = pools * len(samples.inputs.texts) + samples.inputs.names[:, 0]
        self.by_pool = np.argsort(pools, kind="stable")  # rows
        self.starts, self.stops = (pools[self.by_pool].searchsorted(pools, side) for side in ("left", "right"))

    @cached_property
    def released(self) -> np.ndarray:
        """[N, 9] Each sample's own false responses."""
        is_false = np.arange(CANDIDATES) != self.samples.label[:, None]
        return self.samples.inputs.responses[is_false].reshape(-1, FALSE)

    def draw(self, rows: np.ndarray, count: int, run: int, random: np.random.Generator) -> np.ndarray:
        """[rows, 1 + count] texts, the true one first."""
        samples = self.samples
        start, stop = FALSE * self.starts[rows, None], FALSE * self.stops[rows, None]
        uniform = _uniform(len(rows), count, run, random)
        row, column = np.divmod(start + (uniform * (stop - start)).astype(np.int64), FALSE)
        drawn = self.released[self.by_pool[row], column]

        true = samples.inputs.responses[rows, samples.label[rows], None]
        barred = np.hstack([true, samples.inputs.context[rows]]) if self.hard else true
        is_barred = (drawn[:, :, None] == barred[:, None]).any(2)
        own = self.released[rows][:, np.arange(count) % FALSE]
        return np.hstack([true, np.where(is_barred, own, drawn)])
