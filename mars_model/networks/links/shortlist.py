"""The few choices of each message that are worth the costly rounds.

Shapes: N messages; K choices, as in features.py, of which S are on the shortlist.
"""

from typing import NamedTuple

import numpy as np

from mars_model.networks.layers import Array, Layers
from mars_model.networks.links.features import CHOICES, IS_EARLIER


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

    def among(self, relation: np.ndarray) -> np.ndarray:
        """[N, S, S] of [N, K, K]"""
        return relation.take(CHOICES * self.places[..., None] + self.distances[:, None])

    def put(self, layers: Layers, values: Array, listed: Array) -> Array:
        """`values` [N, K, ...], with `listed` [N, S, ...] in the shortlist's places."""
        return layers.put(values.reshape(-1, *values.shape[2:]), self.places, listed).reshape(values.shape)
