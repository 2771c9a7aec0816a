"""From logs to a release."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mars_corpus.documents import detector
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline import reuse
from mars_corpus.pipeline.account import KEPT, Account
from mars_corpus.pipeline.inventory import Earlier, walk
from mars_corpus.pipeline.plan import Plan
from mars_corpus.pipeline.reading import Job, batches, survey
from mars_corpus.pipeline.writing import write_all
from mars_corpus.readers import READERS, Reader, reader_named
from mars_corpus.release import INVENTORY, Release
from mars_corpus.release.writing import finish_release, replaceable_release
from mars_corpus.samples.shards import ScratchRow
from mars_corpus.support.console import progress
from mars_corpus.support.files import file_digest, replacing
from mars_corpus.support.workers import Workers, default_workers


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
        detector.profiles()  # loaded once, for all the forked workers
        with Workers(workers or default_workers(), job) as pool:
            plan = Plan(options, account)
            places = _survey_all(pool, walk(logs, out), total, earlier, plan, folder / INVENTORY)
            notes = account.notes(job.file, options.encoding)
            if not account.fates["samples"][KEPT]:
                raise MarsError(" ".join([f"No samples in {logs}:", account.why_nothing(), *notes]))
            shards = write_all(pool, list(plan.bundles()), places, earlier, folder)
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


def _survey_all(
    pool: Workers, files: Iterable[tuple[str, int]], total: int, earlier: Release | None, plan: Plan, inventory: Path
) -> dict[str, ScratchRow]:
    places = {}
    tasks = batches(files, Earlier(earlier.folder / INVENTORY if earlier else None))
    with progress("Reading logs", total) as advance, inventory.open("w", encoding="ascii", newline="") as lines:
        for results in pool.map(survey, tasks):
            for entry, place in results:
                plan.add(entry)
                lines.write(entry.to_json() + "\n")
                if place and entry.documents:
                    places[entry.name] = place
            advance(len(results))
    return places
