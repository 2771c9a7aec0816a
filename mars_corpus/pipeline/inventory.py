"""The input files, and what a build found in each. A release keeps the list, so that a rebuild can skip them."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.support.files import DESKTOP_LITTER

UNKNOWN, EXCLUDED = "no known format", "said by an excluded person"
COUNTS = (
    *("documents", "messages", "words", "agents", "samples"),
    *("addressee_in_context", "false_in_context", "longer_wins"),
)


class Found(NamedTuple):
    """A document that passed every filter that looks at it alone."""

    name: str
    language: str
    content: str  # a digest, to notice the same log under two names
    counts: dict[str, int]  # of COUNTS
    dropped_samples: dict[str, int]


@dataclass
class Entry:
    """One input file. It holds no chat text."""

    name: str
    key: str = ""  # a digest of the bytes, the options, the code and all else that the reader saw
    sha256: str = ""
    consulted: dict[str, str] = field(default_factory=dict)
    format: str = ""
    skipped: str = ""
    damaged: int = 0
    dropped_lines: dict[str, int] = field(default_factory=dict)
    dropped_documents: dict[str, int] = field(default_factory=dict)
    documents: list[Found] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps({key: value for key, value in vars(self).items() if value}, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "Entry":
        entry = cls(**json.loads(line))
        entry.documents = [Found(*found) for found in entry.documents]
        return entry


def walk(logs: Path, avoid: Path | None = None) -> Iterator[tuple[str, int]]:
    """(Name within `logs`, size) of each file, in order. Hidden files and the folder `avoid` are passed over."""
    if logs.is_file():
        yield logs.name, logs.stat().st_size
        return
    if not logs.is_dir():
        raise MarsError(f"There are no logs at {logs}. Run `mars-corpus crawl`, or name a folder or file of logs.")

    def within(folder: Path, prefix: str, above: set[Path]) -> Iterator[tuple[str, int]]:
        if (real := folder.resolve()) in above:
            return
        for item in sorted(os.scandir(folder), key=lambda item: item.name):
            if item.name.startswith(".") or item.name in DESKTOP_LITTER:
                continue
            if item.is_dir():
                yield from within(Path(item.path), f"{prefix}{item.name}/", above | {real})
            elif item.is_file() or not Path(item.path).exists():  # a broken link fails here, by name
                yield prefix + item.name, item.stat().st_size

    yield from within(logs, "", {avoid.resolve()} if avoid else set())


class Earlier:
    """An earlier inventory, read in step with `walk`, so that it is never held in memory."""

    def __init__(self, path: Path | None) -> None:
        self.entries = self._read(path)
        self.current = next(self.entries, None)

    def entry(self, name: str) -> Entry | None:
        while self.current and self.current.name.split("/") < name.split("/"):
            self.current = next(self.entries, None)
        return self.current if self.current and self.current.name == name else None

    @staticmethod
    def _read(path: Path | None) -> Iterator[Entry]:
        if path:
            with path.open(encoding="ascii") as lines:
                yield from map(Entry.from_json, lines)
