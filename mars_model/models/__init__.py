"""The models. Each turns Inputs into a score for every (addressee, response) pair."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from mars_corpus.errors import MarsError
from mars_model.models.base import Model
from mars_model.models.dynamic.model import Dynamic
from mars_model.models.encoder.model import Encoder
from mars_model.models.memory import OTHER_DEVICE, explaining_memory
from mars_model.models.ranker import Ranker

MODELS: dict[str, type[Model]] = {
    "ranker": Ranker,
    "encoder": Encoder,
    "dynamic": Dynamic,
}


def model_named(name: str) -> type[Model]:
    if name not in MODELS:
        raise MarsError(f"Unknown model {name!r}. Choose from: {', '.join(MODELS)}.")
    return MODELS[name]


def new_model(
    config: Mapping[str, Any], embeddings: Any, device: torch.device, weights: Mapping[str, np.ndarray] | None = None
) -> Model:
    """As a run's config describes it."""
    kind = model_named(config["model"])
    with explaining_memory(OTHER_DEVICE):
        model = kind(embeddings, kind.Config(**config["architecture"]))
        if weights:
            model.load_arrays(weights)
        return model.to(device)
