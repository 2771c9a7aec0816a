"""Refusing a job that cannot fit, and explaining one that did not."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import torch

from mars_corpus.errors import MarsError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
SMALLER_MODEL = "Use fewer --encoder-layers, a smaller --encoder, or a machine with more memory."
SMALLER_STEPS = "Raise --accumulate, which keeps the batch and takes it in smaller parts, or shorten --context."
OTHER_DEVICE = "Close other programs, or use another --device."


def require_memory(size: int, job: str, remedy: str) -> None:
    """Of the host. Linux does not refuse a process that wants too much: it kills it, without a word."""
    limit = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        limit = min(limit, int(CONTAINER_LIMIT.read_text()))
    if size > limit:
        raise MarsError(f"{job} needs about {size / 1e9:.1f} GB of memory, and there are {limit / 1e9:.1f}. {remedy}")


@contextmanager
def explaining_memory(remedy: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        ran_out = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not (ran_out or "allocate memory" in str(error) or "out of memory" in str(error)):
            raise
        raise MarsError(f"The model does not fit in the device's memory. {remedy}") from error
