"""What the trainer and the evaluator ask of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mars_model.data.samples import Inputs
from mars_model.embeddings.files import open_vectors
from mars_model.embeddings.pieces import PieceVectors
from mars_model.embeddings.vectors import Vectors

IMPOSSIBLE = -1e9


class Output(NamedTuple):
    """Logits for B samples, A slots and R responses. Slot 0 stands for "someone who is not in the context"."""

    pairs: Tensor  # [B, A, R]
    addressees: Tensor  # [B, A] without regard to the responses
    features: Tensor  # [B, F] what a critic sees


class Model(nn.Module, ABC):
    false_responses: ClassVar[int]  # per training sample
    Config: ClassVar[type]
    pieces: ClassVar[type[PieceVectors]]  # how it takes vectors from a sentence encoder
    encoder: ClassVar[str]  # the default one
    feature_width: int

    def __init__(self, vectors: Vectors, config: Any) -> None:
        super().__init__()
        self.vectors, self.config = vectors, config

    @classmethod
    def open_vectors(cls, embeddings: Sequence[str] = ()) -> Vectors:
        return open_vectors(embeddings or [cls.encoder], cls.pieces)

    def fit(self, training: Sequence[Inputs]) -> None:
        """Take any statistics of the training texts, before the first step."""

    @abstractmethod
    def prepare(self, inputs: Inputs) -> Any:
        """The work that is done once for each distinct text."""

    @abstractmethod
    def forward(self, inputs: Inputs, prepared: Any) -> Output:
        """A row's logits depend on that row alone, and a response's on no other response."""

    @abstractmethod
    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        """The mean over the batch. The true response is the first."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        """Indices and masks are worked out in numpy and sent this way, so the host never waits for the device."""
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        return (tensor.pin_memory() if self.device.type == "cuda" else tensor).to(self.device, non_blocking=True)
