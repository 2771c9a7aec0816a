"""The two numbers that calibrate a trained network's links: a temperature, and a bias on a speaker's own messages."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mars_model.networks.links.model import ThreadsModel
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import read_chats, true_links

UNCALIBRATED = {"temperature": 1.0, "own_bias": 0.0}
TEMPERATURES, OWN_BIASES = (0.5, 3), (-0.5, 0.5)
SMALLEST_PROBABILITY = 1e-30


def fitted_calibration(model: ThreadsModel, chats: Sequence[LabelledChat]) -> dict[str, float]:
    """For an uncalibrated model: that under which the annotated links are likeliest. It is empty if there are none."""
    if not (read := read_chats(model, [part for chat in chats for part in chat.annotated_parts()])):
        return {}
    probabilities, right, is_own = true_links(read)
    logits = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))

    def loss(calibration: np.ndarray) -> float:
        temperature, own_bias = calibration
        calibrated = logits / temperature + own_bias * is_own
        return np.mean(logsumexp(calibrated, 1) - logsumexp(calibrated, 1, b=right))

    best = minimize(loss, list(UNCALIBRATED.values()), bounds=[TEMPERATURES, OWN_BIASES]).x
    return dict(zip(UNCALIBRATED, best.round(3).tolist(), strict=True))
