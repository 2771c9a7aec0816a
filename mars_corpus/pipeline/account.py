"""The account of a build: where every file, line, document and sample went."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from mars_corpus.pipeline.inventory import UNKNOWN, Entry, Found
from mars_corpus.readers import LogFile

KEPT = "kept"
NAMED_FILES = 20
SITE_DOCUMENT = re.compile(r"\d{4}-\d\d-\d\d/#.*ubuntu")


class Account:
    def __init__(self) -> None:
        self.fates: dict[str, Counter[str]] = {unit: Counter() for unit in ("files", "lines", "documents", "samples")}
        self.formats: Counter[str] = Counter()
        self.has_ubuntu_channel = False
        self.damaged_characters = 0
        self.damaged_files: list[str] = []
        self.unknown_files: list[str] = []
        self.inputs = hashlib.sha256()
        self.statistics: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))

    def add_file(self, entry: Entry) -> None:
        self.inputs.update(f"{entry.name!a} {entry.sha256}\n".encode())
        self.fates["files"][entry.skipped or KEPT] += 1
        self.fates["lines"].update(entry.dropped_lines)
        self.fates["documents"].update(entry.dropped_documents)
        self.damaged_characters += entry.damaged
        if entry.documents:
            self.formats[entry.format] += 1
        if entry.damaged and len(self.damaged_files) < NAMED_FILES:
            self.damaged_files.append(entry.name)
        if entry.skipped == UNKNOWN and len(self.unknown_files) < NAMED_FILES:
            self.unknown_files.append(entry.name)

    def add_duplicate(self, found: Found) -> None:
        self.fates["documents"]["same as an earlier one"] += 1
        self.fates["lines"]["in a dropped document"] += found.counts["messages"]

    def add_document(self, found: Found) -> None:
        self.has_ubuntu_channel |= bool(SITE_DOCUMENT.match(found.name))
        self.fates["documents"][KEPT] += 1
        self.fates["lines"][KEPT] += found.counts["messages"]
        self.fates["samples"].update({KEPT: found.counts["samples"], **found.dropped_samples})

    def for_manifest(self) -> dict[str, Any]:
        return {
            "input_digest": self.inputs.hexdigest(),
            "formats": dict(sorted(self.formats.items())),
            "from_ubuntu": self.has_ubuntu_channel and list(self.formats) == ["ubuntu"],
            "account": {unit: dict(fates.most_common()) for unit, fates in self.fates.items()},
            "damaged_characters": self.damaged_characters,
        }

    def notes(self, file: Callable[[str], LogFile], encoding: str) -> list[str]:
        notes = []
        for name in self.unknown_files:
            if name.endswith(".zip"):
                notes.append(f"{name} is a zip archive. Unpack it, and build from the folder.")
                continue
            first_line = file(name).head.strip().partition("\n")[0].strip()[:100]
            notes.append(f"{name} is in no known format. Its first line: {first_line!r}.")
        if self.unknown_files:
            notes.append("See --format. A CSV or JSON Lines table needs the columns time, speaker and text.")
        if self.damaged_characters:
            notes.append(
                f"{self.damaged_characters:,} damaged characters became U+FFFD, the first in "
                f"{self.damaged_files[0]}. If the logs are not {encoding}, use --encoding."
            )
        return notes

    def why_nothing(self) -> str:
        for unit, remedy in (
            ("samples", "A day needs replies to earlier speakers, and 10 different texts."),
            ("documents", "See --min-addressed and --languages."),
            ("files", "See docs/own-logs.md for the formats, and --include-private."),
        ):
            if reasons := [f"{reason} ({count:,})" for reason, count in self.fates[unit].items() if reason != KEPT]:
                return f"all {unit} were dropped: {', '.join(reasons)}. {remedy}"
        return "nothing was read."
