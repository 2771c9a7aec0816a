"""What a build may take from the release that it replaces."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from mars_corpus.files import digest_of, file_digest
from mars_corpus.options import BuildOptions
from mars_corpus.readers import Reader
from mars_corpus.release import INVENTORY, Release, Shard


def rules(options: BuildOptions, readers: Sequence[Reader]) -> str:
    """A digest of all that decides what becomes of a file, the file aside."""
    package = Path(__file__).parent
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
        try:
            os.link(earlier.folder / shard.path, folder / shard.path)
        except OSError:  # a file system without hard links
            shutil.copyfile(earlier.folder / shard.path, folder / shard.path)
    return shards
