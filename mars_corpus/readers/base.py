"""What a reader is, and the file that it is handed."""

import gzip
import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log

MAX_FILE_BYTES = 256 * 2**20  # on disk, and again after gunzip
MAX_LINE_CHARACTERS = 100_000
HEAD_CHARACTERS = 8_192
PRIVATE = "private conversation"
ATTACHMENT = re.compile(r"\.(?:jpe?g|png|gif|web[pm]|tgs|mp[34]|m4a|mov|mkv|og[ga]|opus|wav|pdf|vcard)$", re.IGNORECASE)
DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
DAY_IN_FOLDERS = re.compile(r"(?:^|/)(\d{4})[-/](\d\d)[-/](\d\d)$")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
WIDE_LINE = re.compile(r"\d\0\d\0:\0\d\0\d|(?:\0[ -~]){40}")  # UTF-16, read a byte at a time
MOST_DAMAGED_LINES = 0.2


@dataclass
class LogFile:
    """One input file. A reader learns of the world through this alone, so a rebuild can tell what has changed."""

    path: Path
    encoding: str = "utf-8"
    include_private: bool = False
    dropped: Counter[str] = field(default_factory=Counter)  # lines or records that are no message, by reason
    skipped: str | None = None  # a reader's reason to leave out the whole file, such as PRIVATE
    consulted: dict[str, str] = field(default_factory=dict)

    @cached_property
    def raw(self) -> bytes:
        self._limit(self.path.stat().st_size)
        return self.path.read_bytes()

    def digest(self) -> str:
        return "" if self.is_attachment else hashlib.sha256(self.raw).hexdigest()

    @cached_property
    def data(self) -> bytes:
        """The bytes, gunzipped if the name ends in .gz."""
        if self.path.suffix != ".gz":
            return self.raw
        try:
            with gzip.open(self.path) as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise MarsError(f"{self.path} is not a whole gzip file ({error}). Restore it or move it away.") from None
        self._limit(len(data))
        return data

    @cached_property
    def text(self) -> str:
        """Less a terminal's colour codes. Lines end in LF, whatever they ended in."""
        text = TERMINAL_COLOUR.sub("", self.data.decode(self.encoding, "replace").removeprefix("\ufeff"))
        return text.replace("\r\n" if "\n" in text else "\r", "\n")

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""
        return self.text[:HEAD_CHARACTERS]

    def lines(self) -> list[str]:
        """The lines, split at LF alone. The first is line 1."""
        lines = self.text.removesuffix("\n").split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_CHARACTERS:
            raise MarsError(
                f"{self.path}, line {lines.index(longest) + 1}, is over the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Shorten the line or move the file away."
            )
        return lines

    @property
    def name(self) -> str:
        """The file's name, less .gz."""
        return self.path.name.removesuffix(".gz")

    @property
    def stem(self) -> str:
        """The name, less its extension and any number that log rotation added."""
        return re.sub(r"(?<=.)\.[A-Za-z]+(?:[.-]\d+)?$", "", self.name)

    @property
    def is_attachment(self) -> bool:
        """Exports keep pictures and the like beside the chat. They are never read."""
        return bool(ATTACHMENT.search(self.path.name))

    @cached_property
    def day(self) -> str | None:
        """The date in the file's name, or else in the folders just above it."""
        match = DAY_IN_NAME.search(self.path.name) or DAY_IN_FOLDERS.search(self.path.absolute().parent.as_posix())
        try:
            return date(*map(int, match.groups())).isoformat() if match else None
        except ValueError:
            return None

    @property
    def folder(self) -> str:
        """The name of the folder that holds the file."""
        return self.consulted.setdefault(".", self.fact("."))

    def companion(self, relative: str) -> bytes | None:
        """Another file that this one's meaning depends on, such as `../users.json`. None if it is absent."""
        self.consulted[relative] = self.fact(relative)
        return _companion(self.path.absolute().parent / relative)[0]

    def fact(self, key: str) -> str:
        """The present value of an entry of `consulted`."""
        folder = self.path.absolute().parent
        return folder.resolve().name if key == "." else _companion(folder / key)[1]

    def check_encoding(self, has_messages: bool) -> int:
        """Refuse text that is in another encoding, and count the damaged characters of any other.

        IRC cuts long lines inside a character, and one person's client may send Latin-1 into a UTF-8 channel.
        So a file is refused only if its damage is inside the lines and little of its non-ASCII text is sound.
        """
        damaged = 0
        if not has_messages:
            wrong = not self.is_attachment and bool(WIDE_LINE.search(self.head))
        elif wrong := "\ufffd" in self.text:
            damaged = self.text.count("\ufffd") - self.data.count("\ufffd".encode())
            lines = [line.rstrip("\ufffd") for line in self.text.split("\n") if not line.isascii()]
            wrong = damaged > 0 and sum("\ufffd" in line for line in lines) > MOST_DAMAGED_LINES * len(lines)
        if wrong:
            raise MarsError(
                f"{self.path} is not {self.encoding} text. Name its encoding with --encoding "
                "(such as utf-16, cp1251 or cp1252), or save it as UTF-8."
            )
        return damaged

    def _limit(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise MarsError(f"{self.path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it or move it away.")


@dataclass(frozen=True)
class Reader:
    """A log format. `recognises` must be quick and must not raise; `read` raises MarsError on a malformed file."""

    name: str
    recognises: Callable[[LogFile], bool]
    read: Callable[[LogFile], Iterable[Log]]


def _companion(path: Path) -> tuple[bytes | None, str]:
    if not path.is_file():
        return None, ""
    status = path.stat()
    return _read_once(path.resolve(), status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=8)
def _read_once(path: Path, _changed: int, _size: int) -> tuple[bytes, str]:
    raw = LogFile(path).raw
    return raw, hashlib.sha256(raw).hexdigest()
