"""How one training's work is divided: among the processes of torchrun, into rounds, and onto workers.

Each process and round takes a part of every batch, so the method stays the same.
"""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

MOST_WORKERS = 4  # by default, for each GPU


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1
    rounds: int = 1  # forward and backward passes for each update
    workers: int = 0  # further processes of each, which gather its batches ahead

    @property
    def is_first(self) -> bool:
        """The first process alone writes files and reports progress."""
        return self.rank == 0

    def parts(self, rows: int) -> list[np.ndarray]:
        """This process's rows of a batch in each round."""
        return np.array_split(np.arange(rows), self.count * self.rounds)[self.rank :: self.count]

    def sharing_gradients(self, module: nn.Module) -> nn.Module:
        return DistributedDataParallel(module, broadcast_buffers=False) if self.count > 1 else module

    def in_round(self, number: int, shared: nn.Module) -> AbstractContextManager[Any]:
        """The processes exchange their gradients in the last round alone."""
        waits = isinstance(shared, DistributedDataParallel) and number < self.rounds - 1
        return shared.no_sync() if waits else nullcontext()  # type: ignore[operator]

    def broadcast(self, value: Any) -> Any:
        """The first process's value. The others wait for it."""
        values = [value]
        if self.count > 1:
            distributed.broadcast_object_list(values)
        return values[0]


ALONE = Processes()


def workers_for(device: torch.device, on_cpu: int) -> int:
    """A CPU gets them only where any script can start them: by forking, and not in a pool's own worker."""
    if device.type == "cpu":
        can_fork = multiprocessing.get_all_start_methods()[0] == "fork" and not multiprocessing.current_process().daemon
        return min(on_cpu, torch.get_num_threads() - 1) if can_fork else 0
    spare_cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
    return max(min(spare_cores, MOST_WORKERS), 0)


@contextmanager
def cores_left_to(workers: int) -> Iterator[None]:
    """Torch's threads wait for each other, so none may share its core with a worker."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(threads - workers, 1))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def numpy_on_one_thread() -> AbstractContextManager[Any]:
    """After each small product, numpy's other threads would wait busily on the cores that torch needs next."""
    return ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1)


@contextmanager
def joined_processes(device: torch.device, rounds: int, workers: int) -> Iterator[Processes]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(rounds=rounds, workers=workers)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Processes(distributed.get_rank(), distributed.get_world_size(), rounds, workers)
    finally:
        distributed.destroy_process_group()
