"""What a build may take from the release that it replaces."""

from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq

from mars_corpus.documents.takedowns import Takedown
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.plan import PlannedShard
from mars_corpus.release import FORMAT_VERSION, INVENTORY, Release, Shard
from mars_corpus.release.schema import CORPUS_SUFFIX
from mars_corpus.samples.drawing import Chat, draw_samples
from mars_corpus.samples.shards import ScratchRow, documents_in, set_aside
from mars_corpus.support.files import digest_of, file_digest, link_or_copy

LIBRARIES = ("numpy", "pyarrow", "detect-secrets", "phonenumbers", "wordfreq", "faker")
NOT_OF_ONE_FILE = ("split", "split_at", "title", "credit", "license")  # options


def rules_digest(options: BuildOptions, takedown: Takedown | None) -> str:
    """Of all that decides what becomes of a file, the file aside."""
    package = Path(__file__).parents[1]
    code = [file_digest(path) for path in sorted([*package.rglob("*.py"), *package.rglob("*.toml")])]
    chosen = {name: value for name, value in asdict(options).items() if name not in NOT_OF_ONE_FILE}
    removed = takedown and [sorted(map(str, part)) for part in (takedown.keys, takedown.lent, takedown.in_text.items())]
    return digest_of([code, list(map(version, LIBRARIES)), chosen, removed])


def reusable(release: Release | None) -> Release | None:
    """The release, if it has this format and its inventory is whole."""
    if not release or release.manifest["format_version"] != FORMAT_VERSION:
        return None
    inventory = release.folder / INVENTORY
    is_whole = inventory.is_file() and file_digest(inventory) == release.manifest.get("reuse", {}).get("inventory")
    return release if is_whole else None


def carry_over(earlier: Release | None, planned: PlannedShard, folder: Path) -> list[Shard]:
    """The earlier release's shards of the same documents, if they are still whole."""
    if not earlier:
        return []
    paths = earlier.manifest["reuse"]["shards"].get(planned.key, ())
    shards = [shard for shard in earlier.shards if shard.path in paths]
    if not all(map(earlier.intact, shards)):
        return []
    for shard in shards:
        (folder / shard.config).mkdir(exist_ok=True)
        link_or_copy(earlier.folder / shard.path, folder / shard.path)
    return shards


def earlier_start(earlier: Release | None, planned: PlannedShard) -> Shard | None:
    """The earlier corpus shard that holds the planned one's first documents, if there is one."""
    shards = earlier.shards_of(planned.language + CORPUS_SUFFIX, planned.split) if earlier else []
    if not earlier or planned.number >= len(shards):
        return None
    shard = shards[planned.number]
    start = replace(planned, documents=planned.documents[: shard.rows])
    is_same = shard.path in earlier.manifest["reuse"]["shards"].get(start.key, ())
    return shard if is_same and earlier.intact(shard) else None


def sample_again(corpus: Path, aside: Path, options: BuildOptions) -> list[ScratchRow]:
    """Set a corpus shard's documents aside, with the draws that they had. No log is parsed and no language detected."""
    with pq.ParquetFile(corpus) as file:
        table = file.read(use_threads=False)
    return set_aside(draw_samples(map(Chat, documents_in(table)), options), aside)
