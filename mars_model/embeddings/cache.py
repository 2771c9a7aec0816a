"""Results of pretrained models, kept on disk so that each is computed once."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from mars_corpus.errors import MarsError
from mars_corpus.support.console import progress


def cache_folder() -> Path:
    folder = Path(os.environ.get("MARS_CACHE") or user_cache_path("m-ars"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cached(
    path: Path, keys: Sequence[str], compute: Callable[[Sequence[str]], Sequence[bytes]], label: str, batch: int
) -> list[bytes]:
    """Each key's value. Those that are missing are computed in order, and each batch is stored as it ends."""
    with _database(path) as database:
        found = [database.execute("select value from results where key = ?", (key,)).fetchone() for key in keys]
        values = {key: row[0] for key, row in zip(keys, found, strict=True) if row}
        missing = [key for key in keys if key not in values]
        if missing:
            with progress(label, len(missing)) as advance:
                for start in range(0, len(missing), batch):
                    some = missing[start : start + batch]
                    computed = list(zip(some, compute(some), strict=True))
                    with database:
                        database.executemany("insert or ignore into results values (?, ?)", computed)
                    values.update(computed)
                    advance(len(some))
    return [values[key] for key in keys]


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            database.execute("create table if not exists results (key text primary key, value blob)")
            yield database
    except sqlite3.Error as error:
        raise MarsError(f"The cache {path} failed: {error}. Free some disk space, or delete that file.") from error
