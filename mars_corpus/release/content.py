"""The fingerprint of a release's samples. The release's own is of its files, whose bytes vary with pyarrow."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mars_corpus.release import Shard
from mars_corpus.release.schema import CORPUS_SUFFIX
from mars_corpus.support.files import digest_of

BATCH_ROWS = 2_000


def fingerprint_of_samples(folder: Path, shards: Sequence[Shard]) -> str:
    """It depends on each split's rows, and not on how they are cut into shards and row groups."""
    digests: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
    for shard in shards:
        if shard.config.endswith(CORPUS_SUFFIX):
            continue
        with pq.ParquetFile(folder / shard.path) as file:
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                for name, values in _plain_columns(f"{shard.config}/{shard.split}", batch.to_struct_array()):
                    digests[name].update(_as_bytes(values))
    return digest_of({name: digest.hexdigest() for name, digest in digests.items()})[:16]


def _plain_columns(name: str, array: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """A list becomes its lengths and its items, and a struct its fields."""
    if pa.types.is_list(array.type):
        yield f"{name}/lengths", array.value_lengths()
        yield from _plain_columns(name, array.flatten())
    elif pa.types.is_struct(array.type):
        for field, column in zip(array.type, array.flatten(), strict=True):
            yield from _plain_columns(f"{name}/{field.name}", column)
    else:
        yield name, array


def _as_bytes(values: pa.Array) -> pa.Buffer:
    """Each value as text, followed by a zero byte, which no stored text holds."""
    texts = pa.concat_arrays([values.cast(pa.string()).fill_null(""), pa.array([""])])
    return pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "\0")[0].as_buffer()
