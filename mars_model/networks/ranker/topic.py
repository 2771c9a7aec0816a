"""A direct way from a response's meaning into its score, for a chat that has just begun.

A release's false responses come from the same chat as the true one, so they share its subject, and a network learns
to trust people's habits more than their meaning. A short chat shows no habits, and its candidates may be about
anything. So outside training, closeness to the chat as a whole adds to the score, and less as the chat grows.
"""

import numpy as np

from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.networks.layers import Array, Layers

CLOSE_ENOUGH = 0.15  # a higher cosine comes of shared words, which the network has weighed already
SHORT_CHAT = 8  # messages, at which the whole counts half


def topic_scores(layers: Layers, inputs: Inputs, closeness: Array) -> Array:
    """[samples, 1, responses] `closeness` has the cosines of the messages and then the responses with the messages.

    The chat's vector is the sum of its messages', each weighted by the root of its length.
    """
    length, count = inputs.context.shape[1], (inputs.speakers != NOBODY).sum(1)[:, None, None]
    weights = layers.array(np.sqrt(np.fromiter(map(len, inputs.texts), np.float32))[inputs.context][:, None])
    products = weights @ closeness.mT  # of the chat's vector with each message's and each response's
    norms = (products[..., :length] @ weights.mT).clip(min=1e-6) ** 0.5
    cosines = products[..., length:] / norms
    return cosines.clip(max=CLOSE_ENOUGH) * layers.array(1 / (1 + (count / SHORT_CHAT) ** 4))
