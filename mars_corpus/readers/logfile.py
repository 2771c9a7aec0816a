"""What a reader is, and the file that it is handed."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import chain, filterfalse, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, NamedTuple, TypeVar

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.options import BuildOptions
from mars_corpus.readers.filenames import DAY_IN_NAME, without_dates_and_parts
from mars_corpus.readers.folders import InputFile, check_size, open_archive

MAX_WHOLE_BYTES = 256 * 2**20  # of a file that is read in one piece, through `text` or `lines`
MAX_LINE_CHARACTERS = 1_000_000
HEAD_CHARACTERS = 16_384
BLOCK_CHARACTERS = 2**19
RUN_RECORDS = 20_000
DAY_IN_FOLDERS = re.compile(r"(?:^|/)(\d{4})[-/](\d\d)[-/](\d\d)$")
DAY_IN_PATH = re.compile(r"(?:^|/)(\d{4})[-/](\d\d)/(?:\2-)?(\d\d)$")  # ddnet/2023/06/28.log
DATE_FOLDERS = re.compile(r"(?:/(?:(?:19|20)\d\d(?:[-_.]?\d\d){0,2}|\d\d))+$")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
UNDECODED = re.compile("[\udc80-\udcff]")  # bytes, as `surrogateescape` keeps them
DAMAGED_INSIDE = re.compile("[\udc80-\udcff][^\udc80-\udcff\r]")
STRAY_SHARE = 0.05  # of a file's lines may be in another encoding, as when one person's client sends Latin-1
DAMAGED_FOR_EACH_INTACT = 4  # lines that are not ASCII, before a file is taken to be in another encoding


Record = TypeVar("Record")


class Share(NamedTuple):
    """One of the workers that read a big file at once. Each passes over the others' runs of records."""

    number: int = 0
    of: int = 1


@dataclass
class LogFile:
    """One input file, perhaps gzipped or inside a zip."""

    where: InputFile
    options: BuildOptions = field(default_factory=BuildOptions)
    share: Share = field(default_factory=Share)
    needs_times: bool = True  # a release does: there, only a table that has no times at all goes without
    run: int = 0  # the number of the run of records that is being read
    dropped: Counter[str] = field(default_factory=Counter)  # lines or records that are no message, by reason
    skipped: str | None = None  # a reader's reason to leave out the whole file
    notes: list[str] = field(default_factory=list)  # what the user should hear of
    damaged: int = 0  # characters that could not be decoded
    top_keys: set[str] | None = None  # kept by `exports.top_keys`, since several readers ask

    @cached_property
    def path(self) -> Path:
        """For messages. A zip counts as a folder."""
        return self.where.path / self.where.member if self.where.member else self.where.path

    @cached_property
    def name(self) -> str:
        """The file's name, less .gz."""
        return self.path.name.removesuffix(".gz")

    @property
    def stem(self) -> str:
        """The name, less its extension and any number that log rotation added."""
        return re.sub(r"(?<=.)\.[A-Za-z]+(?:[.-]\d+)?$", "", self.name)

    @cached_property
    def folder(self) -> Path:
        return self.path.absolute().parent

    @cached_property
    def real_folder(self) -> Path:
        """With links and any `..` followed."""
        return self.folder.resolve()

    @property
    def home(self) -> Path:
        """The folder, less any that only give the date."""
        return Path(DATE_FOLDERS.sub("", self.folder.as_posix()))

    @cached_property
    def channel(self) -> str:
        """The channel that the path gives: the name less any date or part, or the folder if no more is left."""
        return without_dates_and_parts(self.stem) or self.home.resolve().name.removesuffix(".zip") or self.stem

    @cached_property
    def day(self) -> str | None:
        """The date in the file's name, or else in the folders just above it."""
        folder = self.folder.as_posix()
        match = (
            DAY_IN_NAME.search(self.name)
            or DAY_IN_FOLDERS.search(folder)
            or DAY_IN_PATH.search(f"{folder}/{self.stem}")
        )
        try:
            return date(*map(int, match.groups())).isoformat() if match else None
        except ValueError:
            return None

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""
        with self._decoded() as stream:
            head = stream.read(HEAD_CHARACTERS).removeprefix("\ufeff")
        head = UNDECODED.sub("\ufffd", head) if _is_damaged(head) else head
        return _plain(head, "\r\n" if "\n" in head else "\r")

    @cached_property
    def text(self) -> str:
        """The whole text, for small files. Lines end in LF, whatever they ended in."""
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """All the lines at once, for small files. The first is line 1."""
        lines: list[str] = []
        for count, some in enumerate(self._line_blocks()):
            if count * BLOCK_CHARACTERS > MAX_WHOLE_BYTES:
                raise MarsError(f"{self.path} is over its format's limit of {MAX_WHOLE_BYTES >> 20} MiB. Split it.")
            lines += some
        return lines

    def stream_lines(self) -> Iterator[str]:
        return chain.from_iterable(self._line_blocks())

    def blocks(self) -> Iterator[str]:
        """The text in pieces. At its end, damaged characters are counted, and text in another encoding is refused.

        IRC cuts long lines inside a character, and one person's client may send Latin-1 into a UTF-8 channel.
        So a file is refused only if many lines are damaged inside, and few lines show that the encoding is right.
        """
        damaged = damaged_lines = intact_lines = 0
        for block in self._blocks_with_damage():
            if _is_damaged(block):
                for line in filterfalse(str.isascii, block.split("\n")):
                    damaged_lines += bool(DAMAGED_INSIDE.search(line))
                    intact_lines += not UNDECODED.search(line)
                damaged -= block.count("\ufffd")
                block = block.encode(errors="surrogateescape").decode(errors="replace")
                damaged += block.count("\ufffd")
            yield block
        self.damaged = damaged
        if damaged_lines > max(1, DAMAGED_FOR_EACH_INTACT * intact_lines):
            lines = sum(block.count("\n") for block in self._blocks_with_damage())
            if damaged_lines > STRAY_SHARE * lines:
                raise MarsError(self.wrong_encoding())

    def own_runs(self, records: Iterable[Record]) -> Iterator[Iterator[Record]]:
        """This share's runs. A reader yields each one's logs before the next, so the shares' number changes nothing."""
        records = iter(records)
        for self.run, first in enumerate(records):
            run = chain([first], islice(records, RUN_RECORDS - 1))
            if self.run % self.share.of == self.share.number:
                yield run
            deque(run, maxlen=0)

    def wrong_encoding(self) -> str:
        return (
            f"{self.path} is not {self.options.encoding} text. If it holds chat, name its encoding with --encoding "
            "(such as utf-16, cp1251 or cp1252), or save it as UTF-8."
        )

    def digest(self) -> str:
        with self._stored() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]

    def beside(self, relative: str) -> "LogFile | None":
        """Another file that this one's meaning depends on, such as `../users.json`. None if it is absent."""
        if not self.where.member:
            path = Path(_joined(self.real_folder, relative))
            found = InputFile(relative, path, "", path.stat().st_size) if path.is_file() else None
        else:
            member = _joined(PurePosixPath(self.where.member).parent, relative)
            listed = open_archive(self.where.path).NameToInfo.get(member)
            found = InputFile(relative, self.where.path, member, listed.file_size) if listed else None
        return LogFile(found, self.options) if found else None

    def _blocks_with_damage(self) -> Iterator[str]:
        with self._decoded() as stream:
            block = stream.read(BLOCK_CHARACTERS).removeprefix("\ufeff")
            while block:
                yield block
                block = stream.read(BLOCK_CHARACTERS)

    def _line_blocks(self) -> Iterator[list[str]]:
        unfinished, count, ending = "", 0, None
        for block in self.blocks():
            ending = ending or ("\r\n" if "\n" in block else "\r")
            text = _plain(unfinished + block, ending)
            *lines, unfinished = text.split("\n")
            worst = max([*lines, unfinished], key=len) if len(text) > MAX_LINE_CHARACTERS else ""
            if len(worst) > MAX_LINE_CHARACTERS:
                raise MarsError(
                    f"{self.path}, line {count + [*lines, unfinished].index(worst) + 1}, is over the limit of "
                    f"{MAX_LINE_CHARACTERS:,} characters. Shorten the line or move the file away."
                )
            count += len(lines)
            yield lines
        if unfinished:
            yield [unfinished]

    @contextmanager
    def _stored(self) -> Iterator[IO[bytes]]:
        path, member = self.where.path, self.where.member
        try:
            with open_archive(path).open(member) if member else path.open("rb") as stream:
                yield stream
        except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, NotImplementedError) as error:
            kind = "zip" if member else "gzip"
            raise MarsError(f"{path} is not a whole {kind} file ({error}). Restore it or move it away.") from None

    @contextmanager
    def _decoded(self) -> Iterator[IO[str]]:
        with self._stored() as stored:
            stream: Any = _Gunzipped(stored, self) if self.path.suffix == ".gz" else stored
            try:
                yield io.TextIOWrapper(stream, self.options.encoding, "surrogateescape", newline="")
            except UnicodeError:  # UTF-16 without its byte order mark
                raise MarsError(self.wrong_encoding()) from None


@dataclass(frozen=True)
class Reader:
    """A log format. `recognises` must be quick and must not raise; `read` raises MarsError on a malformed file."""

    name: str
    recognises: Callable[[LogFile], bool]
    read: Callable[[LogFile], Iterable[Log]]
    irc: bool = False  # whether people change nicks at will, and address one another at a message's start alone
    shares_files: bool = False  # whether it reads only the file's `own_runs`


class _Gunzipped(gzip.GzipFile):
    """Refuses to unpack past the limits. A gzip file does not tell its size beforehand."""

    def __init__(self, stored: IO[bytes], file: LogFile) -> None:
        super().__init__(fileobj=stored, mode="rb")
        self.file = file

    def read1(self, size: int = -1) -> bytes:
        check_size(self.file.path, self.tell(), self.file.where.size)
        return super().read1(size)


def _joined(folder: PurePath, relative: str) -> str:
    return str(folder.parent / relative[3:] if relative.startswith("../") else folder / relative)


def _is_damaged(text: str) -> bool:
    """Only `UNDECODED` characters fail to encode, and that is several times as quick as a search for them."""
    try:
        if not text.isascii():
            text.encode("utf-32-le")
    except UnicodeEncodeError:
        return True
    return False


def _plain(text: str, line_end: str) -> str:
    """Less a terminal's colour codes, and with LF for `line_end`."""
    if "\x1b" in text:
        text = TERMINAL_COLOUR.sub("", text)
    return text.replace(line_end, "\n") if "\r" in text else text
