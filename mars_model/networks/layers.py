"""The layers that a network is written in. These run in numpy, and models/layers.py has the same in torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_model.chat.overlap import Bag

Array = Any  # of numpy or of torch
IMPOSSIBLE = -1e9


class Layers:
    """A layer is its name. Its sizes matter only to torch, which makes its weights when it is first used."""

    xp: Any = np  # for the functions that numpy and torch name alike
    training = False

    def __init__(self, weights: Mapping[str, Array], prefix: str = "") -> None:
        self.weights, self.prefix = weights, prefix

    @classmethod
    def of(cls, stored: Mapping[str, np.ndarray]) -> "Layers":
        """Weights may be stored in float16."""
        return cls({name: one.astype(np.float32) if one.dtype == np.float16 else one for name, one in stored.items()})

    def __getitem__(self, block: str) -> "Layers":
        return type(self)(self.weights, f"{self.prefix}{block}.")

    def weight(self, name: str, shape: tuple[int, ...], mean: float = 0, deviation: float = 0) -> Array:
        if (weight := self.weights.get(self.prefix + name)) is None:
            raise MarsError(f"The model lacks the weights {self.prefix + name}. Restore it, or train it again.")
        return weight

    def linear(self, name: str, values: Array, width: int, bias: bool = True) -> Array:
        inputs = values.shape[-1]
        weight = self.weight(f"{name}.weight", (width, inputs), deviation=(3 * inputs) ** -0.5)
        return self.product(values, weight, self.weight(f"{name}.bias", (width,)) if bias else None)

    def mlp(self, name: str, values: Array, hidden: int, width: int) -> Array:
        return self.linear(f"{name}.2", self.relu(self.linear(f"{name}.0", values, hidden)), width)

    def layer_norm(self, name: str, values: Array) -> Array:
        shape = values.shape[-1:]
        return self.normalised(values) * self.weight(f"{name}.weight", shape, 1) + self.weight(f"{name}.bias", shape)

    def table(self, name: str, rows: int, width: int) -> Array:
        return self.weight(f"{name}.weight", (rows, width), deviation=0.05)

    def join(self, parts: Sequence[Array]) -> Array:
        return self.xp.concatenate(list(parts), -1)

    def split(self, values: Array, width: int) -> Sequence[Array]:
        """Along the last axis. The last part may be narrower."""
        return [values[..., start : start + width] for start in range(0, values.shape[-1], width)]

    def array(self, values: np.ndarray) -> Array:
        return values.astype(np.float32, copy=False)

    def to_numpy(self, values: Array) -> np.ndarray:
        return values

    def product(self, values: Array, weight: Array, bias: Array | None) -> Array:
        """A model that is older than the last features does not read them."""
        products = values.reshape(-1, values.shape[-1])[:, : weight.shape[1]] @ weight.T
        if bias is not None:
            products += bias
        return products.reshape(*values.shape[:-1], len(weight))

    def sums(self, table: Array, bag: Bag, dropout: float) -> Array:
        """[texts, width]"""
        return bag.sums(table)

    def maxima(self, rows: Array, bounds: np.ndarray) -> Array:
        """[texts, width] Of each text's rows. None has no rows."""
        return np.maximum.reduceat(rows, bounds[:-1])

    def rows(self, table: Array, places: np.ndarray) -> Array:
        return table.take(places, 0)

    def put(self, table: Array, places: np.ndarray, rows: Array) -> Array:
        """A copy of `table`, with these rows."""
        table = table.copy()
        table[places] = rows
        return table

    def relu(self, values: Array) -> Array:
        """It may overwrite `values`."""
        zeros = np.zeros(values.shape[1:], values.dtype)  # numpy takes several times as long with a scalar
        return np.maximum(values, zeros, out=values)

    def softmax(self, values: Array) -> Array:
        powers = np.exp(values - values.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def logsumexp(self, values: Array, axis: int) -> Array:
        """It keeps the axis."""
        most = values.max(axis, keepdims=True)
        return most + np.log(np.exp(values - most).sum(axis, keepdims=True))

    def normalised(self, values: Array) -> Array:
        evenly = np.full((values.shape[-1], 1), 1 / values.shape[-1], np.float32)
        centred = values - values @ evenly
        centred *= (np.square(centred) @ evenly + 1e-5) ** -0.5
        return centred

    def dropout(self, values: Array, share: float) -> Array:
        return values
