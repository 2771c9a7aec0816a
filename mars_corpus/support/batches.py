"""Cutting a stream of work into batches of about one weight."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], weight: Callable[[Item], int], enough: int, most: int = 64) -> Iterator[list[Item]]:
    """Each ends once it weighs `enough` or has `most` items."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= enough or len(batch) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
