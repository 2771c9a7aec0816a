"""Where training runs: the device, its precision, and the other processes under torchrun."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed

from mars_corpus.errors import MarsError


def choose_device(name: str = "auto") -> torch.device:
    if name in ("auto", "cuda") and torch.cuda.is_available():
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        device = torch.device("cpu" if name == "auto" else name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise MarsError(f"There is no device {name!r} here. Use --device cpu, or auto.") from None
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    """bfloat16 where a GPU has it. It needs no loss scaling, which would make the host wait at every step."""
    fast = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if fast else "cpu", torch.bfloat16, enabled=fast)


@dataclass(frozen=True)
class Team:
    """The processes of one training. Each takes a part of every batch, so their number does not change the method."""

    rank: int = 0
    size: int = 1

    @property
    def leader(self) -> bool:
        return self.rank == 0

    def part(self, rows: int) -> tuple[np.ndarray, float]:
        """This process's rows of a batch, and the weight of their mean loss."""
        part = np.array_split(np.arange(rows), self.size)[self.rank]
        return (part if len(part) else np.arange(1)), len(part) * self.size / rows

    def share(self, parameters: Iterable[Tensor]) -> None:
        """Average the gradients."""
        if self.size > 1:
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            flat = torch.cat([gradient.flatten() for gradient in gradients]) / self.size
            distributed.all_reduce(flat)
            for gradient, part in zip(gradients, flat.split([each.numel() for each in gradients]), strict=True):
                gradient.copy_(part.view_as(gradient))

    def agree(self, value: Any) -> Any:
        """The leader's value. The others wait for it."""
        values = [value]
        if self.size > 1:
            distributed.broadcast_object_list(values)
        return values[0]


@contextmanager
def teamwork(device: torch.device) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
