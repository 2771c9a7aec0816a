"""Vectors of word pieces, from a multilingual sentence encoder. Any word in any script has pieces."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from mars_corpus.errors import MarsError
from mars_model.chat.ngrams import MAX_CHARACTERS
from mars_model.chat.texts import once_each
from mars_model.embeddings.cache import cache_folder, cached
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model, set_up_transformers
from mars_model.embeddings.vectors import Vectors
from mars_model.extras import require_modules

REMEDY = "Check the name and the connection, or give a model's folder or a vector file to --embeddings."
CENTRE_PIECES = 256  # evenly spaced, to estimate the average piece
ENCODED_AT_ONCE = 512


class PieceVectors(Vectors):
    """Each piece's vector, less the average piece's."""

    layer: str

    def __init__(self, name: str, device: str, revision: str | None = None) -> None:
        self.device = device
        self.folder, self.revision = find_model(name, REMEDY, revision)
        self.name = str(self.folder.resolve()) if Path(name).is_dir() else name
        needed = "tokenizer.json", "model.safetensors"
        if not all((self.folder / file).is_file() for file in needed) or any(self.folder.glob("*/pytorch_model.bin")):
            raise MarsError(f"{name} needs {' and '.join(needed)}, and no pickles. Choose another sentence encoder.")
        self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        size = self.tokenizer.get_vocab_size()
        self.centre = self.rows(np.arange(0, size, size // CENTRE_PIECES + 1)).mean(0)
        self.width = len(self.centre)

    @abstractmethod
    def rows(self, pieces: np.ndarray) -> np.ndarray: ...

    def units(self, texts: Sequence[str], language: str) -> list[list[int]]:
        return once_each(self._pieces, texts)

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        texts = [text[:MAX_CHARACTERS].lower() for text in texts]
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def table(self, units: np.ndarray) -> np.ndarray:
        return self.rows(units) - self.centre if len(units) else np.zeros((0, self.width), np.float32)

    def config(self) -> dict[str, Any]:
        return {"encoder": self.name, "revision": self.revision, "layer": self.layer}


class InputVectors(PieceVectors):
    """The encoder's input layer: a table that is only read, so no text costs more than another."""

    layer = "input"

    def rows(self, pieces: np.ndarray) -> np.ndarray:
        return self._table[torch.from_numpy(pieces)].float().numpy()

    def __getstate__(self) -> dict[str, Any]:
        """A worker process maps the table for itself."""
        return {name: value for name, value in vars(self).items() if name != "_table"}

    @cached_property
    def _table(self) -> torch.Tensor:
        try:
            with safe_open(self.folder / "model.safetensors", "pt") as file:
                names = file.keys()
                (name,) = (name for name in names if name.endswith("word_embeddings.weight"))
                return file.get_tensor(name)
        except (SafetensorError, ValueError):
            raise MarsError(
                f"{self.name} is damaged or no BERT-like encoder. Download it again, or choose another."
            ) from None


class EncoderVectors(PieceVectors):
    """What the whole encoder makes of each piece alone. It is worked out when first needed, and kept on disk."""

    layer = "sentence"

    def rows(self, pieces: np.ndarray) -> np.ndarray:
        path = cache_folder() / f"pieces-1-{self.revision}.sqlite"
        values = cached(path, list(map(str, pieces.tolist())), self._encode, "Encoding word pieces", ENCODED_AT_ONCE)
        return np.frombuffer(b"".join(values), np.float16).astype(np.float32).reshape(len(pieces), -1)

    def _encode(self, pieces: Sequence[str]) -> list[bytes]:
        first, *_, last = self.tokenizer.encode("a").ids
        ids = torch.tensor([[first, int(piece), last] for piece in pieces], device=self._encoder.device)
        with torch.no_grad():
            encoded = self._encoder({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]
        return [row.tobytes() for row in encoded.half().cpu().numpy()]

    @cached_property
    def _encoder(self) -> Any:
        require_modules("sentence_transformers")
        set_up_transformers()
        from sentence_transformers import SentenceTransformer

        with torch.random.fork_rng([]):  # whether the cache was warm must not change a seeded run
            return SentenceTransformer(str(self.folder), device=self.device, model_kwargs=dict(WEIGHTS_ONLY)).eval()
