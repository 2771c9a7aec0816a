"""Files that many others of an export depend on, such as a list of users. Each process reads one only once."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from mars_corpus.options import BuildOptions
from mars_corpus.readers.folders import InputFile
from mars_corpus.readers.logfile import LogFile

Index = TypeVar("Index")


def read_once(read: Callable[[LogFile], Index]) -> Callable[[LogFile], Index]:
    """Remembers what `read` gave for the latest files, until a file or its folder changes."""

    @lru_cache(maxsize=8)
    def remembered(where: InputFile, encoding: str, _changed: tuple[int, int]) -> Index:
        return read(LogFile(where, BuildOptions(encoding=encoding)))

    def index_of(file: LogFile) -> Index:
        path = file.where.path
        return remembered(file.where, file.options.encoding, (path.stat().st_ctime_ns, path.parent.stat().st_ctime_ns))

    return index_of
