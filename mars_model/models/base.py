"""What the trainer and the evaluator ask of a model. A new one needs only `__init__` and `forward`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from mars_model.data.samples import Inputs
from mars_model.embeddings.vectors import Embeddings
from mars_model.models.settings import Settings

IMPOSSIBLE = -1e9
PRIOR_WEIGHT = 0.3  # in the loss, of ranking the addressees without a response
Send = Callable[[np.ndarray], Tensor]
Gatherer = Callable[[Inputs, Any], tuple[Inputs, Any]]


@dataclass
class Output:
    """Logits for B samples, A slots and R responses. Slot 0 stands for "someone who is not in the context"."""

    pairs: Tensor  # [B, A, R]
    addressees: Tensor  # [B, A] without regard to the responses
    features: Tensor | None = None  # [B, feature_width] what the critics of `wgan` see


class Network(nn.Module):
    """What the trainer needs of a model for any task."""

    settings: ClassVar[Settings] = Settings()
    feature_width = 0

    @classmethod
    def epochs_for(cls, samples: int) -> int:
        """Where `settings.max_epochs` is None: the length of a stage with so many samples."""
        raise NotImplementedError

    def parameter_groups(self, rate: float, settings: Settings) -> list[dict[str, Any]]:
        """For the optimizer. `rate` is the stage's."""
        return [{"params": list(self.parameters()), "lr": rate}]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        """Indices and masks are worked out in numpy and sent this way, so the host never waits for a CUDA device."""
        tensor, device = torch.from_numpy(np.ascontiguousarray(array)), self.device
        if device.type == "cuda":
            return tensor.pin_memory().to(device, non_blocking=True)
        return tensor.to(device)


class Model(Network, ABC):
    """A model for addressee and response selection."""

    false_responses: ClassVar[int] = 9  # per training sample

    @dataclass(frozen=True)
    class Config:
        """The sizes and switches that a run records."""

    earlier_config: ClassVar[dict[str, Any]] = {}  # what a run was trained with if its format does not record it

    def __init__(self, embeddings: Any, config: Any) -> None:
        super().__init__()
        self.embeddings, self.config = embeddings, config

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Embeddings:
        """What the model takes from pretrained models or files, by the `names` given to --embeddings."""
        return Embeddings()

    @classmethod
    def reopen_embeddings(cls, config: dict[str, Any], run: Path, device: torch.device) -> Embeddings:
        """The same, from what a run recorded."""
        return Embeddings()

    @classmethod
    def system_name(cls, name: str, method: str) -> str:
        """What tables call a run."""
        return name if method == "trgonly" else f"{name}-{method}"

    def fit(self, training: Sequence[Inputs]) -> None:
        """Take any statistics of the training texts, before the first step."""

    def prepare(self, inputs: Inputs) -> Any:
        """The work that is done once for each distinct text."""

    def gatherer(self) -> Gatherer:
        """The host's work for one batch: from its inputs and what was prepared, to the arguments of `forward`.

        Worker processes may run it, so it holds no weights. They send back all that it returns, so that is small.
        """
        return _as_they_are

    def output(self, inputs: Inputs, prepared: Any) -> Output:
        return self(*self.gatherer()(inputs, prepared))

    @abstractmethod
    def forward(self, inputs: Inputs, prepared: Any) -> Output:
        """A row's logits depend on that row alone, and a response's on no other response. Unused slots: IMPOSSIBLE."""

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        """The mean over the batch. The true response is the first, and an `addressee` below 0 is not in the context.

        By default, a softmax over all pairs, and one over the addressees for when no response is given.
        """
        slot = addressee.clamp(min=0)
        true_pair = slot * output.pairs.shape[2]
        return cross_entropy(output.pairs.flatten(1), true_pair) + PRIOR_WEIGHT * cross_entropy(output.addressees, slot)


def _as_they_are(inputs: Inputs, prepared: Any) -> tuple[Inputs, Any]:
    return inputs, prepared
