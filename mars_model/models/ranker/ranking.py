"""What `ranker` and `encoder` share: one or two networks over the same features, and how they are trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from mars_model.data.overlap import IDF_SHAPE, count_idf
from mars_model.data.samples import Inputs
from mars_model.models.base import Model, Output
from mars_model.models.ranker.config import RankingConfig
from mars_model.models.ranker.gathering import Gathered
from mars_model.models.ranker.names import loss_if_named
from mars_model.models.ranker.network import Meet, Opinion, PairNetwork
from mars_model.models.settings import Settings

NGRAM_RATE = 5  # times the learning rate, in the first network, since a step has few of the n-grams
NARROWEST_MATRIX = 8  # for Muon
UNNAMED_BLOCKS = ("context", "agents", "matcher", "scorer")  # in run format 1
# The relations teach much, but soon learn a small language by heart. A network without them errs elsewhere.
SECOND_NETWORK: dict[str, Any] = {"relations": False, "letters": False}


@dataclass(kw_only=True)
class Opinions(Output):
    """Their mean. Each is trained apart from the other."""

    each: list[Opinion]


class Rarity(nn.Module):
    """Each n-gram's IDF. It is saved with the weights, but stays on the host, where numpy uses it."""

    def __init__(self) -> None:
        super().__init__()
        self.table = np.ones(IDF_SHAPE, np.uint8)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self.table)

    def set_extra_state(self, state: Tensor) -> None:
        self.table[:] = state.numpy()


class Ranking(Model):
    def __init__(self, embeddings: Any, config: RankingConfig, meaning_width: int, more_evidence: int = 0) -> None:
        super().__init__(embeddings, config)
        configs = [config, replace(config, **SECOND_NETWORK)] if config.second_network else [config]
        self.networks = nn.ModuleList(PairNetwork(one, meaning_width, more_evidence) for one in configs)
        self.rarity, self.feature_width = Rarity(), len(configs) * config.width

    def parameter_groups(self, rate: float, settings: Settings) -> list[dict[str, Any]]:
        if not settings.muon:
            return super().parameter_groups(rate, settings)
        ngrams, matrices, others = [], [], []
        for name, weights in self.named_parameters():
            if name.startswith("networks.0.texts.bags."):
                ngrams.append(weights)
            elif weights.ndim == 2 and min(weights.shape) >= NARROWEST_MATRIX and ".bags." not in name:
                matrices.append(weights)
            else:
                others.append(weights)
        return [
            {"params": others, "lr": rate},
            {"params": ngrams, "lr": NGRAM_RATE * rate},
            {"params": matrices, "lr": rate, "muon": True},
        ]

    def fit(self, training: Sequence[Inputs]) -> None:
        self.rarity.table[:] = count_idf([inputs.texts for inputs in training])

    def rank(self, inputs: Inputs, gathered: Gathered, meaning: Tensor, meet: Meet | None = None) -> Opinions:
        """`meaning` [texts, meaning width] has a vector of length 1 or 0 for each of `inputs.texts`."""
        meaning = meaning * self.config.encoder
        in_rows = embedding(self.tensor(np.hstack([inputs.context, inputs.responses])), meaning)
        closeness = in_rows @ in_rows[:, : inputs.context.shape[1]].mT
        cosines = torch.cat([self.tensor(gathered.overlaps), closeness[..., None]], 3)
        each = [network(inputs, gathered, meaning, cosines, meet, self.tensor) for network in self.networks]
        return Opinions(
            pairs=torch.stack([one.pairs for one in each]).mean(0),
            addressees=torch.stack([one.addressees for one in each]).mean(0),
            features=torch.cat([one.features for one in each], 1),
            each=each,
        )

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        assert isinstance(output, Opinions)
        losses = []
        for opinion in output.each:
            losses.append(super().loss(opinion, addressee))
            if opinion.bonuses is not None:
                losses.append(loss_if_named(opinion.unnamed_pairs[..., 0], opinion.bonuses, addressee.clamp(min=0)))
            if opinion.relation_loss is not None:
                losses.append(opinion.relation_loss)
        return torch.stack(losses).sum()

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Run formats 1 and 2 have one network and do not name it, and format 1 names each layer without its block."""
        blocks = dict(self.networks[0].named_children())
        places = {layer: f"{name}." for name in UNNAMED_BLOCKS for layer, _ in blocks[name].named_children()}
        places |= dict.fromkeys(blocks, "")
        renamed = {}
        for key, weights in state_dict.items():
            first = key.partition(".")[0]
            if key.startswith("texts.rarity."):
                renamed[key.removeprefix("texts.")] = weights
            else:
                renamed[f"networks.0.{places[first]}{key}" if first in places else key] = weights
        return super().load_state_dict(renamed, *args, **kwargs)
