"""The package's own vectors of word pieces, in some 50 languages. builder_scripts/distil_vectors.py makes them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor

from mars_corpus.errors import MarsError
from mars_corpus.support.files import digest_of, file_digest
from mars_model.chat.ngrams import MAX_CHARACTERS
from mars_model.chat.texts import once_each
from mars_model.embeddings.vectors import Vectors
from mars_model.store import SHIPPED, WEIGHTS
from mars_model.store.arrays import read_arrays

PIECES, ROWS, SCALES = "pieces.model", "rows.npy", "scales.npy"


class StaticVectors(Vectors):
    """A piece's vector is a row of bytes times its scale. The table is mapped, so only the rows in use are read."""

    def __init__(self, digest: str | None = None, folder: Path = SHIPPED / "vectors") -> None:
        """`digest` is that which a run recorded."""
        self.folder = folder
        try:
            self.digest = digest_of([file_digest(folder / name) for name in (PIECES, ROWS, SCALES)])[:40]
            self.splitter = SentencePieceProcessor(model_proto=(folder / PIECES).read_bytes())
            self.rows = np.asarray(np.load(folder / ROWS, mmap_mode="r"))
            self.scales = np.load(folder / SCALES).astype(np.float32)
        except (OSError, ValueError, RuntimeError, EOFError):
            raise MarsError(f"The vectors in {folder} are missing or damaged. Install M-ARS again.") from None
        if digest not in (None, self.digest):
            raise MarsError(
                f"This run was trained on other vectors than those in {folder}. "
                "Install the version of M-ARS that its config.json names, or train it again."
            )
        self.width = self.rows.shape[1]

    def __reduce__(self) -> tuple[type, tuple[str, Path]]:
        """A worker process maps the table for itself."""
        return type(self), (self.digest, self.folder)

    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        return once_each(self._pieces, texts)

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.splitter.encode(text[:MAX_CHARACTERS].lower().encode(errors="replace")) for text in texts]

    def table(self, units: np.ndarray) -> np.ndarray:
        return self.rows[units] * self.scales[units, None]

    def config(self) -> dict[str, Any]:
        return {"static": self.digest}


@cache
def package_vectors(digest: str) -> StaticVectors:
    """For all the models that were trained on those with this digest."""
    return StaticVectors(digest)


def package_network(name: str) -> tuple[dict[str, np.ndarray], StaticVectors]:
    """The weights of a small model in the package, and the vectors that it reads."""
    try:
        weights, metadata = read_arrays(SHIPPED / name / WEIGHTS)
    except ValueError as error:
        raise MarsError(f"The package's model of {name} is damaged: {error}. Install M-ARS again.") from None
    return weights, package_vectors(metadata["vectors"])
