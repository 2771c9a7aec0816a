"""The second half of a build: each planned shard is carried over from the earlier release, extended, or written."""

from pathlib import Path
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.pipeline import reuse
from mars_corpus.pipeline.inventory import Earlier
from mars_corpus.pipeline.plan import Bundle
from mars_corpus.pipeline.reading import Job, batches, survey
from mars_corpus.release import Release, Shard
from mars_corpus.release.writing import write_shard
from mars_corpus.samples.shards import ScratchRow, corpus_table, gather, sample_tables
from mars_corpus.support.console import progress
from mars_corpus.support.workers import Workers


class _Task(NamedTuple):
    folder: Path
    bundle: Bundle
    start: Path | None  # an earlier corpus shard that holds the bundle's first documents
    rest: list[ScratchRow]


def write_all(
    pool: Workers, bundles: list[Bundle], places: dict[str, ScratchRow], earlier: Release | None, folder: Path
) -> dict[str, list[Shard]]:
    """Each bundle's shards, by its key. `places` has the files that this build has read."""
    shards = {bundle.key: reuse.carry_over(earlier, bundle.key, folder) for bundle in bundles}
    due = sorted((bundle for bundle in bundles if not shards[bundle.key]), key=lambda bundle: -bundle.messages)
    work = [(bundle, *reuse.start_and_rest(earlier, bundle)) for bundle in due]
    places = places | _read_again(
        pool, {kept.file: kept.file_key for *_, rest in work for kept in rest if kept.file not in places}
    )
    tasks = (
        _Task(
            folder,
            bundle,
            start,
            [places[kept.file]._replace(row=places[kept.file].row + kept.position) for kept in rest],
        )
        for bundle, start, rest in work
    )
    with progress("Writing shards", len(due)) as advance:
        for bundle, written in zip(due, pool.map(_write, tasks), strict=True):
            shards[bundle.key] = written
            advance(1)
    return shards


def _read_again(pool: Workers, keys: dict[str, str]) -> dict[str, ScratchRow]:
    """Unchanged files whose documents have moved to another shard."""
    places = {}
    files = ((name, (pool.shared.root / name).stat().st_size) for name in keys)
    with progress("Reading logs again", len(keys)) as advance:
        for results in pool.map(survey, batches(files, Earlier(None))):
            for entry, place in results:
                if not place or entry.key != keys[entry.name]:
                    raise MarsError(f"{entry.name} changed during the build. Run the command again.")
                places[entry.name] = place
            advance(len(results))
    return places


def _write(job: Job, task: _Task) -> list[Shard]:
    bundle = task.bundle
    places = reuse.sample_again(task.start, job.scratch / f"{bundle.key}.arrow", job.options) if task.start else []
    documents = gather(bundle.names, places + task.rest)
    where = bundle.split, bundle.number
    return [
        *write_shard(task.folder, f"{bundle.language}-corpus", *where, [corpus_table(documents)]),
        *write_shard(task.folder, bundle.language, *where, sample_tables(documents, job.options.context)),
    ]
