"""Training the network of networks/ranker: on frozen vectors, or as the base of `encoder`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from mars_model.chat.inputs import Inputs, inputs_of
from mars_model.chat.texts import Rarity
from mars_model.chat.turns import Turn
from mars_model.embeddings import open_vectors
from mars_model.embeddings.static import StaticVectors
from mars_model.embeddings.vectors import Bags, Vectors
from mars_model.models.base import Gatherer, Model, Output
from mars_model.models.layers import TorchLayers
from mars_model.models.settings import Settings
from mars_model.networks.ranker.config import RankingConfig
from mars_model.networks.ranker.gathering import Gathered, Gathering
from mars_model.networks.ranker.network import MeanOutput, rank
from mars_model.networks.ranker.relations import LOSS_WEIGHTS, relation_scores

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # the static vectors are from it too
FEWEST_EPOCHS, MOST_EPOCHS = 2, 30
FEWEST_SAMPLES_SEEN = 12_000
RELATION_SCALE = 1 / 4  # of its logits
NAMED_SHARES = 0.04, 0.08, 0.02  # assumed, of the replies that name their addressee at each of PLACES


class StoredRarity(nn.Module):
    """It is saved with the weights, but stays on the host, where numpy uses it."""

    def __init__(self) -> None:
        super().__init__()
        self.ngrams = Rarity.count([])

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self.ngrams.table)

    def set_extra_state(self, state: Tensor) -> None:
        self.ngrams = Rarity(state.numpy().copy())


class Ranking(Model):
    def __init__(self, embeddings: Any, config: RankingConfig) -> None:
        super().__init__(embeddings, config)
        self.rarity, self.feature_width = StoredRarity(), (1 + config.second_network) * config.width

    def make_weights(self) -> None:
        """Each layer makes its own when it first runs."""
        example = inputs_of([Turn("ann", None, "hello", "hello")], "bob", ["hello"], 1)
        with torch.no_grad():
            self.output(example, self.prepare(example))

    def rate_scale(self, name: str, settings: Settings) -> float:
        return 5 if settings.muon and name.startswith("networks.0.texts.bags.") else 1  # a step has few of the n-grams

    def fit(self, training: Sequence[Inputs]) -> None:
        self.rarity.ngrams = Rarity.count([inputs.texts for inputs in training])

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        assert isinstance(output, MeanOutput)
        losses = []
        for network in output.networks:
            losses.append(super().loss(network, addressee))
            if network.bonuses is not None:
                losses.append(_loss_if_named(network.unnamed_pairs[..., 0], network.bonuses, addressee.clamp(min=0)))
        layers = TorchLayers(self)["networks.0"]
        for name, pairs in output.related.items():  # a relation with no pair in the batch adds 0
            earlier, later = layers.rows(output.networks[0].texts.float(), pairs).unbind(1)
            logits = RELATION_SCALE * relation_scores(layers, name, earlier, later)
            summed = cross_entropy(logits, self.tensor(np.arange(len(pairs))), reduction="sum")
            losses.append(LOSS_WEIGHTS[name] * summed / max(len(pairs), 1))
        return torch.stack(losses).sum()


def _loss_if_named(addressees: Tensor, bonuses: Tensor, slot: Tensor) -> Tensor:
    """The loss had each true response named its addressee. It trains the bonuses alone. `addressees` is [B, A]."""
    is_true = one_hot(slot, addressees.shape[1])[..., None]
    logits = addressees.detach()[..., None] + is_true * bonuses
    losses = -(logits.log_softmax(1) * is_true).sum(1) * (slot > 0)[:, None]
    return torch.stack([share * losses[:, place].mean() for place, share in enumerate(NAMED_SHARES)]).sum()


class Ranker(Ranking):
    """A text's meaning is the sum of its word pieces' frozen vectors, so it is quick on a CPU."""

    embeddings: Vectors
    cpu_workers = 1
    settings = Settings(
        batch_size=64,
        learning_rate=4e-3,
        weight_decay=0.05,
        transfer_rate=5e-4,
        max_epochs=None,
        anneal=True,
        muon=True,
        short_contexts=0.1,
        without_times=0.1,
    )
    Config = RankingConfig  # type: ignore[assignment]

    def __init__(self, embeddings: Vectors, config: RankingConfig) -> None:
        super().__init__(embeddings, config)
        self.make_weights()

    @classmethod
    def open_embeddings(cls, names: Sequence[str], device: torch.device) -> Vectors:
        return open_vectors(names, "input", str(device)) if names else StaticVectors()

    @classmethod
    def epochs_for(cls, samples: int) -> int:
        """More passes would learn a small language by heart. Few samples need more, to take enough steps."""
        return min(max(FEWEST_EPOCHS, FEWEST_SAMPLES_SEEN // samples), MOST_EPOCHS)

    def prepare(self, inputs: Inputs) -> Bags:
        return self.embeddings.bags(inputs.texts, inputs.language)

    def gatherer(self) -> Gatherer:
        return Gathering(self.config, self.rarity.ngrams, self.embeddings.meanings)

    def forward(self, inputs: Inputs, prepared: Gathered) -> Output:
        return rank(TorchLayers(self), self.config, inputs, prepared, self.tensor(prepared.content))
