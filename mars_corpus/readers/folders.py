"""Finding the input files: in a folder or a zip, in order, with an export's attachments told apart."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mars_corpus.errors import MarsError
from mars_corpus.support.files import DESKTOP_LITTER

MAX_BYTES = 16 * 2**30  # of a file, and of all that is read from one zip
MAX_PACKING, HARMLESS_BYTES = 200, 256 * 2**20  # chat packs about 5 to 30 times

MEDIA = re.compile(
    r".*\.(?:jpe?g|png|gif|web[pm]|heic|bmp|svg|ico|tgs|mp[34]|m4[av]|mov|mkv|avi|3gp|og[ga]|opus|wav|aac|amr|flac"
    r"|pdf|docx?|pptx?|od[tp]|vcf|vcard|apk|exe|dmg|iso|woff2?|ttf|css)",
    re.IGNORECASE,
)
TELEGRAM_FILES = {"result.json", "messages.html", "export_results.html"}
TELEGRAM_FOLDERS = {
    *("chats", "files", "photos", "video_files", "voice_messages", "round_video_messages", "stickers"),
    *("profile_pictures", "contacts", "stories", "lists", "images", "css", "js"),
}
MATRIX_FOLDERS = {"files", "images", "videos", "audio"}
WHATSAPP_CHAT = re.compile(r"_chat\.txt|.*whatsapp.*\.txt", re.IGNORECASE)


class InputFile(NamedTuple):
    name: str  # within what the user named
    path: Path
    member: str = ""  # its name in the zip at `path`
    size: int = 0
    is_attachment: bool = False  # those are never opened
    is_named: bool = False  # by the user, and not found in a folder


class _Folder(NamedTuple):
    name: str
    entries: Collection[str]
    parent: "_Folder | None"
    holds_attachments: bool = False


def walk(logs: Path, avoid: Path | None = None) -> Iterator[InputFile]:
    """Each file, in order. Hidden files and the folder `avoid` are passed over."""
    if logs.is_file():
        return _file(InputFile(logs.name, logs, size=logs.stat().st_size, is_named=True))
    if not logs.is_dir():
        raise MarsError(f"There are no logs at {logs}. Run `mars-corpus crawl`, or name a folder or file of logs.")
    return _on_disk(logs, "", None, False, {avoid.resolve()} if avoid else set())


def check_size(path: Path, size: int, packed: int) -> None:
    if size > MAX_BYTES:
        raise MarsError(f"{path} is over the limit of {MAX_BYTES / 2**30:g} GiB. Split it or move it away.")
    if size > max(MAX_PACKING * packed, HARMLESS_BYTES):
        raise MarsError(
            f"{path} is over the limit of unpacking to {MAX_PACKING} times its size. "
            "If it really holds chat, unpack it yourself."
        )


def open_archive(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _open_archive(path.resolve(), status.st_mtime_ns, status.st_size, os.getpid())


@lru_cache(maxsize=4)
def _open_archive(path: Path, _changed: int, _size: int, _process: int) -> zipfile.ZipFile:
    """Each process needs its own, since forked ones would share a position in the file."""
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise MarsError(f"{path} is not a whole zip file ({error}). Download it again, or move it away.") from None


def _on_disk(path: Path, prefix: str, parent: _Folder | None, attached: bool, above: set[Path]) -> Iterator[InputFile]:
    real = path.resolve()
    if real in above:
        return
    items = sorted((item for item in os.scandir(path) if _is_visible(item.name)), key=lambda item: item.name)
    folder = _Folder(real.name, {item.name for item in items}, parent, attached)
    for item in items:
        name, is_attachment = prefix + item.name, _is_attachment(item.name, item.is_dir(), folder)
        if item.is_dir():
            yield from _on_disk(path / item.name, f"{name}/", folder, is_attachment, above | {real})
        elif item.is_file() or not Path(item.path).exists():  # a broken link fails here, by name
            yield from _file(InputFile(name, path / item.name, "", item.stat().st_size, is_attachment))


def _file(file: InputFile) -> Iterator[InputFile]:
    if file.is_attachment:
        yield file
    elif file.name.lower().endswith(".zip"):
        yield from _zipped(file)
    else:
        check_size(file.path, file.size, file.size)
        yield file


def _zipped(archive: InputFile) -> list[InputFile]:
    """zipfile stops at each member's stated size, so checking those is enough."""
    tree: dict[str, Any] = {}
    for member in open_archive(archive.path).infolist():
        *folders, name = parts = member.filename.split("/")
        if member.is_dir() or not all(map(_is_visible, parts)):
            continue
        if member.flag_bits & 1:
            raise MarsError(f"{archive.path} needs a password. Unpack it, and build from the folder.")
        branch = tree
        for folder in folders:
            branch = branch.setdefault(f"{folder}/", {})
        branch[name] = member

    def within(branch: dict[str, Any], name: str, parent: _Folder | None, attached: bool) -> Iterator[InputFile]:
        folder = _Folder(name, branch.keys(), parent, attached)
        for key in sorted(branch, key=lambda key: key.rstrip("/")):
            item, is_attachment = branch[key], _is_attachment(key.rstrip("/"), key.endswith("/"), folder)
            if isinstance(item, dict):
                yield from within(item, key.rstrip("/"), folder, is_attachment)
            else:
                name = f"{archive.name}/{item.filename}"
                yield InputFile(name, archive.path, item.filename, item.file_size, is_attachment)

    files = list(within(tree, archive.path.name, None, False))
    check_size(archive.path, sum(file.size for file in files if not file.is_attachment), archive.size)
    return files


def _is_visible(name: str) -> bool:
    return bool(name) and not name.startswith(".") and name not in DESKTOP_LITTER and name != "__MACOSX"


def _is_attachment(name: str, is_folder: bool, folder: _Folder) -> bool:
    """What people sent in a chat can look like a log, be private, or be huge. Each export keeps it in its own place."""
    entries = folder.entries
    if folder.holds_attachments:
        return True
    if is_folder:
        if name == "chats" and "export_results.html" in entries:  # Telegram's HTML keeps the chats' pages there
            return False
        return (
            (name in TELEGRAM_FOLDERS and any(marker in entries for marker in TELEGRAM_FILES))
            or (name in MATRIX_FOLDERS and "export.json" in entries)
            or name.endswith("_Files")  # Discord
            or name == "__uploads"
            or (name == "attachments" and _is_slack_export(folder.parent))
        )
    if "_chat.txt" in entries or re.search("whatsapp.chat|chat.*whatsapp", folder.name, re.IGNORECASE):
        return not WHATSAPP_CHAT.fullmatch(name) and not re.fullmatch(r"(?i).*whatsapp.*\.zip", name)
    return bool(MEDIA.fullmatch(name))


def _is_slack_export(folder: _Folder | None) -> bool:
    return folder is not None and "channels.json" in folder.entries
