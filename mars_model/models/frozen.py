"""The base of the models that read text through frozen vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name
from mars_model.embeddings.files import STORED, FileVectors
from mars_model.embeddings.pieces import PieceVectors
from mars_model.embeddings.vectors import Vectors
from mars_model.models.base import Model

VECTOR_SUFFIXES = (".vec", ".txt", ".gz")


class FrozenVectorModel(Model):
    pieces: ClassVar[type[PieceVectors]]  # how it takes vectors from a sentence encoder
    default_encoder: ClassVar[str]
    embeddings: Vectors

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Vectors:
        """One sentence encoder (a Hub name or a folder), or any number of vector files."""
        names = names or [cls.default_encoder]
        paths = list(map(Path, names))
        on_hub = is_hub_name(names[0]) and paths[0].suffix not in VECTOR_SUFFIXES
        if len(names) == 1 and (on_hub or paths[0].is_dir()):
            return cls.pieces(names[0], device)
        if missing := [path for path in paths if not path.is_file()]:
            raise MarsError(f"There is no vector file {missing[0]}. --embeddings takes files, or one model's name.")
        return FileVectors.from_files(paths)

    @classmethod
    def reopen_embeddings(cls, config: dict[str, Any], run: Path, device: torch.device) -> Vectors:
        if "files" in config:
            return FileVectors(run / STORED, config["files"])
        return cls.pieces(config["encoder"], device, config["revision"])
