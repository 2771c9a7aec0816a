"""Word vectors from text files: MultiCCA's `en:word v1 v2 ...`, and fastText's aligned .vec files."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from mars_corpus.errors import MarsError
from mars_corpus.options import known_languages
from mars_corpus.support.files import digest_of, file_digest, link_or_copy, written_aside
from mars_model.embeddings.cache import cache_folder
from mars_model.embeddings.vectors import Vectors, words_of
from mars_model.store import VECTORS
from mars_model.store.arrays import read_arrays, write_arrays

PREFIXED = re.compile(r"[a-z]{2,3}:.")


class FileVectors(Vectors):
    """A word is looked up in its own language, then in any other. One that no file has is a zero vector."""

    def __init__(self, path: Path, digest: str) -> None:
        try:
            stored = read_arrays(path)[0]
        except ValueError:
            raise MarsError(f"{path} is missing or damaged. Restore it, or delete it and train again.") from None
        self.path, self.digest, self.rows = path, digest, stored["rows"]
        self.width = self.rows.shape[1]
        self.numbers: dict[str, int] = {}
        for number, key in enumerate(stored["words"].tobytes().decode().split("\n")):
            self.numbers.setdefault(key, number)
            self.numbers.setdefault(":" + key.partition(":")[2], number)

    @classmethod
    def from_files(cls, paths: Sequence[Path]) -> "FileVectors":
        """The files are parsed once, and kept in the cache in binary."""
        digest = digest_of([(path.name, file_digest(path)) for path in paths])[:40]
        stored = cache_folder() / f"vectors-1-{digest}.safetensors"
        with FileLock(f"{stored}.lock"):  # under torchrun, every process comes here at once
            if not stored.exists():
                _convert(paths, stored)
        return cls(stored, digest)

    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        find = self.numbers.get
        found = ((find(f"{language}:{word}", find(f":{word}")) for word in words_of(text)) for text in texts)
        return [[number for number in numbers if number is not None] for numbers in found]

    def table(self, units: np.ndarray) -> np.ndarray:
        return self.rows[units]

    def config(self) -> dict[str, Any]:
        return {"files": self.digest}

    def save(self, folder: Path) -> None:
        with written_aside(folder / VECTORS) as aside:
            link_or_copy(self.path, aside)


def _convert(paths: Sequence[Path], stored: Path) -> None:
    words, rows = [], bytearray()
    for word, row in _entries(paths):
        words.append(word)
        rows += row.tobytes()
    table = np.frombuffer(rows, np.float16).reshape(len(words), -1)
    write_arrays(stored, {"words": np.frombuffer("\n".join(words).encode(), np.uint8), "rows": table})


def _entries(paths: Sequence[Path]) -> Iterator[tuple[str, np.ndarray]]:
    """(`language:word`, vector). Without prefixes, the language is in the file's name, as in wiki.de.align.vec."""
    width = 0
    for path in paths:
        prefix, promised, count = None, None, 0
        for number, line in enumerate(_lines(path), 1):
            word, *values = re.split(r"[ \t]+", line.strip(" \t\r\n"))
            if number == 1 and len(values) == 1 and (word + values[0]).isdecimal():
                promised = int(word)
            elif word or values:
                width = width or len(values)
                if prefix is None:
                    named = [part for part in re.split(r"[._]", path.name) if part in known_languages()]
                    prefix = "" if PREFIXED.match(word) else "".join(named[:1]) + ":"
                count += 1
                yield prefix + word.lower(), _vector(values, width, f"{path}, line {number},")
        if not count or promised not in (None, count):
            raise MarsError(f"{path} holds {count:,} vectors, not {promised or 'any'}. Download it again.")


def _lines(path: Path) -> Iterator[str]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="\n") as file:
            yield from file
    except (UnicodeError, gzip.BadGzipFile, EOFError, zlib.error):
        raise MarsError(
            f"{path} is not UTF-8 text, or is cut short. Use the text form of the vectors (.vec)."
        ) from None


def _vector(values: list[str], width: int, where: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            row = np.array(values, np.float32).astype(np.float16)
    except ValueError:
        row = np.array([np.nan])
    if not width or len(row) != width or not np.isfinite(row).all():
        raise MarsError(f"{where} is not a word followed by {width or 'its'} numbers. Fix or remove that line.")
    return row
