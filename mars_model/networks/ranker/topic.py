"""A direct way from a response's meaning into its score, for a chat that has just begun.

A release's false responses come from the same chat as the true one, so they share its subject, and a network learns
to trust people's habits more than their meaning. A short chat shows no habits, and its candidates may be about
anything. So outside training, closeness to the open question adds to the score, and less as the chat grows.
"""

import re

import numpy as np

from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.networks.layers import Array, Layers

QUESTION = re.compile("[?？؟]")
STATEMENT = 0.4  # the weight of a message that is no question
DECAY = 0.8  # of that weight, with each later message
CLOSE_ENOUGH = 0.3  # a higher cosine comes of shared words, which the network has weighed already
SHORT_CHAT = 8  # messages, at which the whole counts half


def topic_scores(layers: Layers, inputs: Inputs, closeness: Array) -> Array:
    """[samples, 1, responses] `closeness` has the cosines of the messages and then the responses with the messages."""
    length, count = inputs.context.shape[1], (inputs.speakers != NOBODY).sum(1, keepdims=True)
    asks = np.array([bool(QUESTION.search(text)) for text in inputs.texts])[inputs.context]
    is_open = np.logical_and.accumulate(inputs.speakers[:, ::-1] > 0, 1)[:, ::-1]  # since the responder last spoke
    weights = is_open * np.where(asks, 1, STATEMENT) * DECAY ** np.arange(length)[::-1]
    weights *= (weights == weights.max(1, keepdims=True)) / (1 + (count / SHORT_CHAT) ** 4)
    return layers.array(weights[:, None]) @ closeness[:, length:].clip(max=CLOSE_ENOUGH).mT
