"""The processes of one training under torchrun. Each takes a part of every batch, so the method stays the same."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1

    @property
    def is_first(self) -> bool:
        """The first process alone writes files and reports progress."""
        return self.rank == 0

    def part(self, rows: int) -> tuple[np.ndarray, float]:
        """This process's rows of a batch, and the weight of their mean loss. A spare one gets a weight of 0."""
        part = np.array_split(np.arange(rows), self.count)[self.rank]
        weight = len(part) * self.count / rows
        return (part if len(part) else np.arange(1)), weight

    def sharing_gradients(self, module: nn.Module) -> nn.Module:
        return DistributedDataParallel(module, broadcast_buffers=False) if self.count > 1 else module

    def broadcast(self, value: Any) -> Any:
        """The first process's value. The others wait for it."""
        values = [value]
        if self.count > 1:
            distributed.broadcast_object_list(values)
        return values[0]


ALONE = Processes()


@contextmanager
def joined_processes(device: torch.device) -> Iterator[Processes]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Processes(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
