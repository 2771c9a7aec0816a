"""The few choices of each message that are worth the costly rounds.

Shapes: M messages, of which the last N are new; K choices, as in choices.py, of which S are on the shortlist.
"""

from typing import NamedTuple

import numpy as np

from mars_model.networks.layers import Array, Layers
from mars_model.networks.links.choices import CHOICES, IS_EARLIER, choices_of


class Shortlist(NamedTuple):
    distances: np.ndarray  # [N, S] in order. The first is 0, since a message may always start a thread.
    places: np.ndarray  # [N, S] among the N * K

    @classmethod
    def of(cls, logits: np.ndarray, size: int) -> "Shortlist":
        """The likeliest by `logits` [N, K]."""
        distances = np.where(IS_EARLIER, -logits, -np.inf).argsort(kind="stable")[:, :size]
        distances.sort()
        return cls(distances, distances + CHOICES * np.arange(len(logits))[:, None])

    def take(self, layers: Layers, values: Array) -> Array:
        """[N, S, ...] of [N, K, ...]"""
        return layers.rows(values.reshape(-1, *values.shape[2:]), self.places)

    def links_among(self, links: np.ndarray) -> np.ndarray:
        """[N, S, S] The probability that a row's message replies to a column's, from each message's own [M, K]."""
        rows = choices_of(len(self.places)).take(self.places)
        steps_back = self.distances[:, None] - self.distances[..., None]
        return links.take(CHOICES * rows[..., None] + steps_back) * (steps_back >= 0)

    def put(self, layers: Layers, values: Array, listed: Array) -> Array:
        """`values` [N, K, ...], with `listed` [N, S, ...] in the shortlist's places."""
        return layers.put(values.reshape(-1, *values.shape[2:]), self.places, listed).reshape(values.shape)
