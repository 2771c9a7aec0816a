"""A model's choices for many samples."""

from typing import Any

import numpy as np

from mars_corpus.release.schema import SIZES
from mars_model.data.samples import Samples
from mars_model.evaluation.metrics import Choices
from mars_model.networks.layers import IMPOSSIBLE
from mars_model.runs import outputs


def choose(model: Any, samples: Samples, prepared: Any = None) -> dict[int, Choices]:
    """The best pair among 2 and among 10 responses, in one pass, since no response's logit depends on the others."""
    inputs = samples.inputs
    has_candidates = inputs.slots > 1
    best_addressee = np.zeros(inputs.responses.shape, np.int64)
    best_logit = np.zeros(inputs.responses.shape, np.float32)
    for rows, output in outputs(model, inputs, model.prepare(inputs) if prepared is None else prepared):
        pairs = output.pairs
        pairs[has_candidates[rows], 0] = IMPOSSIBLE  # "someone else" is never a right answer
        best_addressee[rows], best_logit[rows] = pairs.argmax(1), pairs.max(1)

    choices = {}
    every_row = np.arange(len(samples))
    for size in SIZES:
        columns = samples.columns(size)
        scores = np.take_along_axis(best_logit, columns, 1)
        response = scores.argmax(1)
        choices[size] = Choices(best_addressee[every_row, columns[every_row, response]], response, scores)
    return choices
