"""What a build found in each input file. A release lists the site's days, so that a rebuild can skip them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

UNKNOWN = "no known format"


class Counts(NamedTuple):
    """Of one document. The manifest's statistics are their sums."""

    documents: int = 0
    messages: int = 0
    words: int = 0
    agents: int = 0
    samples: int = 0
    addressee_in_context: int = 0
    false_in_context: int = 0
    longer_wins: int = 0


class DocumentSummary(NamedTuple):
    """Of a document that passed every filter that looks at it alone."""

    name: str
    language: str
    content: str  # a digest, to notice the same log under two names
    counts: Counts
    given_split: str = ""  # by its folder
    follows: Sequence[str] = ()  # the `content` of each document that its lead-in is from
    unconfirmed_channel: str = ""  # its channel, unless that is known to be open to all
    days: Sequence[str] = ()  # its first and its last, if it has dates


@dataclass
class Outcome:
    """What became of some messages: the documents that they gave, and what was dropped, by reason."""

    documents: list[DocumentSummary] = field(default_factory=list)
    dropped_lines: Counter[str] = field(default_factory=Counter)
    dropped_documents: Counter[str] = field(default_factory=Counter)
    dropped_samples: list[Counter[str]] = field(default_factory=list)  # for each of the documents


@dataclass
class FileEntry(Outcome):
    """One input file. It holds no chat text and no nick. Only a day of the site has its documents here."""

    name: str = ""
    sha256: str = ""
    key: str = ""  # of a day of the site: a digest of its bytes, its place, the options and the code
    format: str = ""
    skipped: str = ""
    damaged: int = 0

    def to_json(self) -> str:
        return json.dumps({key: value for key, value in vars(self).items() if value}, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "FileEntry":
        entry = cls(**json.loads(line))
        documents = (DocumentSummary(*facts) for facts in entry.documents)
        entry.documents = [document._replace(counts=Counts(*document.counts)) for document in documents]
        return entry


class EarlierInventory:
    """Read in step with the files, so that it is never held in memory."""

    def __init__(self, path: Path) -> None:
        self._entries = self._read(path)
        self._current = next(self._entries, None)

    def entry(self, name: str) -> FileEntry | None:
        while self._current and self._current.name.split("/") < name.split("/"):
            self._current = next(self._entries, None)
        return self._current if self._current and self._current.name == name else None

    @staticmethod
    def _read(path: Path) -> Iterator[FileEntry]:
        with path.open(encoding="ascii") as lines:
            yield from map(FileEntry.from_json, lines)
