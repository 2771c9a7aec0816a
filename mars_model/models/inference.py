"""A model's logits and choices for many samples."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from mars_corpus.release.schema import SIZES
from mars_model.data.samples import Inputs, Samples
from mars_model.evaluation.metrics import Choices
from mars_model.models.base import IMPOSSIBLE, Model, Output

BATCH_PAIRS = 1_280  # samples times responses


def outputs(model: Model, inputs: Inputs, prepared: Any) -> Iterator[tuple[slice, Output]]:
    """In float32 on every device, so that their scores agree."""
    model.eval()
    size = max(BATCH_PAIRS // inputs.responses.shape[1], 1)
    for start in range(0, len(inputs), size):
        rows = slice(start, start + size)
        with torch.no_grad():
            output = model(inputs.take(rows), prepared)
        yield rows, output


def among_candidates(logits: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """`logits` [B, A, R] with slot 0 ruled out, but for rows that have no other."""
    logits = logits.copy()
    logits[slots > 1, 0] = IMPOSSIBLE
    return logits


def choose(model: Model, samples: Samples, prepared: Any = None) -> dict[int, Choices]:
    """The best pair at each |R|. One pass serves both, since no response's logit depends on the others."""
    inputs, slots = samples.inputs, samples.inputs.slots
    addressee, value = np.zeros(inputs.responses.shape, np.int64), np.zeros(inputs.responses.shape, np.float32)
    for rows, output in outputs(model, inputs, model.prepare(inputs) if prepared is None else prepared):
        pairs = among_candidates(output.pairs.cpu().numpy(), slots[rows])
        addressee[rows], value[rows] = pairs.argmax(1), pairs.max(1)
    choices, every = {}, np.arange(len(samples))
    for size in SIZES:
        columns = samples.columns(size)
        response = np.take_along_axis(value, columns, 1).argmax(1)
        choices[size] = Choices(addressee[every, columns[every, response]], response)
    return choices
