"""`ranker`'s network over a fine-tuned encoder, with attention from the responses' tokens to the context's.

The encoder reads each distinct message of a batch once and alone. So ten candidates, and neighbouring samples, share
all the work on their context, and a context may have more tokens than the encoder has positions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from torch.nn.functional import embedding, normalize

from mars_corpus.errors import MarsError
from mars_model.chat.inputs import Inputs, spread
from mars_model.embeddings.transformer import Transformer
from mars_model.models.base import Gatherer, Output
from mars_model.models.encoder.attention import CrossAttention, in_a_row
from mars_model.models.layers import TorchLayers
from mars_model.models.memory import SMALLER_MODEL, SMALLER_STEPS, require_memory
from mars_model.models.ranker import DEFAULT_ENCODER, Ranking
from mars_model.models.settings import Settings
from mars_model.networks.ranker.config import RankingConfig
from mars_model.networks.ranker.gathering import Gathered, Gathering
from mars_model.networks.ranker.network import rank

# Texts are encoded in groups of like length. Padding costs a CPU more than a call does, and a GPU less.
CPU_LENGTHS, GPU_LENGTHS = (6, 9, 12, 16, 21, 28, 36, 48), (24,)
CENTRE_TEXTS = 64  # of each language
FLOAT = 4  # bytes
TRAINING_COPIES = 5  # of each weight: itself, its gradient, two moments and the best so far
KEPT_FOR_BACKWARD = 20  # times the encoder's width, for each token and layer


class Encoder(Ranking):
    embeddings: Transformer
    settings = Settings(
        batch_size=32,
        learning_rate=2e-3,
        encoder_rate=5e-5,
        weight_decay=0.05,
        transfer_rate=5e-4,
        max_epochs=2,
        neighbours=4,
        validation_samples=1_000,
        anneal=True,
        muon=True,
        rebalance=True,
    )

    @dataclass(frozen=True)
    class Config(RankingConfig):  # type: ignore[override]
        encoder_layers: int | None = None  # the first so many, or all
        second_network: bool = False
        topic_weight: float = 0
        tokens: int = 64  # of a message
        attention_width: int = 128
        attention_layers: int = 1

    def __init__(self, embeddings: Transformer, config: Config) -> None:
        require_memory(FLOAT * embeddings.size(config.encoder_layers), embeddings.name, SMALLER_MODEL)
        width = embeddings.shape.hidden_size
        super().__init__(embeddings, config)
        self.cross_attention = CrossAttention(width, config.attention_width, config.width, config.attention_layers)
        self.encoder = embeddings.load(config.encoder_layers)
        self.centre: Tensor
        self.register_buffer("centre", torch.zeros(width))
        self.make_weights()

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Transformer:
        if len(names) > 1 or (names and Path(names[0]).is_file()):
            raise MarsError("--model encoder takes one --encoder, by its name on the Hub or its folder, and no files.")
        return Transformer(names[0] if names else DEFAULT_ENCODER)

    def rate_scale(self, name: str, settings: Settings) -> float:
        """A later stage lowers the encoder's rate in step with the rest."""
        if name.startswith("encoder."):
            return (settings.encoder_rate or settings.learning_rate) / settings.learning_rate
        return super().rate_scale(name, settings)

    def fit(self, training: Sequence[Inputs]) -> None:
        """A pretrained encoder's vectors all point much the same way, so their mean is taken off."""
        super().fit(training)
        texts = [inputs.texts[at] for inputs in training for at in spread(len(inputs.texts), CENTRE_TEXTS)]
        tokens = self.embeddings.tokens(texts, self.config.tokens)
        self.eval()
        with torch.no_grad():
            self.centre += self._encode(tokens, _lengths(tokens))[0].mean(0)

    def prepare(self, inputs: Inputs) -> pa.LargeListArray:
        return self.embeddings.tokens(inputs.texts, self.config.tokens)

    def gatherer(self) -> Gatherer:
        return Gathering(self.config, self.rarity.ngrams, partial(self.embeddings.more_tokens, self.config.tokens))

    def forward(self, inputs: Inputs, prepared: Gathered) -> Output:
        is_read = np.isin(np.arange(len(inputs.texts)), np.hstack([inputs.context, inputs.responses]))
        is_read[0] = False  # it pads
        lengths = _lengths(prepared.content) * is_read
        if self.training and self.device.type == "cpu":
            self._require_memory(int(lengths.sum()))
        tokens, meaning = self._encode(prepared.content, lengths)
        starts = lengths.cumsum() - lengths
        context, responses = (in_a_row(texts, starts, lengths) for texts in (inputs.context, inputs.responses))
        attend = partial(self.cross_attention, tokens, context, responses, self.tensor)
        return rank(TorchLayers(self), self.config, inputs, prepared, meaning, attend)

    def _encode(self, tokens: pa.LargeListArray, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        """[tokens + 1, width] the first `lengths` tokens of each text in a row, and [texts, width] their directions."""
        numbers, offsets = tokens.values.to_numpy(), tokens.offsets.to_numpy()
        starts = lengths.cumsum() - lengths
        nothing = torch.zeros_like(self.centre)[None]
        vectors, sums = [nothing], [nothing]
        token_places, text_places = np.zeros(lengths.sum() + 1, np.int64), np.zeros(len(lengths), np.int64)

        for texts in _of_like_length(lengths, CPU_LENGTHS if self.device.type == "cpu" else GPU_LENGTHS):
            columns = np.arange(lengths[texts].max())
            is_token = columns < lengths[texts, None]
            padded = np.full(is_token.shape, self.embeddings.tokenizer.pad_token_id or 0)
            padded[is_token] = numbers[(offsets[texts, None] + columns)[is_token]]
            mask = self.tensor(is_token)
            encoded = self.encoder(self.tensor(padded), attention_mask=mask).last_hidden_state - self.centre
            token_places[(starts[texts, None] + columns)[is_token]] = sum(map(len, vectors)) + np.flatnonzero(is_token)
            text_places[texts] = sum(map(len, sums)) + np.arange(len(texts))
            vectors.append(encoded.flatten(0, 1))
            sums.append((encoded * mask[..., None]).sum(1))
        in_order = embedding(self.tensor(token_places), torch.cat(vectors))
        return in_order, normalize(embedding(self.tensor(text_places), torch.cat(sums)))

    def _require_memory(self, tokens: int) -> None:
        shape = self.embeddings.shape
        weights = FLOAT * TRAINING_COPIES * sum(weights.numel() for weights in self.parameters())
        require_memory(weights, f"Training {self.embeddings.name}", SMALLER_MODEL)
        layers = self.config.encoder_layers or shape.num_hidden_layers
        kept = FLOAT * KEPT_FOR_BACKWARD * shape.hidden_size * layers * tokens
        require_memory(weights + kept, f"A step with {tokens:,} tokens", SMALLER_STEPS)


def _of_like_length(lengths: np.ndarray, edges: Sequence[int]) -> list[np.ndarray]:
    """The texts that have tokens, in groups."""
    texts = np.flatnonzero(lengths)
    group = np.digitize(lengths[texts], edges, right=True)
    return [texts[group == one] for one in np.unique(group)]


def _lengths(tokens: pa.LargeListArray) -> np.ndarray:
    return np.diff(tokens.offsets.to_numpy())
