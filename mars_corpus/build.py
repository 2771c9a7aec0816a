"""From logs to a release."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mars_corpus import languages, reuse
from mars_corpus.account import KEPT, Account
from mars_corpus.card import finish_release
from mars_corpus.console import progress
from mars_corpus.errors import MarsError
from mars_corpus.files import file_digest, replacing
from mars_corpus.inventory import Earlier, Entry, walk
from mars_corpus.options import BuildOptions
from mars_corpus.plan import Bundle, Plan
from mars_corpus.readers import READERS, Reader, reader_named
from mars_corpus.release import INVENTORY, Release, Shard, replaceable_release
from mars_corpus.shards import Place, write_shards
from mars_corpus.survey import Job, survey
from mars_corpus.workers import Workers, default_workers

BATCH_BYTES, BATCH_FILES = 2**19, 64


@dataclass
class Built:
    release: Release
    notes: list[str]  # about particular input files; these stay out of the release


def build(
    logs: str | Path,
    out: str | Path = "m-ars",
    options: BuildOptions | None = None,
    *,
    workers: int | None = None,
    readers: Sequence[Reader] = (),
    model_written: bool = False,
) -> Built:
    """Build the release `out`, reusing what an earlier one there still has right. Own `readers` are tried first."""
    logs, out, options = Path(logs), Path(out).resolve(), options or BuildOptions()
    if options.format:
        reader_named(options.format, (*readers, *READERS))
    replaceable_release(out)
    if not (total := sum(1 for _ in walk(logs, out))):
        raise MarsError(f"{logs} has no files. Run `mars-corpus crawl`, or name a folder or file of logs.")

    with replacing(out) as folder:
        earlier = None if readers else reuse.reusable(replaceable_release(out))  # their code is not in the key
        root = logs if logs.is_dir() else logs.parent
        job = Job(root, folder.parent, options, (*readers, *READERS), reuse.rules(options, readers))
        account = Account()
        languages.factory()  # loaded once, for all the forked workers
        with Workers(workers or default_workers(), job) as pool:
            plan = Plan(options, account)
            places = _survey_all(pool, walk(logs, out), total, earlier, plan, folder / INVENTORY)
            notes = account.notes(job.file, options.encoding)
            if not account.fates["samples"][KEPT]:
                raise MarsError(" ".join([f"No samples in {logs}:", account.why_nothing(), *notes]))
            shards = _write_all(pool, list(plan.bundles()), places, earlier, folder)
        details = {
            "options": options.public(),
            "model_written": model_written,
            **account.for_manifest(),
            "statistics": account.statistics,
            "reuse": {
                "inventory": file_digest(folder / INVENTORY),
                "shards": {key: [shard.path for shard in pair] for key, pair in shards.items()},
            },
        }
        finish_release(folder, [shard for pair in shards.values() for shard in pair], details)
        replaceable_release(out)
    return Built(Release(out), notes)


def _batches(files: Iterable[tuple[str, int]], earlier: Earlier) -> Iterator[list[tuple[str, Entry | None]]]:
    batch, weight = [], 0
    for name, size in files:
        batch.append((name, earlier.entry(name)))
        weight += size
        if weight >= BATCH_BYTES or len(batch) >= BATCH_FILES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _survey_all(
    pool: Workers, files: Iterable[tuple[str, int]], total: int, earlier: Release | None, plan: Plan, inventory: Path
) -> dict[str, Place]:
    places = {}
    batches = _batches(files, Earlier(earlier.folder / INVENTORY if earlier else None))
    with progress("Reading logs", total) as advance, inventory.open("w", encoding="ascii", newline="") as lines:
        for results in pool.map(survey, batches):
            for entry, place in results:
                plan.add(entry)
                lines.write(entry.to_json() + "\n")
                if place and entry.documents:
                    places[entry.name] = place
            advance(len(results))
    return places


def _write_all(
    pool: Workers, bundles: list[Bundle], places: dict[str, Place], earlier: Release | None, folder: Path
) -> dict[str, list[Shard]]:
    shards = {bundle.key: reuse.carry_over(earlier, bundle.key, folder) for bundle in bundles}
    due = sorted((bundle for bundle in bundles if not shards[bundle.key]), key=lambda bundle: -bundle.messages)

    unread = {kept.file: kept.file_key for bundle in due for kept in bundle.documents if kept.file not in places}
    files = ((name, (pool.shared.root / name).stat().st_size) for name in unread)
    for results in pool.map(survey, _batches(files, Earlier(None))):
        for entry, place in results:
            if not place or entry.key != unread[entry.name]:
                raise MarsError(f"{entry.name} changed during the build. Run the command again.")
            places[entry.name] = place

    tasks = ((folder, bundle, [places[kept.file].after(kept.position) for kept in bundle.documents]) for bundle in due)
    with progress("Writing shards", len(due)) as advance:
        for bundle, written in zip(due, pool.map(_write, tasks), strict=True):
            shards[bundle.key] = written
            advance(1)
    return shards


def _write(job: Job, task: tuple[Path, Bundle, list[Place]]) -> list[Shard]:
    folder, bundle, places = task
    return write_shards(folder, bundle.language, bundle.split, bundle.number, bundle.names, places, job.options.context)
