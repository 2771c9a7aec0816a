"""The layers of networks/layers.py in torch, for training."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mars_model.chat.overlap import Bag
from mars_model.networks.layers import Layers


class TorchLayers(Layers):
    xp = torch
    weights: Any  # the Network that holds them

    def __init__(self, network: Any, prefix: str = "") -> None:
        super().__init__(network, prefix)
        self.training = network.training

    def weight(self, name: str, shape: tuple[int, ...], mean: float = 0, deviation: float = 0) -> Tensor:
        *blocks, last = (self.prefix + name).split(".")
        module = self.weights
        for block in blocks:
            if not hasattr(module, block):
                module.add_module(block, nn.Module())
            module = getattr(module, block)
        if not hasattr(module, last):
            module.register_parameter(last, nn.Parameter(mean + deviation * torch.randn(shape)))
        return getattr(module, last)

    def split(self, values: Tensor, width: int) -> tuple[Tensor, ...]:
        return values.split(width, -1)

    def array(self, values: np.ndarray) -> Tensor:
        tensor = self.weights.tensor(super().array(values))
        device = tensor.device.type
        return (
            tensor.bfloat16()
            if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
            else tensor
        )

    def to_numpy(self, values: Tensor) -> np.ndarray:
        return values.detach().float().cpu().numpy()

    def product(self, values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        products = functional.linear(values, weight, bias)
        return products.float() if len(weight) == 1 else products  # a score needs more digits than bfloat16 has

    def sums(self, table: Tensor, bag: Bag, dropout: float) -> Tensor:
        rows, starts = (self.weights.tensor(values.astype(np.int64)) for values in (bag.rows, bag.bounds[:-1]))
        weights = self.dropout(self.weights.tensor(bag.weights.astype(np.float32)), dropout)
        return functional.embedding_bag(rows, table.float(), starts, mode="sum", per_sample_weights=weights)

    def maxima(self, rows: Tensor, bounds: np.ndarray) -> Tensor:
        places, starts = self.weights.tensor(np.arange(len(rows))), self.weights.tensor(bounds[:-1])
        return functional.embedding_bag(places, rows.float(), starts, mode="max")

    def rows(self, table: Tensor, places: np.ndarray) -> Tensor:
        taken = functional.embedding(self.weights.tensor(places), table.reshape(len(table), -1))
        return taken.reshape(*places.shape, *table.shape[1:])

    def put(self, table: Tensor, places: np.ndarray, rows: Tensor) -> Tensor:
        return table.to(rows.dtype).index_copy(0, self.weights.tensor(places.ravel()), rows.flatten(0, places.ndim - 1))

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(-1)

    def logsumexp(self, values: Tensor, axis: int) -> Tensor:
        return values.logsumexp(axis, keepdim=True)

    def normalised(self, values: Tensor) -> Tensor:
        return functional.layer_norm(values, values.shape[-1:])

    def dropout(self, values: Tensor, share: float) -> Tensor:
        """torch's own draws its random numbers several times as slowly on a CPU."""
        if not (self.training and share):
            return values
        return values * torch.rand(values.shape, device=values.device).ge_(share).div_(1 - share).to(values.dtype)
