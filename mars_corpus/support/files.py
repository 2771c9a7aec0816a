"""Writing that survives a kill: write aside, then rename, and one writer per folder."""

import ctypes
import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from mars_corpus.errors import MarsError

DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
AT_FDCWD, RENAME_EXCHANGE = -100, 2
SIGNED_BYTES = 1_000
UNFINISHED = ".mars-part"  # ends the name of a file that is being written
LONGEST_STEM = 50  # characters of a file's name that its unfinished copy keeps
STREAM_FOLDERS = Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")


def digest_of(value: Any) -> str:
    """SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """The one writer of files. It yields a path to write to, which replaces `path` once the block has ended well.

    Each writer gets a path of its own. A link is followed, a file's mode is kept, and a stream is written directly.
    """
    if is_stream(path):
        yield path
        return
    path = path.resolve()
    aside = path.with_name(f".{path.name[:LONGEST_STEM]}.{token_hex(4)}{UNFINISHED}")
    try:
        if path.exists():
            aside.touch(0o600)
        yield aside
        if path.exists():
            shutil.copymode(path, aside)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or a file that the shell has opened for us, as /dev/stdout is."""
    return path.absolute().parent in STREAM_FOLDERS or (path.exists() and not path.is_file() and not path.is_dir())


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(source, target)


def write_text(path: Path, text: str) -> None:
    with written_aside(path) as aside:
        aside.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of `folder`. The lock is a hidden file beside it, and dies with its process."""
    from filelock import FileLock, Timeout

    folder = folder.resolve()
    lock = FileLock(folder.parent / f".{folder.name}.lock", timeout=1)  # a killed run's workers need a moment to go
    try:
        lock.acquire()
    except Timeout:
        raise MarsError(f"Another command is writing to {folder}. Wait for it, or choose another --out.") from None
    try:
        for left_by_a_kill in folder.rglob(f".*{UNFINISHED}"):
            left_by_a_kill.unlink()
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `folder` in one step once the block has ended well."""
    folder = folder.resolve()
    if folder == Path.cwd() or os.path.ismount(folder):
        raise MarsError(f"{folder} is in use as the working folder or a mount point. Choose a folder inside it.")
    work = folder.parent / f".{folder.name}.mars-partial"
    new, old = work / "new", work / "old"
    with locked(folder):
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(work, ignore_errors=True)
        new.mkdir(parents=True)
        try:
            yield new
            if not folder.exists():
                new.rename(folder)
            elif not _exchange(new, folder):
                folder.rename(old)
                new.rename(folder)
        finally:
            if folder.exists() or not old.exists():
                shutil.rmtree(work, ignore_errors=True)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically, where the system can."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return swap is not None and swap(AT_FDCWD, os.fsencode(first), AT_FDCWD, os.fsencode(second), RENAME_EXCHANGE) == 0


def check_replaceable(path: Path, signature: str, what: str) -> None:
    """Only an empty file may be replaced, or an earlier one of ours, whose start holds `signature`."""
    if not path.resolve().parent.is_dir():
        raise MarsError(f"There is no folder {path.resolve().parent}. Make it, or choose another file.")
    if path.exists() and not is_stream(path):
        with path.open("rb") as file:
            start = file.read(SIGNED_BYTES)
        if start and signature.encode() not in start:
            raise MarsError(f"{path} exists and is not {what} of ours. Choose another file.")


def check_distinct(*paths: Path | None) -> None:
    """Refuses two options that name one file."""
    files = [path.resolve() for path in paths if path and not is_stream(path)]
    if twice := [file for file in files if files.count(file) > 1]:
        raise MarsError(f"{twice[0]} is named twice, so one would overwrite the other. Give each its own file.")


def read_versioned(path: Path, name: str, newest: int) -> dict[str, Any]:
    """A JSON file of the format `name`. Raises ValueError for another format, and MarsError for a newer version."""
    stored = json.loads(path.read_bytes())
    if stored["format"] != name:
        raise ValueError
    if stored["format_version"] > newest:
        raise MarsError(f"{path.parent} was made by a newer version of M-ARS. Upgrade the package to read it.")
    return stored


def is_hub_name(name: str) -> bool:
    """Whether `name` is NAMESPACE/NAME, and neither a local path nor a mistyped one inside a local folder."""
    return bool(HUB_NAME.fullmatch(name)) and not Path(name).parent.is_dir()


def is_vacant(folder: Path) -> bool:
    """True of a missing or empty folder, and of one whose first write was cut short."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name in DESKTOP_LITTER or path.match(".*.json*part") for path in folder.iterdir())
