"""What every worker of a build knows, and how its work is cut into tasks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mars_corpus.documents.takedowns import Takedown
from mars_corpus.options import BuildOptions
from mars_corpus.readers import Reader

Item = TypeVar("Item")


@dataclass(frozen=True)
class Job:
    options: BuildOptions
    readers: Sequence[Reader]
    scratch: Path
    takedown: Takedown | None = None
    rules: str = ""  # a digest of all that decides what becomes of a file, the file aside
    needs_times: bool = True
    splits_by_folder: bool = False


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
