"""The default model. A text's meaning is the sum of its word pieces' frozen vectors, so it is quick on a CPU."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mars_model.data.samples import Inputs
from mars_model.embeddings.pieces import InputVectors
from mars_model.embeddings.vectors import Bags, Vectors
from mars_model.models.base import Gatherer, Output
from mars_model.models.frozen import FrozenVectorModel
from mars_model.models.ranker.config import RankingConfig
from mars_model.models.ranker.gathering import Gathered, Gathering
from mars_model.models.ranker.ranking import Ranking
from mars_model.models.settings import Settings

FEWEST_EPOCHS, MOST_EPOCHS = 2, 30
FEWEST_SAMPLES_SEEN = 12_000


class Ranker(Ranking, FrozenVectorModel):
    pieces = InputVectors
    default_encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    settings = Settings(
        batch_size=64,
        learning_rate=4e-3,
        weight_decay=0.05,
        transfer_rate=5e-4,
        max_epochs=None,
        neighbours=4,
        anneal=True,
        muon=True,
    )
    Config = RankingConfig  # type: ignore[assignment]
    earlier_config: ClassVar[dict[str, Any]] = {
        "match": 16,
        "products": 4,
        "meaning_dropout": 0.0,
        "rare": 7.5,
        **dict.fromkeys(("coverage", "letters", "relations", "deep", "second_network", "names"), False),
    }

    def __init__(self, embeddings: Vectors, config: RankingConfig) -> None:
        super().__init__(embeddings, config, embeddings.width)

    @classmethod
    def epochs_for(cls, samples: int) -> int:
        """More passes would learn a small language by heart. Few samples need more, to take enough steps."""
        return min(max(FEWEST_EPOCHS, FEWEST_SAMPLES_SEEN // samples), MOST_EPOCHS)

    def prepare(self, inputs: Inputs) -> Bags:
        return self.embeddings.bags(inputs.texts, inputs.language)

    def gatherer(self) -> Gatherer:
        return Gathering(self.config, self.rarity.table, partial(_meanings, self.embeddings))

    def forward(self, inputs: Inputs, prepared: Gathered) -> Output:
        return self.rank(inputs, prepared, self.tensor(prepared.content))


def _meanings(vectors: Vectors, prepared: Bags, numbers: np.ndarray, more: Sequence[str], language: str) -> np.ndarray:
    return np.vstack([prepared.vectors(numbers), vectors.bags(more, language).vectors(slice(None))])
