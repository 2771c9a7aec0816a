"""The release format, which is the contract between mars_corpus and mars_model. See docs/release.md."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import CORPUS_SUFFIX, MIXED, REPEATED_TEXTS, SPLITS
from mars_corpus.support.files import digest_of, file_digest, is_hub_name, read_versioned

FORMAT = "m-ars release"
FORMAT_VERSION = 4
MANIFEST, CARD, INVENTORY = "manifest.json", "README.md", ".inventory.jsonl"
SHARD_PATH = re.compile(r"[a-z-]+/[a-z]+-\d+-[0-9a-f]+\.parquet")


@dataclass(frozen=True)
class Shard:
    config: str  # `de` or `de-corpus`
    split: str
    path: str  # spells out the content's hash, so that `datasets` cannot serve an earlier build from its cache
    rows: int
    sha256: str


@dataclass(frozen=True)
class BenchmarkRecord:
    """What the manifest of a named benchmark says of it."""

    name: str
    version: int
    macro: list[str]  # the languages that the official figures are the mean of
    fingerprint: str  # of these samples
    official_fingerprint: str | None  # by the definition, if it has one for this protocol

    @property
    def is_official(self) -> bool | None:
        """None where there is no fingerprint to compare with."""
        return self.fingerprint == self.official_fingerprint if self.official_fingerprint else None

    @property
    def title(self) -> str:
        remarks = {True: "", False: " (NOT its official samples)", None: " (no official fingerprint yet)"}
        return f"{self.name}, version {self.version}{remarks[self.is_official]}"


def fingerprint_of(shards: Sequence[Shard]) -> str:
    return digest_of([asdict(shard) for shard in shards])[:16]


class Release:
    """A release in a local folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            self.manifest: dict[str, Any] = read_versioned(self.folder / MANIFEST, FORMAT, FORMAT_VERSION)
            self.shards = [Shard(**shard) for shard in self.manifest["shards"]]
            self.fingerprint: str = self.manifest["fingerprint"]
            self.benchmark = BenchmarkRecord(**self.manifest["benchmark"]) if "benchmark" in self.manifest else None
            if not all(SHARD_PATH.fullmatch(shard.path) for shard in self.shards):
                raise ValueError
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            raise MarsError(
                f"{folder} is not a release: it has no valid {MANIFEST}. Make one with `mars-corpus build`."
            ) from None

    @classmethod
    def open(cls, name: str | Path) -> "Release":
        """A folder, NAMESPACE/NAME on the Hub, or `hub` for $MARS_DATASET. As in `load_dataset`, a folder wins."""
        if name == "hub":
            name = os.environ.get("MARS_DATASET") or "m-ars"
        name = str(name)
        if Path(name).exists():
            return cls(name)
        remedy = "Build one with `mars-corpus build`, or name a folder or NAMESPACE/NAME (--dataset, MARS_DATASET)."
        if not is_hub_name(name):
            raise MarsError(f"There is no release {name}. {remedy}")
        from mars_corpus.support.hub import download

        return cls(download(name, "dataset", [MANIFEST, CARD, "*.parquet"], remedy))

    @property
    def sample_configs(self) -> list[str]:
        """The languages that have samples, and `mixed` if that has."""
        return list(dict.fromkeys(shard.config for shard in self.shards if not shard.config.endswith(CORPUS_SUFFIX)))

    @property
    def languages(self) -> list[str]:
        """Those that have samples. `mixed` counts as one only in a release that has nothing else."""
        return [config for config in self.sample_configs if config != MIXED] or self.sample_configs

    def splits(self, config: str) -> list[str]:
        return [split for split in SPLITS if self.rows(config, split)]

    def rows(self, config: str, split: str) -> int:
        return sum(shard.rows for shard in self.shards_of(config, split))

    def totals(self, language: str) -> Counter[str]:
        """The manifest's statistics, summed over the splits."""
        return sum(map(Counter, self.manifest["statistics"][language].values()), Counter())

    def shards_of(self, config: str, split: str) -> list[Shard]:
        return [shard for shard in self.shards if (shard.config, shard.split) == (config, split)]

    def require(self, languages: Sequence[str], split: str) -> list[str]:
        """`languages`, checked to have the split, or by default all that have it. `mixed` has to be named."""
        available = [language for language in self.sample_configs if self.rows(language, split)]
        if missing := [language for language in languages if language not in available]:
            raise MarsError(
                f"{self.folder} has no {split} samples in {', '.join(missing)}. "
                f"Choose from: {', '.join(available) or 'none'}; or build from more logs."
            )
        if not available:
            raise MarsError(f"{self.folder} has no {split} split. Build from more logs, or with another split.")
        return list(languages) or [language for language in available if language != MIXED] or available

    def scored_languages(self, languages: Sequence[str], split: str) -> list[str]:
        """As `require`, but a benchmark's default is the languages of its macro."""
        if self.benchmark and not languages:
            languages = [language for language in self.benchmark.macro if self.rows(language, split)]
        return self.require(languages, split)

    def tables(
        self, config: str, split: str, columns: Sequence[str] | None = None, encoded: bool = False
    ) -> Iterator[pa.Table]:
        """The rows, one row group at a time, each shard checked against the manifest first.

        With `encoded`, the texts that samples repeat come as dictionary arrays, which is quicker.
        """
        for shard in self.shards_of(config, split):
            if not self.intact(shard):
                raise MarsError(f"{self.folder / shard.path} is missing or damaged. Build or download it again.")
            yield from self.row_groups(shard, columns, encoded)

    def row_groups(
        self, shard: Shard, columns: Sequence[str] | None = None, encoded: bool = False
    ) -> Iterator[pa.Table]:
        """Without the check."""
        with pq.ParquetFile(self.folder / shard.path, read_dictionary=REPEATED_TEXTS if encoded else None) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns, use_threads=False)

    def intact(self, shard: Shard) -> bool:
        path = self.folder / shard.path
        return path.is_file() and file_digest(path) == shard.sha256
