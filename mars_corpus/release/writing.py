"""Writing a release: its shards, then its manifest and card. Use it inside `new_release`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mars_corpus.errors import MarsError
from mars_corpus.release import CARD, FORMAT, FORMAT_VERSION, INVENTORY, MANIFEST, Release, Shard, fingerprint_of
from mars_corpus.release.card import render_card
from mars_corpus.release.schema import ROW_GROUP_BYTES, schema_of
from mars_corpus.support.files import DESKTOP_LITTER, file_digest, replacing, write_json, write_text
from mars_corpus.version import __version__


@contextmanager
def new_release(out: Path) -> Iterator[Path]:
    """Yield an empty folder, which replaces the release in `out`, if any, once the block has ended well."""
    replaceable_release(out)
    with replacing(out) as folder:
        yield folder
        replaceable_release(out)  # nothing was put there meanwhile


def replaceable_release(folder: Path) -> Release | None:
    """The release that a write to `folder` would replace, if any. Refuses a folder with anything else in it."""
    if not folder.exists():
        return None
    if not folder.is_dir():
        raise MarsError(f"{folder} is a file. Choose a new or empty folder for --out.")
    try:
        release = Release(folder)
        ours = {MANIFEST, CARD, INVENTORY}
        ours.update(name for shard in release.shards for name in (shard.path, shard.config))
    except MarsError:
        release, ours = None, set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name not in ours and path.name not in DESKTOP_LITTER:
            raise MarsError(f"{folder} holds {name}, which is not part of a release. Move it or choose another --out.")
    return release


def write_shard(folder: Path, config: str, split: str, number: int, tables: Iterable[pa.Table]) -> list[Shard]:
    """Each table becomes a row group. Returns the shard, or nothing if there is no table."""
    tables = iter(tables)
    first = next(tables, None)
    if first is None:
        return []
    (folder / config).mkdir(exist_ok=True)
    path = folder / config / f"{split}-{number:05}"
    rows = 0
    with pq.ParquetWriter(
        path,
        schema_of(config),
        compression="zstd",
        write_statistics=["document"],
        dictionary_pagesize_limit=ROW_GROUP_BYTES,
    ) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            rows += len(table)
    sha256 = file_digest(path)
    path = path.rename(f"{path}-{sha256[:16]}.parquet")
    return [Shard(config, split, f"{config}/{path.name}", rows, sha256)]


def finish_release(folder: Path, shards: Sequence[Shard], details: dict[str, Any]) -> None:
    """Write the manifest and the card of a folder whose shards are in place."""
    head = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "tool_version": __version__,
        "fingerprint": fingerprint_of(shards),
    }
    write_json(folder / MANIFEST, head | details | {"shards": list(map(asdict, shards))})
    write_text(folder / CARD, render_card(Release(folder)))
