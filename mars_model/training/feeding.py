"""The host's work for each step, which worker processes can do ahead of the device."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from torch.utils.data import DataLoader, Dataset

from mars_corpus.support.workers import end_with_parent
from mars_model.training.batches import Batch, Step
from mars_model.training.processes import Processes

# From a batch and some parts of its rows, to what the task's loss needs of each part.
Gather = Callable[[Batch, Sequence[np.ndarray], np.random.Generator], Sequence[Any]]


class BatchPart(NamedTuple):
    """What one round has of one batch."""

    source: str
    gathered: Any
    weight: float  # of its mean loss


class ReadyStep(NamedTuple):
    seed: int  # for dropout
    rounds: list[tuple[BatchPart, ...]]


@dataclass
class Feeder(Dataset[ReadyStep]):
    """Each step comes with its own random numbers, so it is the same whichever process gathers it."""

    gather: Gather
    steps: Sequence[tuple[Step, np.random.Generator]]
    processes: Processes

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> ReadyStep:
        batches, random = self.steps[index]
        seed = int(random.integers(2**62)) + self.processes.rank
        by_batch = []
        for batch in batches:
            parts = self.processes.parts(len(batch.rows))
            # Where rows run out, a spare one gets a weight of 0.
            gathered = self.gather(batch, [part if len(part) else np.arange(1) for part in parts], random)
            weights = [len(part) * self.processes.count / len(batch.rows) for part in parts]
            by_batch.append([BatchPart(batch.source, *pair) for pair in zip(gathered, weights, strict=True)])
        return ReadyStep(seed, list(zip(*by_batch, strict=True)))

    def in_order(self) -> Iterable[ReadyStep]:
        if workers := self.processes.workers:
            os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # or each worker prints a warning
        return DataLoader(self, None, num_workers=workers, collate_fn=_unchanged, worker_init_fn=_start_worker)


def _start_worker(_number: int) -> None:
    threadpool_limits(1)
    end_with_parent()


def _unchanged(step: Any) -> Any:
    return step
