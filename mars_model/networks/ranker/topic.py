"""A direct way from a response's subject into its score, for a chat that has just begun.

A release's false responses come from the same chat as the true one, so they share its subject, and a network learns
to trust people's habits more than their meaning. A short chat shows no habits, and its candidates may be about
anything. So outside training, closeness to the chat as a whole adds to the score, and less as the chat grows.
"""

import numpy as np

from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.chat.pieces import unit
from mars_model.networks.ranker.subjects import package_subjects

SCALE = 1 / 4  # of a cosine
LONG_CHAT = 15  # messages, from which the subject adds nothing


def topic_scores(inputs: Inputs) -> np.ndarray:
    """[samples, 1, responses] The chat's vector is the sum of its messages', weighted by the root of their lengths."""
    counts, scores = (inputs.speakers != NOBODY).sum(1), np.zeros(inputs.responses.shape, np.float32)
    if (is_short := counts < LONG_CHAT).any():
        short, _ = inputs.take(is_short.nonzero()[0]).with_own_texts()
        vectors, lengths = package_subjects()(short.texts), np.fromiter(map(len, short.texts), np.float32)
        weights = np.sqrt(lengths[short.context])
        cosines = np.vecdot(unit(weights[:, None] @ vectors[short.context]), vectors[short.responses])
        scores[is_short] = SCALE * cosines * (1 - (counts[is_short, None] / LONG_CHAT) ** 2)
    return scores[:, None]
