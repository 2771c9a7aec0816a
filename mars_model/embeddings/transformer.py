"""A pretrained BERT-like encoder to fine-tune: finding it, checking its kind, its tokens and its first weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from safetensors import SafetensorError
from torch import nn

from mars_corpus.errors import MarsError
from mars_corpus.support.hub import download
from mars_model.chat.ngrams import MAX_CHARACTERS
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model, set_up_transformers
from mars_model.embeddings.vectors import Embeddings, numbered

REMEDY = "Check the name and the connection, or give a model's folder to --encoder."
CHOOSE_ANOTHER = "Give --encoder one such as FacebookAI/xlm-roberta-base."


class Transformer(Embeddings):
    layer = "all"

    def __init__(self, name: str, revision: str | None = None) -> None:
        set_up_transformers()
        from transformers import AutoTokenizer

        is_local = Path(name).is_dir()
        self.name = str(Path(name).resolve()) if is_local else name
        # The kind is checked first, so that a large model of another is not downloaded in vain.
        self.shape = self._shape_in(
            Path(name) if is_local else download(name, "model", ["config.json"], REMEDY, revision)
        )
        self.folder, self.revision = find_model(name, REMEDY, revision)
        if not any(self.folder.glob("model*.safetensors")):
            raise MarsError(f"{name} has no safetensors weights, and pickles are never loaded. {CHOOSE_ANOTHER}")
        with self._reading("tokenizer"):
            self.tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise MarsError(f"{name} has no tokenizer. Save the tokenizer beside the weights, or choose another.")

    def config(self) -> dict[str, Any]:
        return {"encoder": self.name, "revision": self.revision, "layer": self.layer}

    def tokens(self, texts: Sequence[str], most: int) -> pa.LargeListArray:
        """Each text's token numbers, with the encoder's marks for the start and the end."""

        def split(some: Sequence[str]) -> list[list[int]]:
            starts = [text[:MAX_CHARACTERS] for text in some]
            return self.tokenizer(starts, truncation=True, max_length=most, split_special_tokens=True)["input_ids"]

        return pa.LargeListArray.from_arrays(*numbered(texts, split))

    def more_tokens(
        self, most: int, prepared: pa.LargeListArray, numbers: np.ndarray, more: Sequence[str], _language: str
    ) -> pa.LargeListArray:
        """Those of the prepared texts with these `numbers`, and then of `more` texts."""
        return pa.concat_arrays([prepared.take(numbers), self.tokens(more, most)])

    def size(self, layers: int | None) -> int:
        """The number of its weights, found without loading them."""
        from transformers import AutoModel

        with self._reading("config.json"), torch.device("meta"):
            return AutoModel.from_config(self._with_layers(layers), trust_remote_code=False).num_parameters()

    def load(self, layers: int | None) -> nn.Module:
        """Its first `layers`, or all. The word vectors stay as they are, and so are no part of a run.

        A release has few of a multilingual vocabulary's pieces, and moving those would part them from the rest.
        """
        from transformers import AutoModel

        options = WEIGHTS_ONLY | {"trust_remote_code": False, "dtype": torch.float32}
        with self._reading("weights"):
            network, report = AutoModel.from_pretrained(
                self.folder, config=self._with_layers(layers), output_loading_info=True, **options
            )
        if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
            raise MarsError(f"{self.name} lacks the weights {missing[0]}. Download it again, or choose another.")
        if hasattr(network, "pooler"):
            network.pooler = None
        words = network.get_input_embeddings()
        table = words.weight.data
        del words.weight
        words.register_buffer("weight", table, persistent=False)
        return network

    def _shape_in(self, folder: Path) -> Any:
        from transformers import AutoConfig
        from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

        with self._reading("config.json"):
            shape = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        decodes = getattr(shape, "is_encoder_decoder", False) or getattr(shape, "is_decoder", False)
        if decodes or shape.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            raise MarsError(f"{self.name} is a {shape.model_type} model, and no BERT-like encoder. {CHOOSE_ANOTHER}")
        return shape

    def _with_layers(self, layers: int | None) -> Any:
        shape = self.shape.from_dict(self.shape.to_dict())
        if layers and layers > shape.num_hidden_layers:
            raise MarsError(f"--encoder-layers {layers} is more than the {shape.num_hidden_layers} of {self.name}.")
        shape.num_hidden_layers = layers or shape.num_hidden_layers
        return shape

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
            raise MarsError(
                f"Could not read the {part} of {self.name}: {reason}. It must be whole, and need no code of its own. "
                + CHOOSE_ANOTHER
            ) from error
