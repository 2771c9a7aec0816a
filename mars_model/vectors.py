"""Frozen vectors that all languages share. A text's vector is the normalised sum of its units' vectors."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from tokenizers import Tokenizer

from mars_corpus.errors import MarsError
from mars_model.cache import cache_folder, cached
from mars_model.pretrained import find_model, quiet_transformers

WORD = re.compile(r"\w++(?:[-'./:@+]++\w++)*+|[^\w\s]++")
MAX_CHARACTERS = 400  # of a message that any model reads
CHUNK = 20_000


def words_of(text: str) -> list[str]:
    return WORD.findall(text[:MAX_CHARACTERS].lower())


class Vectors(ABC):
    width: int

    @abstractmethod
    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        """The numbers of each text's units."""

    @abstractmethod
    def table(self, units: np.ndarray) -> np.ndarray:
        """[len(units), width]"""

    @abstractmethod
    def config(self) -> dict[str, Any]:
        """What a run records, to find these vectors again."""

    def save(self, folder: Path) -> None:  # noqa: B027
        """Put into a run's folder whatever `config` cannot find again."""

    def embed(self, texts: Sequence[str], language: str) -> np.ndarray:
        """[len(texts), width] in float16, of length 1, or 0 for a text without a known unit."""
        embedded = np.zeros((len(texts), self.width), np.float16)
        for start in range(0, len(texts), CHUNK):
            units = self.units(texts[start : start + CHUNK], language)
            used, columns = np.unique(np.fromiter(chain.from_iterable(units), np.int64), return_inverse=True)
            bounds = np.cumsum([0, *map(len, units)])
            counts = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, bounds), (len(units), len(used)))
            sums = torch.from_numpy(counts @ self.table(used).astype(np.float32))
            embedded[start : start + CHUNK] = torch.nn.functional.normalize(sums).half().numpy()
        return embedded


class EncoderVectors(Vectors):
    """Each word piece as a sentence encoder sees it alone, less the average piece.

    Any word in any script has pieces, and a piece is encoded the first time that it is met, then read from disk.
    """

    def __init__(self, name: str, revision: str | None = None) -> None:
        remedy = "Check the name and the connection, or give a model's folder or a vector file to --embeddings."
        self.folder, self.revision = find_model(name, remedy, revision)
        self.name = str(self.folder.resolve()) if Path(name).is_dir() else name
        needed = "tokenizer.json", "model.safetensors"
        if not all((self.folder / file).is_file() for file in needed) or any(self.folder.glob("*/pytorch_model.bin")):
            raise MarsError(f"{name} needs {' and '.join(needed)}, and no pickles. Choose another sentence encoder.")
        self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.known: dict[int, bytes] = {}
        size = self.tokenizer.get_vocab_size()
        self.centre = self._encoded(np.arange(0, size, size // 256 + 1)).mean(0)
        self.width = len(self.centre)

    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        texts = [text[:MAX_CHARACTERS].lower() for text in texts]
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def table(self, units: np.ndarray) -> np.ndarray:
        return self._encoded(units) - self.centre if len(units) else np.zeros((0, self.width), np.float32)

    def config(self) -> dict[str, Any]:
        return {"encoder": self.name, "revision": self.revision}

    def _encoded(self, pieces: np.ndarray) -> np.ndarray:
        numbers = pieces.tolist()
        if missing := [piece for piece in numbers if piece not in self.known]:
            path = cache_folder() / f"pieces-1-{self.revision}.sqlite"
            values = cached(path, list(map(str, missing)), self._encode, "Encoding word pieces", 512)
            self.known.update(zip(missing, values, strict=True))
        rows = np.frombuffer(b"".join(map(self.known.__getitem__, numbers)), np.float16)
        return torch.tensor(rows).float().numpy().reshape(len(numbers), -1)

    def _encode(self, pieces: Sequence[str]) -> list[bytes]:
        first, *_, last = self.tokenizer.encode("a").ids
        ids = torch.tensor([[first, int(piece), last] for piece in pieces], device=self._encoder.device)
        with torch.no_grad():
            encoded = self._encoder({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]
        return [row.tobytes() for row in encoded.half().cpu().numpy()]

    @cached_property
    def _encoder(self) -> Any:
        quiet_transformers()
        from sentence_transformers import SentenceTransformer

        with torch.random.fork_rng([]):  # whether the cache was warm must not change a seeded run
            return SentenceTransformer(str(self.folder), model_kwargs={"use_safetensors": True}).eval()
