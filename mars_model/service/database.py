"""Each room's records in SQLite, oldest first. One that is replaced leaves nothing behind in the files."""

import json
import sqlite3
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.support.files import DESKTOP_LITTER

FILE = "rooms.sqlite"
APPLICATION_ID, FORMAT_VERSION = int.from_bytes(b"MARS"), 1
PAGE_BYTES = 1_024

# `secure_delete` zeroes what is freed, but not the copies that SQLite leaves when it moves rows between pages.
# A page of padding keeps every record in overflow pages, which never move.
INSERT = f"INSERT INTO records (room, padding, record) VALUES (?, zeroblob({PAGE_BYTES}), ?)"
SCHEMA = f"""
    PRAGMA page_size = {PAGE_BYTES};
    PRAGMA auto_vacuum = NONE;
    BEGIN;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE records (number INTEGER PRIMARY KEY, room BLOB NOT NULL, padding BLOB, record BLOB NOT NULL);
    CREATE INDEX records_by_room ON records (room);
    COMMIT;
"""
SETTINGS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 8000;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
"""


class Database:
    """For one thread at a time. A write that has returned survives a kill. Without a `folder`, it is all in memory."""

    def __init__(self, folder: Path | None) -> None:
        path = _file_in(folder) if folder else ":memory:"
        try:
            with ExitStack() as on_failure:
                self._connection = sqlite3.connect(path, timeout=1, check_same_thread=False)
                on_failure.callback(self.close)
                self._claim(folder)
                self._rooms = {room for (room,) in self._connection.execute("SELECT DISTINCT room FROM records")}
                on_failure.pop_all()
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise MarsError(f"Another server is using {folder}. Stop it, or choose another --state.") from None
            raise MarsError(f"Cannot open {path} ({error}). Restore it, or choose another --state.") from None

    def __len__(self) -> int:
        return len(self._rooms)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._rooms

    def read(self, name: str) -> list[Any]:
        rows = self._connection.execute("SELECT record FROM records WHERE room = ? ORDER BY number", [_key(name)])
        return [json.loads(record) for (record,) in rows]

    def append(self, name: str, record: Any) -> None:
        with self._connection:
            self._connection.execute(INSERT, [_key(name), _encoded(record)])

    def replace(self, name: str, record: Any) -> None:
        """Makes it the room's only record."""
        with self._connection:
            self._connection.execute("DELETE FROM records WHERE room = ?", [_key(name)])
            self._connection.execute(INSERT, [_key(name), _encoded(record)])
        self._rooms.add(_key(name))

    def delete(self, name: str) -> None:
        with self._connection:
            self._connection.execute("DELETE FROM records WHERE room = ?", [_key(name)])
        self._rooms.discard(_key(name))

    def erase_old_records(self) -> None:
        """Until then, the write-ahead log and the pages that it will overwrite still hold them."""
        self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        self._connection.close()

    def _claim(self, folder: Path | None) -> None:
        """The lock is SQLite's own, and dies with the process."""
        self._connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._connection.execute("SELECT * FROM sqlite_master").fetchall():
            self._connection.executescript(SCHEMA)
        if self._connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise MarsError(f"{folder} holds a {FILE} that is not ours. Choose a new or empty folder for --state.")
        if self._connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise MarsError(f"{folder} was made by a newer version of M-ARS. Upgrade the package to read it.")
        self._connection.executescript(SETTINGS)
        self.erase_old_records()  # a kill may have come just before
        if folder:
            folder.chmod(0o700)


def _file_in(folder: Path) -> Path:
    path = folder / FILE
    if not path.exists():
        if folder.exists() and not (folder.is_dir() and {one.name for one in folder.iterdir()} <= DESKTOP_LITTER):
            raise MarsError(f"{folder} is not a state folder of ours. Choose a new or empty folder for --state.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    return path


def _key(name: str) -> bytes:
    """Rows do leave copies of their keys, so a room's name is not stored."""
    return sha256(name.encode()).digest()


def _encoded(record: Any) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
