"""A run is a trained model for addressee and response selection. This opens one, and asks it for its logits."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mars_model.chat.inputs import Inputs, Output
from mars_model.embeddings import reopen_embeddings
from mars_model.extras import require_torch
from mars_model.networks.ranker.config import RankingConfig
from mars_model.networks.ranker.model import NumpyRanker
from mars_model.store import RUN, StoredModel

BATCH_TEXTS = 1_600  # samples times their messages and responses
RESPONSES_AT_ONCE = 128  # of a sample, since memory grows with their square


@dataclass
class Run:
    model: Any  # a Model, or a NumpyRanker
    stored: StoredModel

    @classmethod
    def load(cls, folder: Path, device: str = "auto", embeddings: Any = None) -> "Run":
        """A ranker runs in numpy, unless `device` names a GPU."""
        stored = StoredModel.load(RUN, folder)
        config = stored.config
        if config["model"] == "ranker" and device in ("auto", "cpu"):
            embeddings = embeddings or reopen_embeddings(config["vectors"], folder, "cpu")
            return cls(NumpyRanker(embeddings, RankingConfig(**config["architecture"]), stored.weights), stored)
        require_torch()
        from mars_model.models import new_model
        from mars_model.models.devices import choose_device

        chosen = choose_device(device)
        embeddings = embeddings or reopen_embeddings(config["vectors"], folder, str(chosen))
        return cls(new_model(config, embeddings, chosen, stored.weights), stored)

    def save(self, folder: Path) -> None:
        self.model.embeddings.save(folder)
        self.stored.save(folder)

    @property
    def name(self) -> str:
        """What tables call it. Those of the paper's model name the method alone."""
        model, method = self.stored.config["model"], self.stored.config["method"]
        return method if model == "dynamic" else f"{model}-{method}".removesuffix("-trgonly")

    @property
    def context(self) -> int:
        """How many messages it was trained to read."""
        return self.stored.config["data"]["context"]


def outputs(model: Any, inputs: Inputs, prepared: Any) -> Iterator[tuple[slice, Output]]:
    """The logits of any number of samples and responses, a batch at a time."""
    size = max(BATCH_TEXTS // (inputs.context.shape[1] + inputs.responses.shape[1]), 1)
    groups = np.split(inputs.responses, range(RESPONSES_AT_ONCE, inputs.responses.shape[1], RESPONSES_AT_ONCE), 1)
    for start in range(0, len(inputs), size):
        rows = slice(start, start + size)
        parts = [model.logits(inputs.take(rows, some[rows]), prepared) for some in groups]
        yield rows, Output(np.concatenate([part.pairs for part in parts], 2), parts[0].addressees)
