"""A model's logits and choices for many samples."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from mars_corpus.release.schema import SIZES
from mars_model.data.samples import Inputs, Samples
from mars_model.evaluation.metrics import Choices
from mars_model.models.base import IMPOSSIBLE, Model, Output
from mars_model.models.memory import OTHER_DEVICE, explaining_memory

BATCH_TEXTS = 1_600  # samples times their messages and responses
RESPONSES_AT_ONCE = 128  # of a sample, since the encoder's memory grows with their square


def outputs(model: Model, inputs: Inputs, prepared: Any) -> Iterator[tuple[slice, Output]]:
    """In float32 on every device, so that their scores agree."""
    model.eval()
    size = max(BATCH_TEXTS // (inputs.context.shape[1] + inputs.responses.shape[1]), 1)
    groups = np.split(inputs.responses, range(RESPONSES_AT_ONCE, inputs.responses.shape[1], RESPONSES_AT_ONCE), 1)
    for start in range(0, len(inputs), size):
        rows = slice(start, start + size)
        with torch.no_grad(), explaining_memory(OTHER_DEVICE):
            parts = [model.output(inputs.take(rows, some[rows]), prepared) for some in groups]
        yield rows, Output(torch.cat([part.pairs for part in parts], 2), parts[0].addressees)


def choose(model: Model, samples: Samples, prepared: Any = None) -> dict[int, Choices]:
    """The best pair at each |R|. One pass serves both, since no response's logit depends on the others."""
    inputs = samples.inputs
    has_candidates = inputs.slots > 1
    best_addressee = np.zeros(inputs.responses.shape, np.int64)
    best_logit = np.zeros(inputs.responses.shape, np.float32)
    for rows, output in outputs(model, inputs, model.prepare(inputs) if prepared is None else prepared):
        pairs = output.pairs.cpu().numpy()
        pairs[has_candidates[rows], 0] = IMPOSSIBLE  # "someone else" is never a right answer
        best_addressee[rows], best_logit[rows] = pairs.argmax(1), pairs.max(1)

    choices = {}
    every_row = np.arange(len(samples))
    for size in SIZES:
        columns = samples.columns(size)
        response = np.take_along_axis(best_logit, columns, 1).argmax(1)
        choices[size] = Choices(best_addressee[every_row, columns[every_row, response]], response)
    return choices
