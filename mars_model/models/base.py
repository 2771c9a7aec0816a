"""What the trainer and the evaluator ask of a model. A new one needs only `__init__` and `forward`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from mars_corpus.errors import MarsError
from mars_model.chat.inputs import NOBODY, Inputs, Output
from mars_model.embeddings.vectors import Embeddings
from mars_model.models.memory import OTHER_DEVICE, explaining_memory
from mars_model.models.settings import Settings
from mars_model.networks.layers import IMPOSSIBLE

__all__ = ["IMPOSSIBLE", "Model", "Network", "Output"]

PRIOR_WEIGHT = 0.3  # in the loss, of ranking the addressees without a response
Send = Callable[[np.ndarray], Tensor]
Gatherer = Callable[[Inputs, Any], tuple[Inputs, Any]]


class Network(nn.Module):
    """What the trainer needs of a model for any task."""

    settings: ClassVar[Settings] = Settings()
    feature_width = 0

    @classmethod
    def epochs_for(cls, samples: int) -> int:
        """Where `settings.max_epochs` is None: the length of a stage with so many samples."""
        raise NotImplementedError

    def rate_scale(self, name: str, settings: Settings) -> float:
        """Of the learning rate, for the weights of that name."""
        return 1

    def arrays(self) -> dict[str, np.ndarray]:
        """A copy of what is stored of it."""
        return {name: tensor.detach().to("cpu", copy=True).numpy() for name, tensor in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """A model that is older than the last features starts with zeros for them."""
        state = self.state_dict()
        if missing := sorted(state.keys() - arrays.keys()):
            raise MarsError(f"The model lacks the weights {missing[0]}. Restore it, or train it again.")
        for name, tensor in state.items():
            stored = torch.tensor(arrays[name])
            state[name] = pad(stored, (0, tensor.shape[1] - stored.shape[1])) if stored.ndim == 2 else stored
        self.load_state_dict(state)

    @property
    def device(self) -> torch.device:
        return next(self.parameters(), torch.empty(0)).device

    def tensor(self, array: np.ndarray) -> Tensor:
        """Indices and masks are worked out in numpy and sent this way, so the host never waits for a CUDA device."""
        tensor, device = torch.from_numpy(np.ascontiguousarray(array)), self.device
        if device.type == "cuda":
            return tensor.pin_memory().to(device, non_blocking=True)
        return tensor.to(device)


class Model(Network, ABC):
    """A model for addressee and response selection."""

    false_responses: ClassVar[int] = 9  # per training sample
    cpu_workers: ClassVar[int] = 0  # processes that gather batches ahead, where that is a large part of a step

    @dataclass(frozen=True)
    class Config:
        """The sizes and switches that a run records."""

    def __init__(self, embeddings: Any, config: Any) -> None:
        super().__init__()
        self.embeddings, self.config = embeddings, config

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Embeddings:
        """What the model takes from pretrained models or files, by the `names` given to --embeddings."""
        return Embeddings()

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

    def logits(self, inputs: Inputs, prepared: Any) -> Output:
        """In numpy, and in float32 on every device, so that their scores agree."""
        with torch.no_grad(), explaining_memory(OTHER_DEVICE):
            output = self.eval().output(inputs, prepared)
        return Output(output.pairs.cpu().numpy(), output.addressees.cpu().numpy())

    @abstractmethod
    def forward(self, inputs: Inputs, prepared: Any) -> Output:
        """A row's logits depend on that row alone, and a response's on no other response. Unused slots: IMPOSSIBLE."""

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        """The mean over the batch. The true response is the first, and an `addressee` is a slot, OUTSIDER or NOBODY.

        By default, a softmax over all pairs, and one over the addressees for when no response is given. A message
        for nobody only has to be told from the false responses, in slot 0.
        """
        slot = addressee.clamp(min=0)
        of_pair = cross_entropy(output.pairs.flatten(1), slot * output.pairs.shape[2], reduction="none")
        of_addressee = cross_entropy(output.addressees, slot, reduction="none")
        of_response = -output.pairs[:, 0].log_softmax(1)[:, 0]
        return torch.where(addressee == NOBODY, of_response, of_pair + PRIOR_WEIGHT * of_addressee).mean()


def _as_they_are(inputs: Inputs, prepared: Any) -> tuple[Inputs, Any]:
    return inputs, prepared
