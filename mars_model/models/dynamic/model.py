"""The dynamic model of Ouchi and Tsuboi (2016), which the paper uses: each agent is the state of a GRU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from mars_model.chat.inputs import Inputs
from mars_model.embeddings import open_vectors
from mars_model.embeddings.vectors import Vectors, words_of
from mars_model.models.base import IMPOSSIBLE, Gatherer, Model, Output
from mars_model.models.dynamic.prefix_gru import END, PrefixGRU

DEFAULT_ENCODER = "sentence-transformers/distiluse-base-multilingual-cased-v2"
LOWEST_STATE = -1  # a GRU's states are above it


class Words(NamedTuple):
    of_texts: np.ndarray  # [texts, words] rows of `vectors`, then ENDs
    vectors: np.ndarray  # [vocabulary, width]


class Dynamic(Model):
    embeddings: Vectors
    false_responses = 1

    @dataclass(frozen=True)
    class Config:
        state: int = 256
        words: int = 20
        word_length: float = 12.0  # of every word vector, so that they move the GRU's gates from the start

    def __init__(self, embeddings: Vectors, config: Config) -> None:
        super().__init__(embeddings, config)
        self.feature_width = 2 * config.state
        self.message = PrefixGRU(embeddings.width, config.state)
        self.agent = PrefixGRU(config.state, config.state)
        self.to_addressee = nn.Linear(self.feature_width, config.state, bias=False)
        self.to_response = nn.Linear(self.feature_width, config.state, bias=False)

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Vectors:
        return open_vectors(names or [DEFAULT_ENCODER], "sentence", str(device))

    def prepare(self, inputs: Inputs) -> Words:
        vocabulary = {"": 0}
        rows = np.full((len(inputs.texts), self.config.words), END, np.int32)
        for row, text in zip(rows, inputs.texts, strict=True):
            words = words_of(text)[: self.config.words]
            row[: len(words)] = [vocabulary.setdefault(word, len(vocabulary)) for word in words]
        return Words(rows, self.embeddings.embed(list(vocabulary), inputs.language))

    def gatherer(self) -> Gatherer:
        return _own_words

    def forward(self, inputs: Inputs, prepared: Words) -> Output:
        """Shapes: B samples, C context messages, A slots."""
        vectors = self.tensor(prepared.vectors).to(self.to_response.weight.dtype) * self.config.word_length
        messages = self.message(vectors, prepared.of_texts, self.tensor)  # the first is empty, so all zeros

        slots = np.arange(inputs.slots.max())
        spoke = inputs.speakers[:, None] == slots[:, None]  # [B, A, C]
        agents = self.agent(messages, _from_first_turn(spoke, inputs.context), self.tensor).view(*spoke.shape[:2], -1)
        absent = self.tensor(inputs.unused_slots)
        features = torch.cat([agents[:, 0], agents.masked_fill(absent[..., None], LOWEST_STATE).amax(1)], 1)

        addressees = (agents * self.to_addressee(features)[:, None]).sum(2).float()  # Eq. 1, before the sigmoid
        candidates = nn.functional.embedding(self.tensor(inputs.responses), messages)
        replies = (candidates * self.to_response(features)[:, None]).sum(2).float()  # Eq. 2
        addressees = addressees.masked_fill(absent | self.tensor(slots == 0), IMPOSSIBLE)
        # Slot 0 carries the responses' own logits: `loss` reads them there, and no addressee is chosen from it.
        pairs = torch.cat([replies[:, None], addressees[:, 1:, None] + replies[:, None]], 1)
        return Output(pairs, addressees, features)

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        """Half addressee, half response: each the true one against one false one."""
        true = addressee[:, None] == torch.arange(output.addressees.shape[1], device=addressee.device)
        best_false = output.addressees.masked_fill(true, IMPOSSIBLE).amax(1)
        for_addressee = (softplus(-(output.addressees * true).sum(1)) + softplus(best_false)) * (addressee > 0)
        for_response = softplus(-output.pairs[:, 0, 0]) + softplus(output.pairs[:, 0, 1])
        return (for_addressee + for_response).mean() / 2


def _own_words(inputs: Inputs, prepared: Words) -> tuple[Inputs, Words]:
    """Only the batch's texts, and the vectors of their words."""
    inputs, numbers = inputs.with_own_texts()
    words = prepared.of_texts[numbers]
    only_nicks = np.setdiff1d(inputs.names, np.hstack([inputs.context, inputs.responses]))
    words[only_nicks] = END
    used = np.union1d(words[words != END], 0)
    return inputs, Words(np.where(words == END, END, used.searchsorted(words)), prepared.vectors[used])


def _from_first_turn(spoke: np.ndarray, context: np.ndarray) -> np.ndarray:
    """[B * A, C] Each agent's inputs (its message, or 0 for silence). Until it first speaks its state stays zero."""
    width = context.shape[1]
    steps = np.where(spoke.any(2), spoke.argmax(2), width)[..., None] + np.arange(width)
    inputs = np.take_along_axis(spoke * context[:, None], np.minimum(steps, width - 1), 2)
    return np.where(steps < width, inputs, END).reshape(-1, width)
