"""Adam for most weights, and Muon for a network's own matrices."""

import re
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from mars_model.models.base import Network
from mars_model.models.settings import Settings

NARROWEST_MATRIX = 8
NO_MATRIX = re.compile(r"^encoder\.|bags\.")  # pretrained weights, and tables of vectors
MOMENTUM = 0.95
UPDATE_SIZE = 0.3  # a weight's typical step, as a share of the learning rate; about that of Adam
NEWTON_SCHULZ_STEPS = 5
LINEAR, CUBIC, QUINTIC = 3.4445, -4.775, 2.0315  # from Jordan et al., "Muon", 2024


def optimizers_for(model: Network, rate: float, settings: Settings) -> dict[str, torch.optim.Optimizer]:
    """By their names in a checkpoint."""
    by_scale: dict[float, list[Tensor]] = defaultdict(list)
    matrices: list[Tensor] = []
    for name, weights in model.named_parameters():
        is_matrix = weights.ndim == 2 and min(weights.shape) >= NARROWEST_MATRIX and not NO_MATRIX.search(name)
        (matrices if settings.muon and is_matrix else by_scale[model.rate_scale(name, settings)]).append(weights)
    groups = [{"params": weights, "lr": scale * rate} for scale, weights in by_scale.items()]
    adam = (torch.optim.AdamW if settings.anneal else torch.optim.Adam)(
        groups, weight_decay=settings.weight_decay, fused=True
    )
    muon = {"muon": Muon(matrices, {"lr": rate, "weight_decay": settings.weight_decay})} if matrices else {}
    return {"optimizer": adam, **muon}


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's step made equally long in all its directions.

    torch.optim.Muon works in bfloat16 alone, which is slow on a CPU without it. See benchmarks/optimizers.py.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weights in (one for one in group["params"] if one.grad is not None):
                if not self.state[weights]:
                    self.state[weights]["momentum"] = torch.zeros_like(weights)
                momentum = self.state[weights]["momentum"].lerp_(weights.grad, 1 - MOMENTUM)
                direction = _nearly_orthogonal(weights.grad.lerp(momentum, MOMENTUM))
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                weights.sub_(direction, alpha=group["lr"] * UPDATE_SIZE * max(weights.shape) ** 0.5)


def _nearly_orthogonal(matrix: Tensor) -> Tensor:
    """The same singular vectors, with each singular value brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _nearly_orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=CUBIC, alpha=QUINTIC)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=LINEAR)
    return matrix
