"""What a build may take from the release that it replaces."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mars_corpus.documents.document import Document
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.plan import Bundle, Kept
from mars_corpus.readers import Reader
from mars_corpus.release import INVENTORY, Release, Shard
from mars_corpus.release.schema import from_arrow
from mars_corpus.samples.drawing import draw_samples
from mars_corpus.samples.shards import ScratchRow, set_aside
from mars_corpus.support.files import digest_of, file_digest, link_or_copy


def rules(options: BuildOptions, readers: Sequence[Reader]) -> str:
    """A digest of all that decides what becomes of a file, the file aside."""
    package = Path(__file__).parents[1]
    code = [file_digest(path) for path in sorted([*package.rglob("*.py"), *package.rglob("*.toml")])]
    code += [np.__version__, pa.__version__, *(reader.name for reader in readers)]
    return digest_of([code, asdict(options) | {"split": None, "split_at": None}])


def reusable(release: Release | None) -> Release | None:
    """The release, if its inventory is whole."""
    if release and (inventory := release.folder / INVENTORY).is_file():
        return release if file_digest(inventory) == release.manifest.get("reuse", {}).get("inventory") else None
    return None


def carry_over(earlier: Release | None, key: str, folder: Path) -> list[Shard]:
    """The earlier release's shards of the same documents, if they are still whole."""
    if not earlier:
        return []
    paths = earlier.manifest["reuse"]["shards"].get(key, ())
    shards = [shard for shard in earlier.shards if shard.path in paths]
    if not all(map(earlier.intact, shards)):
        return []
    for shard in shards:
        (folder / shard.config).mkdir(exist_ok=True)
        link_or_copy(earlier.folder / shard.path, folder / shard.path)
    return shards


def start_and_rest(earlier: Release | None, bundle: Bundle) -> tuple[Path | None, list[Kept]]:
    """The earlier corpus shard that `bundle` has grown from, if any, and the documents that it lacks."""
    shards = earlier.shards_of(f"{bundle.language}-corpus", bundle.split) if earlier else []
    if earlier and bundle.number < len(shards):
        shard = shards[bundle.number]
        start = replace(bundle, names=bundle.names[: shard.rows], documents=bundle.documents[: shard.rows])
        if shard.path in earlier.manifest["reuse"]["shards"].get(start.key, ()) and earlier.intact(shard):
            return earlier.folder / shard.path, bundle.documents[shard.rows :]
    return None, bundle.documents


def sample_again(corpus: Path, aside: Path, options: BuildOptions) -> list[ScratchRow]:
    """Set a corpus shard's documents aside, with the draws that they had. No log is parsed and no language detected."""
    with pq.ParquetFile(corpus) as file:
        table = file.read(use_threads=False)
    sampled = []
    for channel, day, messages in zip(table["channel"], table["day"], table["messages"], strict=True):
        document = Document(channel.as_py(), day.as_py(), from_arrow(messages.values))
        sampled.append((document, draw_samples(document, options, Counter())))
    return set_aside(sampled, aside)
