"""Addressee and response selection, as a task for the trainer."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from mars_corpus.release import Release
from mars_model.chat.inputs import Inputs, spread
from mars_model.data.samples import CANDIDATES, Samples, context_length, load_samples, source_hashes
from mars_model.evaluation.inference import choose
from mars_model.evaluation.metrics import METRICS, hits
from mars_model.models.base import Model
from mars_model.models.devices import mixed_precision
from mars_model.models.settings import Settings
from mars_model.training.batches import Batch
from mars_model.training.trainer import Validation

FALSE = CANDIDATES - 1  # responses of a sample
FULL_WEIGHT_SAMPLES = 100  # a language with fewer validation samples is weighted less in choosing the epoch


class Split(NamedTuple):
    samples: Samples
    prepared: Any  # by the model


class PreparedRelease:
    """A release's splits, prepared once for all the runs of one model with one set of embeddings."""

    def __init__(self, release: Release, embeddings: Any, context: int | None = None) -> None:
        self.release, self.embeddings, self.context = release, embeddings, context_length(release, context)
        self._splits: dict[tuple[str, str], Split] = {}

    def split(self, model: Model, language: str, name: str) -> Split:
        if (language, name) not in self._splits:
            samples = load_samples(self.release, language, name).latest(self.context)
            self._splits[language, name] = Split(samples, model.prepare(samples.inputs))
        return self._splits[language, name]

    def splits(self, model: Model, languages: tuple[str, ...], name: str) -> dict[str, Split]:
        """Of those languages that have the split."""
        return {one: self.split(model, one, name) for one in languages if self.release.rows(one, name)}

    def hashes(self, model: Model, languages: tuple[str, ...], name: str) -> list[np.ndarray]:
        """Of those samples, and of any that they were translated from."""
        splits = self.splits(model, languages, name).values()
        return [source_hashes(self.release, name), *(split.samples.hashes for split in splits)]


class SelectionBatch(NamedTuple):
    """A part of a batch. Each row's true response is its first."""

    inputs: Inputs
    gathered: Any  # by the model's gatherer
    addressee: np.ndarray


class SelectionBatches:
    """The host's side of training."""

    def __init__(self, model: Model, train: dict[str, Split], protocol: str, neighbours: int) -> None:
        self.train, self.gather, self.count = train, model.gatherer(), model.false_responses
        self.run = neighbours if self.count > 1 else 1
        self.false = {language: FalseResponses(split.samples, protocol) for language, split in train.items()}

    def __call__(self, batch: Batch, parts: Sequence[np.ndarray], random: np.random.Generator) -> list[SelectionBatch]:
        samples, prepared = self.train[batch.source]
        responses = self.false[batch.source].draw(batch.rows, self.count, self.run, random)
        batches = []
        for part in parts:
            rows = batch.rows[part]
            inputs, gathered = self.gather(samples.inputs.take(rows, responses[part]), prepared)
            batches.append(SelectionBatch(inputs, gathered, samples.addressee[rows].astype(np.int64)))
        return batches


class Selection:
    def __init__(self, model: Model, data: PreparedRelease, languages: tuple[str, ...], settings: Settings) -> None:
        self.model, train = model, data.splits(model, languages, "train")
        self.sizes = {language: len(split.samples) for language, split in train.items()}
        self.gather = SelectionBatches(model, train, data.release.manifest["options"]["protocol"], settings.neighbours)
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
        """[rows, 1 + count] texts, the true one first. Each `run` of rows draws alike, so fewer texts are encoded."""
        samples = self.samples
        start, stop = FALSE * self.starts[rows, None], FALSE * self.stops[rows, None]
        uniform = random.random((len(rows), count))[np.arange(len(rows)) // run]
        row, column = np.divmod(start + (uniform * (stop - start)).astype(np.int64), FALSE)
        drawn = self.released[self.by_pool[row], column]

        true = samples.inputs.responses[rows, samples.label[rows], None]
        barred = np.hstack([true, samples.inputs.context[rows]]) if self.hard else true
        is_barred = (drawn[:, :, None] == barred[:, None]).any(2)
        own = self.released[rows][:, np.arange(count) % FALSE]
        return np.hstack([true, np.where(is_barred, own, drawn)])
