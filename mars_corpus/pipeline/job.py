"""What every worker of a build knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mars_corpus.documents.takedowns import Takedown
from mars_corpus.options import BuildOptions
from mars_corpus.readers import Reader


@dataclass(frozen=True)
class Job:
    options: BuildOptions
    readers: Sequence[Reader]
    scratch: Path
    takedown: Takedown | None = None
    rules: str = ""  # a digest of all that decides what becomes of a file, the file aside
    needs_times: bool = True
    splits_by_folder: bool = False
