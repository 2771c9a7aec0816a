"""The definitions of the named benchmarks, which data/benchmarks.toml holds."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from mars_corpus.documents.sources import DATA, Source
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.readers.folders import InputFile
from mars_corpus.release import BenchmarkRecord

SITE_DAY = re.compile(r"/(\d{4})/(\d\d)/(\d\d)/#[^/]*\.txt$")


@dataclass(frozen=True)
class Benchmark:
    name: str
    version: int
    summary: str
    macro: Sequence[str]  # the languages that the official figures are the mean of
    needs: str  # what to give as its logs
    options: BuildOptions
    files: Sequence[str] = ()  # by their names within the logs' folder; without any, it is days of Ubuntu's site
    fingerprints: Mapping[str, str] = field(default_factory=dict)  # of the samples, by protocol

    @property
    def days(self) -> tuple[str, str]:
        assert self.options.days
        return self.options.days

    def takes(self, file: InputFile) -> bool:
        if self.files:
            return file.name in self.files
        day = site_day_of(file)
        return bool(day) and self.options.takes_day(day)

    def record(self, protocol: str, fingerprint: str) -> BenchmarkRecord:
        """Of a release whose samples have this fingerprint."""
        return BenchmarkRecord(self.name, self.version, list(self.macro), fingerprint, self.fingerprints.get(protocol))


@cache
def benchmarks() -> dict[str, Benchmark]:
    tables = tomllib.loads((DATA / "benchmarks.toml").read_text("utf-8"))
    return {name: _benchmark(name, **table) for name, table in tables.items()}


def benchmark_named(name: str) -> Benchmark:
    if name not in benchmarks():
        raise MarsError(f"There is no benchmark {name}. Choose from: {', '.join(benchmarks())}.")
    return benchmarks()[name]


def site_day_of(file: InputFile) -> str:
    """Empty unless the file lies as on Ubuntu's site."""
    found = SITE_DAY.search((file.path.absolute() / file.member).as_posix())
    return "-".join(found.groups()) if found else ""


def _benchmark(name: str, options: dict[str, Any], bots: Sequence[str] = (), **facts: Any) -> Benchmark:
    options = {option: _as_tuples(value) for option, value in options.items()}
    return Benchmark(name, options=BuildOptions(source=Source(bots=tuple(bots)), **options), **facts)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
