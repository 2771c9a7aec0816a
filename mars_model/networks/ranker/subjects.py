"""What a text is about, as a vector that lies close to those of its likely answers: "hungry" is near "lasagne".

The package's vectors bring together words that mean the same. This small network on top of them has learnt which
things go together, from a larger encoder and from replies. builder_scripts/train_subjects.py trains it.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mars_model.chat.overlap import Bag
from mars_model.chat.pieces import unit
from mars_model.embeddings.static import StaticVectors, package_network
from mars_model.embeddings.vectors import numbered
from mars_model.networks.layers import Array, Layers

KNOWN_PIECES, OWN_WIDTH, HIDDEN = 160_000, 48, 512
DROPOUT, CHANGE_SCALE = 0.1, 0.1
DIRECTION_SCALE, TYPICAL_LOG_LENGTH = 6, 3  # these bring the inputs to about the same range
LENGTH_POWER = 0.7  # a longer vector still counts more, but less so


class DistinctPieces(NamedTuple):
    """The word pieces of some texts."""

    vectors: np.ndarray  # [pieces, width] the package's
    own_rows: np.ndarray  # [pieces] in the network's own table; 0 for a piece that it does not know
    bag: Bag


def subject_vectors(layers: Layers, pieces: DistinctPieces) -> Array:
    """[texts, width] Of about length 1. Each piece's vector and weight are changed, and then so is their sum."""
    lengths = np.linalg.norm(pieces.vectors, axis=1, keepdims=True).clip(min=1e-3)
    directions, width = layers.dropout(layers.array(pieces.vectors / lengths), DROPOUT / 2), pieces.vectors.shape[1]
    own = layers.rows(layers.table("own", KNOWN_PIECES + 1, OWN_WIDTH), pieces.own_rows)
    own = own * layers.weight("own.step", (1,), mean=1)  # the stored table holds whole numbers
    log_lengths = layers.array(np.log(lengths) - TYPICAL_LOG_LENGTH)
    read = layers.join([DIRECTION_SCALE * directions, layers.dropout(own, DROPOUT), log_lengths])
    hidden = layers.dropout(layers.relu(layers.linear("piece", read, HIDDEN)), DROPOUT)
    change, weight = layers.split(CHANGE_SCALE * layers.linear("change", layers.join([hidden, read]), width + 1), width)
    vectors = (directions + change) * layers.xp.exp(weight) * layers.array(lengths**LENGTH_POWER)

    texts = layers.normalised(layers.sums(vectors, pieces.bag, DROPOUT / 2))
    hidden = layers.dropout(layers.relu(layers.linear("text", texts / 2, HIDDEN)), DROPOUT)
    return layers.normalised(texts + layers.linear("text_change", hidden, width)) / width**0.5


class Subjects:
    def __init__(self, weights: Mapping[str, np.ndarray], vectors: StaticVectors) -> None:
        """`is_known` marks the pieces that have rows of their own."""
        self.layers, self._vectors = Layers.of(weights), vectors
        self._own_rows = weights["is_known"].cumsum(dtype=np.int32) * weights["is_known"]

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return unit(subject_vectors(self.layers, self.pieces(texts)))

    def pieces(self, texts: Sequence[str]) -> DistinctPieces:
        bounds, numbers = numbered(texts, partial(self._vectors.units, language=""))
        distinct, places = np.unique(numbers, return_inverse=True)
        bag = Bag(places, np.ones(len(places), np.float32), bounds)
        return DistinctPieces(self._vectors.table(distinct), self._own_rows[distinct], bag)


@cache
def package_subjects() -> Subjects:
    return Subjects(*package_network("subjects"))
