"""Building a named benchmark, from logs that are given or that it crawls."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from mars_corpus.build import Built, build
from mars_corpus.catalogue import Benchmark, benchmark_named, site_day_of
from mars_corpus.crawl.crawler import crawl
from mars_corpus.crawl.store import takes_a_crawl
from mars_corpus.errors import MarsError
from mars_corpus.readers.folders import walk
from mars_corpus.release.writing import replaceable_release
from mars_corpus.support.console import note

CRAWLED_LOGS = Path("logs")
NAMED_GAPS = 5


def build_benchmark(
    name: str,
    logs: str | Path | None = None,
    out: str | Path = "m-ars",
    *,
    protocol: str | None = None,
    exclude_nicks: Sequence[str] = (),
    workers: int | None = None,
    **crawling: Any,
) -> Built:
    """Without `logs`, it first crawls the days that the folder `logs` lacks. `crawling` are the options of `crawl`."""
    benchmark = benchmark_named(name)
    protocol = protocol or benchmark.options.protocol
    options = replace(benchmark.options, protocol=protocol, exclude_nicks=tuple(exclude_nicks))
    replaceable_release(Path(out))  # before hours of crawling
    logs = _crawl(benchmark, crawling) if logs is None else Path(logs)
    gaps = _gaps(benchmark, logs)
    built = build(logs, out, options, workers=workers, benchmark=benchmark)
    if gaps:
        more = f" and {len(gaps) - NAMED_GAPS:,} more" if len(gaps) > NAMED_GAPS else ""
        built.notes.append(f"{logs} lacks {', '.join(gaps[:NAMED_GAPS])}{more}.")
    return built


def _crawl(benchmark: Benchmark, crawling: dict[str, Any]) -> Path:
    if benchmark.files:
        raise MarsError(f"The logs of {benchmark.name} cannot be crawled. {_what_to_give(benchmark)}")
    if not takes_a_crawl(CRAWLED_LOGS):
        raise MarsError(
            f"{CRAWLED_LOGS} holds files that no crawl wrote. To build from them, run `mars-corpus benchmark "
            f"{benchmark.name} {CRAWLED_LOGS}`. To crawl, run this command in another folder."
        )
    first, last = map(date.fromisoformat, benchmark.days)
    note(f"Crawling the logs of {first} to {last} into {CRAWLED_LOGS}. If it is interrupted, it goes on next time.")
    result = crawl(range(first.year, last.year + 1), CRAWLED_LOGS, period=(first, last), **crawling)
    if result.failures:
        path, cause = next(iter(result.failures.items()))
        raise MarsError(
            f"{len(result.failures):,} addresses failed, such as {path} ({cause}). "
            "Run the same command again to retry only those."
        )
    return CRAWLED_LOGS


def _gaps(benchmark: Benchmark, logs: Path) -> list[str]:
    """The benchmark's files or days that the logs lack. Refuses logs that have none of them."""
    taken = [file for file in walk(logs) if benchmark.takes(file)] if logs.exists() else []
    if not taken:
        raise MarsError(f"{logs} has none of the logs of {benchmark.name}. {_what_to_give(benchmark)}")
    if benchmark.files:
        return sorted(set(benchmark.files) - {file.name for file in taken})
    first, last = (date.fromisoformat(day).toordinal() for day in benchmark.days)
    days = {str(date.fromordinal(number)) for number in range(first, last + 1)}
    return sorted(days - set(map(site_day_of, taken)))


def _what_to_give(benchmark: Benchmark) -> str:
    return f"After its name, give {benchmark.needs}. See docs/benchmarks.md."
