"""A build's last step: each planned shard is carried over from the earlier release, extended, or written."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.pipeline import reuse
from mars_corpus.pipeline.job import Job
from mars_corpus.pipeline.plan import PlannedDocument, PlannedShard, SiteDay
from mars_corpus.pipeline.reading import file_tasks, read_files
from mars_corpus.release import Release, Shard
from mars_corpus.release.schema import CORPUS_SUFFIX
from mars_corpus.release.writing import write_shard
from mars_corpus.samples.shards import ScratchRow, corpus_table, gather, sample_tables
from mars_corpus.support.console import progress
from mars_corpus.support.workers import Workers


class _ShardTask(NamedTuple):
    folder: Path
    planned: PlannedShard
    start: Path | None  # an earlier corpus shard that holds its first documents
    rest: list[PlannedDocument]


def write_all(pool: Workers, plan: Sequence[PlannedShard], earlier: Release | None, folder: Path) -> list[list[Shard]]:
    """For each planned shard, its corpus shard and, if it has samples, their shard."""
    shards = [reuse.carry_over(earlier, planned, folder) for planned in plan]
    largest_first = sorted((at for at, done in enumerate(shards) if not done), key=lambda at: -plan[at].messages)
    tasks = [_task(plan[at], earlier, folder) for at in largest_first]
    unread = [document.site_day for task in tasks for document in task.rest if document.site_day and not document.row]
    rows = _read_again(pool, unread)
    for task in tasks:
        for at, document in enumerate(task.rest):
            if document.site_day and not document.row:
                task.rest[at] = document._replace(row=rows[document.site_day])

    with progress("Writing shards", len(tasks)) as advance:
        for at, written in zip(largest_first, pool.map(_write, tasks), strict=True):
            shards[at] = written
            advance(1)
    return shards


def _task(planned: PlannedShard, earlier: Release | None, folder: Path) -> _ShardTask:
    start = reuse.earlier_start(earlier, planned)
    if earlier and start:
        return _ShardTask(folder, planned, earlier.folder / start.path, planned.documents[start.rows :])
    return _ShardTask(folder, planned, None, list(planned.documents))


def _read_again(pool: Workers, days: Sequence[SiteDay]) -> dict[SiteDay, ScratchRow]:
    """Unchanged files whose documents have moved to another shard."""
    rows = {}
    results = (result for some in pool.map(read_files, file_tasks(day.where for day in days)) for result in some)
    with progress("Reading logs again", len(days)) as advance:
        for day, result in zip(days, results, strict=True):
            if result.entry.key != day.key:
                raise MarsError(f"{day.where.name} changed during the build. Run the command again.")
            rows[day] = result.rows[0]
            advance(1)
    return rows


def _write(job: Job, task: _ShardTask) -> list[Shard]:
    language, split, number = task.planned.language, task.planned.split, task.planned.number
    rows = []
    if task.start:
        rows = reuse.sample_again(task.start, job.scratch / f"{language}-{split}-{number}.arrow", job.options)
    rows += [document.row for document in task.rest if document.row]
    documents = gather([document.name for document in task.planned.documents], rows)
    return [
        *write_shard(task.folder, language + CORPUS_SUFFIX, split, number, [corpus_table(documents)]),
        *write_shard(task.folder, language, split, number, sample_tables(documents, job.options.context)),
    ]
