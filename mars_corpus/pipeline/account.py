"""The account of a build: where every file, line, document and sample went."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from mars_corpus.channels.privacy import PRIVATE
from mars_corpus.pipeline.inventory import DocumentSummary, FileEntry, Outcome
from mars_corpus.pipeline.sampling import IN_DROPPED_DOCUMENT
from mars_corpus.readers.advice import Advice

KEPT = "kept"
MOST_NOTES = 20  # of each kind
REMEDIES = {
    "samples": "A document needs replies to earlier speakers, and 10 different texts.",
    "documents": "See --min-addressed and --languages.",
    "files": "See `mars-corpus preview`, and docs/own-logs.md for the formats.",
}


class Account:
    def __init__(self, encoding: str) -> None:
        self.fates: dict[str, Counter[str]] = {unit: Counter() for unit in ("files", "lines", "documents", "samples")}
        self.formats: Counter[str] = Counter()
        self.statistics: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._days: set[str] = set()  # on which a kept document starts or ends
        self._encoding = encoding
        self._inputs = hashlib.sha256()
        self._damaged_characters = 0
        self._first_damaged = ""
        self._file_notes: dict[str, None] = {}
        self._advice: dict[str, str] = {}  # the first of each kind
        self._advised_files: Counter[str] = Counter()
        self._private_notes: list[str] = []

    def add_file(self, entry: FileEntry, notes: Iterable[str], is_spooled: bool) -> None:
        """A spooled file's fate comes later, through `add_spooled_file`."""
        self._inputs.update(f"{entry.name!a} {entry.sha256}\n".encode())
        self._file_notes.update(dict.fromkeys(notes))
        self.add_dropped(entry)
        if not is_spooled:
            self.fates["files"][entry.skipped or KEPT] += 1
        if entry.documents:
            self.formats[entry.format] += 1
        if entry.damaged:
            self._damaged_characters += entry.damaged
            self._first_damaged = self._first_damaged or entry.name

    def add_advice(self, advice: Advice) -> None:
        self._advice.setdefault(advice.kind, advice.text)
        self._advised_files[advice.kind] += 1

    def add_spooled_file(self, format_name: str, is_private: bool) -> None:
        self.fates["files"][PRIVATE if is_private else KEPT] += 1
        if not is_private:
            self.formats[format_name] += 1

    def add_private(self, channel: str, reason: str, messages: int) -> None:
        self.fates["lines"][PRIVATE] += messages
        self._private_notes.append(f"{channel} is left out as private: {reason}.")

    def add_dropped(self, outcome: Outcome) -> None:
        self.fates["lines"].update(+Counter(outcome.dropped_lines))
        self.fates["documents"].update(outcome.dropped_documents)

    def add_duplicate(self, document: DocumentSummary) -> None:
        self.fates["documents"]["same as an earlier one"] += 1
        self.fates["lines"][IN_DROPPED_DOCUMENT] += document.counts.messages

    def add_document(self, document: DocumentSummary, split: str, dropped_samples: Mapping[str, int]) -> None:
        self.statistics[document.language][split].update(document.counts._asdict())
        self._days.update(document.days)
        self.fates["documents"][KEPT] += 1
        self.fates["lines"][KEPT] += document.counts.messages
        self.fates["samples"].update({KEPT: document.counts.samples, **dropped_samples})

    def for_manifest(self) -> dict[str, Any]:
        return {
            "input_digest": self._inputs.hexdigest(),
            "formats": dict(sorted(self.formats.items())),
            "days": [min(self._days), max(self._days)] if self._days else None,
            "account": {unit: dict(fates.most_common()) for unit, fates in self.fates.items()},
            "damaged_characters": self._damaged_characters,
            "statistics": self.statistics,
        }

    def notes(self) -> list[str]:
        """They name files and channels that were left out, so they stay out of the release."""
        advice = [
            self._advice[kind] + (f" That holds for {files:,} files in all." if files > 1 else "")
            for kind, files in self._advised_files.most_common()
        ]
        notes = _first([*advice, *self._file_notes], "notes on files") + _first(self._private_notes, "private chats")
        if self._private_notes:
            notes.append("If everyone in them agrees, --include-private reads private chats too.")
        if self._damaged_characters:
            notes.append(
                f"{self._damaged_characters:,} damaged characters became U+FFFD, the first in "
                f"{self._first_damaged}. If the logs are not {self._encoding}, use --encoding."
            )
        return notes

    def why_nothing(self) -> str:
        for unit, remedy in REMEDIES.items():
            if reasons := [f"{reason} ({count:,})" for reason, count in self.fates[unit].items() if reason != KEPT]:
                return " ".join([f"all {unit} were dropped: {', '.join(reasons)}. {remedy}", *self.notes()])
        return "nothing was read."


def _first(notes: list[str], what: str) -> list[str]:
    more = [f"There are {len(notes) - MOST_NOTES:,} more {what}."] if len(notes) > MOST_NOTES else []
    return notes[:MOST_NOTES] + more
