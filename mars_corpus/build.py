"""From logs to a release. docs/architecture.md shows the steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from mars_corpus.catalogue import Benchmark
from mars_corpus.crawl.store import is_from_the_site
from mars_corpus.documents import detector
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline import reuse
from mars_corpus.pipeline.account import KEPT, Account
from mars_corpus.pipeline.intake import Channels, count_files, plan_takedown
from mars_corpus.pipeline.inventory import EarlierInventory
from mars_corpus.pipeline.job import Job
from mars_corpus.pipeline.plan import Plan, SiteDay
from mars_corpus.pipeline.reading import FileTask, file_tasks, read_files, whole_files
from mars_corpus.pipeline.sampling import sample_stretches
from mars_corpus.pipeline.writing import write_all
from mars_corpus.readers import READERS, Reader, reader_named
from mars_corpus.readers.folders import InputFile, walk
from mars_corpus.release import INVENTORY, Release
from mars_corpus.release.content import fingerprint_of_samples
from mars_corpus.release.writing import finish_release, new_release, replaceable_release
from mars_corpus.samples.splits import is_split_into_folders
from mars_corpus.support.batches import batches
from mars_corpus.support.console import progress
from mars_corpus.support.files import file_digest
from mars_corpus.support.workers import Workers, default_workers

BATCH_MESSAGES = 10_000


@dataclass
class Built:
    release: Release
    notes: list[str]  # about particular files and people; these stay out of the release


def build(
    logs: str | Path,
    out: str | Path = "m-ars",
    options: BuildOptions | None = None,
    *,
    workers: int | None = None,
    readers: Sequence[Reader] = (),
    model_written: bool = False,
    benchmark: Benchmark | None = None,
) -> Built:
    """Build the release `out`, reusing what an earlier one there still has right. Own `readers` are tried first.

    With a `benchmark`, only its files are read, and the release records it. `build_benchmark` gives its options too.
    """
    logs, out, options = Path(logs), Path(out).resolve(), options or BuildOptions()
    workers = workers or default_workers()
    if options.format:
        reader_named(options.format, (*readers, *READERS))
    replaceable_release(out)

    def files() -> Iterator[InputFile]:
        return (file for file in walk(logs, out) if not benchmark or benchmark.takes(file))

    total = count_files(logs, files())
    by_folder = not (options.split or options.split_at) and is_split_into_folders(file.name for file in files())

    with new_release(out) as folder:
        job = Job(options, (*readers, *READERS), scratch=folder.parent, splits_by_folder=by_folder)
        takedown = plan_takedown(job, files(), total, workers)
        job = replace(job, takedown=takedown, rules=reuse.rules_digest(options, takedown))
        earlier = None if readers else reuse.reusable(replaceable_release(out))  # their code is not in the digest
        account = Account(options.encoding)
        plan, channels = Plan(options, account), Channels(options, account)

        detector.profiles()  # loaded once, for all the forked workers
        with Workers(workers, job) as pool:
            inventory = EarlierInventory(earlier.folder / INVENTORY) if earlier else None
            tasks = file_tasks(files(), inventory, workers)
            _read(pool, tasks, total, plan, channels, folder / INVENTORY)
            _sample_channels(pool, channels, plan)
            planned = list(plan.shards())
            if not account.fates["samples"][KEPT]:
                raise MarsError(f"No samples in {logs}: {account.why_nothing()}")
            written = write_all(pool, planned, earlier, folder)

        documents = (document for shard in planned for document in shard.documents)
        keys = {
            shard.key: [one.path for one in pair] for shard, pair in zip(planned, written, strict=True) if shard.key
        }
        details = {
            "options": options.for_manifest(takedown.people_found if takedown else 0, plan.languages),
            "split_by_folder": by_folder,
            "unconfirmed_channels": sorted(plan.unconfirmed_channels),
            "model_written": model_written,
            "crawled_from_ubuntu": all(one.site_day and is_from_the_site(one.site_day.where.path) for one in documents),
            **account.for_manifest(),
            "reuse": {"inventory": file_digest(folder / INVENTORY), "shards": keys},
        }
        shards = [shard for pair in written for shard in pair]
        if benchmark:
            details["benchmark"] = asdict(benchmark.record(options.protocol, fingerprint_of_samples(folder, shards)))
        finish_release(folder, shards, details)
    return Built(Release(out), account.notes() + (takedown.notes() if takedown else []))


def _read(
    pool: Workers, tasks: Iterable[list[FileTask]], total: int, plan: Plan, channels: Channels, inventory: Path
) -> None:
    """The inventory is part of the release, so it lists no file that is named after an excluded person."""
    takedown = pool.shared.takedown
    with progress("Reading logs", total) as advance, inventory.open("w", encoding="ascii", newline="") as lines:
        for result in whole_files(pool.map(read_files, tasks)):
            channels.add(result)
            plan.add(result.entry, result.rows, SiteDay(result.where, result.entry.key) if result.entry.key else None)
            if result.entry.key and (not takedown or takedown.in_title(result.entry.name) == result.entry.name):
                lines.write(result.entry.to_json() + "\n")
            advance(1)


def _sample_channels(pool: Workers, channels: Channels, plan: Plan) -> None:
    tasks = list(batches(channels.admitted(), lambda stretch: stretch.messages, BATCH_MESSAGES))
    with progress("Making documents", len(tasks)) as advance:
        for outcome, rows in pool.map(sample_stretches, tasks):
            plan.account.add_dropped(outcome)
            plan.add(outcome, rows)
            advance(1)
