"""A trained `ranker` in numpy. models/ranker.py trains the same network in torch."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from mars_model.chat.inputs import Inputs, Output
from mars_model.chat.overlap import Bag
from mars_model.chat.texts import Rarity
from mars_model.embeddings.vectors import Bags, Vectors
from mars_model.networks.layers import Layers
from mars_model.networks.ranker.config import RankingConfig
from mars_model.networks.ranker.gathering import Gathering
from mars_model.networks.ranker.network import rank

RARITY = "rarity._extra_state"  # torch's name for the table of IDFs among the weights


class SparseLayers(Layers):
    """A whole context's texts are summed at once, which is worth scipy's overhead."""

    def sums(self, table: np.ndarray, bag: Bag, dropout: float) -> np.ndarray:
        places = bag.rows.astype(np.int32, copy=False), bag.bounds.astype(np.int32)
        return sparse.csr_array((bag.weights, *places), (len(bag.bounds) - 1, len(table))) @ table


class NumpyRanker:
    def __init__(self, embeddings: Vectors, config: RankingConfig, weights: Mapping[str, np.ndarray]) -> None:
        self.embeddings, self.config, self.layers = embeddings, config, SparseLayers.of(weights)
        self.gather = Gathering(config, Rarity(weights[RARITY]), embeddings.meanings, for_training=False)

    def prepare(self, inputs: Inputs) -> Bags:
        return self.embeddings.bags(inputs.texts, inputs.language)

    def logits(self, inputs: Inputs, prepared: Bags) -> Output:
        inputs, gathered = self.gather(inputs, prepared)
        return rank(self.layers, self.config, inputs, gathered, gathered.content)
