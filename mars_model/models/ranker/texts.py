"""The ranker's reading of a batch's texts: a vector for each, and how alike they are. Each is read once a batch.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mars_model.data.ngrams import KINDS
from mars_model.data.overlap import IDF_SHAPE, count_idf, length_and_rarity, share_found, unit_rows, weighed_ngrams
from mars_model.data.samples import Inputs
from mars_model.models.base import Send
from mars_model.models.ranker.features import Naming

SIMILARITIES = (*KINDS, "meaning")
BUCKETS = {"words": 2**14, "shapes": 2**12}  # the kinds of n-gram that get learnt vectors, and how many
NGRAM_WIDTH = 32
RARE = 7.5  # n-grams above this IDF get no vector: it would be noise, or a way to learn the training texts by heart
MEANING_SCALE = 4  # brings the frozen vectors to the range of the other inputs


class Reading(NamedTuple):
    context: Tensor  # [B, C, width]
    responses: Tensor  # [B, R, width]
    among_context: Tensor  # [B, C, C, SIMILARITIES] cosines
    with_responses: Tensor  # [B, C, R, SIMILARITIES]
    context_naming: Naming
    response_naming: Naming


class Rarity(nn.Module):
    """Each n-gram's IDF. It is saved with the weights, but stays on the host, where numpy uses it."""

    def __init__(self) -> None:
        super().__init__()
        self.table = np.ones(IDF_SHAPE, np.uint8)

    def count(self, languages: Sequence[Sequence[str]]) -> None:
        self.table = count_idf(languages)

    def forward(self, texts: Sequence[str]) -> dict[str, sparse.csr_matrix]:
        return weighed_ngrams(texts, self.table)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self.table)

    def set_extra_state(self, state: Tensor) -> None:
        self.table = state.numpy().copy()


class TextEncoder(nn.Module):
    def __init__(self, frozen_width: int, config: Any) -> None:
        super().__init__()
        self.config, self.rarity = config, Rarity()
        self.bags = nn.ModuleDict(
            {kind: nn.EmbeddingBag(size, NGRAM_WIDTH, mode="sum") for kind, size in BUCKETS.items()}
        )
        for parameter in self.bags.parameters():
            nn.init.normal_(parameter, std=0.05)
        self.frozen = nn.Linear(frozen_width, config.width, bias=False)
        self.rest = nn.Linear(len(BUCKETS) * NGRAM_WIDTH + 2 * len(KINDS), config.width)
        self.out = nn.Sequential(nn.ReLU(), nn.Dropout(config.dropout), nn.Linear(config.width, config.width))

    def forward(self, inputs: Inputs, meaning: Tensor, send: Send) -> Reading:
        """`inputs.texts` are the batch's own, and `meaning` [texts, frozen width] has their frozen vectors."""
        ngrams = self.rarity(inputs.texts)
        units = {kind: unit_rows(matrix) for kind, matrix in ngrams.items()}
        meaning = meaning * self.config.encoder
        texts = np.hstack([inputs.context, inputs.responses])
        context, responses = slice(inputs.context.shape[1]), slice(inputs.context.shape[1], None)
        vectors = nn.functional.embedding(send(texts), self._vectors(ngrams, meaning, send))

        said, with_context = pairings(texts, inputs.context)
        overlaps = np.stack([(rows @ rows[said].T).toarray().take(with_context) for rows in units.values()], 3)
        closeness = (meaning @ meaning[send(said)].T).flatten()[send(with_context)]
        similar = torch.cat([send(overlaps * self.config.overlap), closeness[..., None]], 3)

        nicks, with_nicks = pairings(texts, inputs.names[:, : inputs.slots.max()])
        naming = Naming(*(share_found(units[kind], nicks).take(with_nicks) for kind in ("words", "letters")))
        return Reading(
            context=vectors[:, context],
            responses=vectors[:, responses],
            among_context=similar[:, context],
            with_responses=similar[:, responses].transpose(1, 2),
            context_naming=naming.of_texts(context),
            response_naming=naming.of_texts(responses),
        )

    def _vectors(self, ngrams: dict[str, sparse.csr_matrix], meaning: Tensor, send: Send) -> Tensor:
        """[texts, width]"""
        bags = [self._bag(kind, ngrams[kind], send) for kind in BUCKETS]
        sizes = np.hstack([length_and_rarity(matrix) for matrix in ngrams.values()])
        hidden = self.rest(torch.cat([*bags, send(sizes)], 1)) + self.frozen(MEANING_SCALE * meaning)
        return hidden + self.out(hidden)

    def _bag(self, kind: str, matrix: sparse.csr_matrix, send: Send) -> Tensor:
        """The sum of each text's learnt n-gram vectors, over the root of their number."""
        counts = np.diff(matrix.indptr)
        weights = np.repeat(np.maximum(counts, 1) ** -0.5, counts) * (matrix.data < RARE) * self.config.ngrams
        kept = nn.functional.dropout(send(weights.astype(np.float32)), self.config.dropout, self.training)
        return self.bags[kind](send(matrix.indices % BUCKETS[kind]).long(), send(matrix.indptr[:-1]).long(), kept)


def pairings(texts: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct `others`, and [B, texts, others] places in a flattened matrix of all texts by those."""
    distinct, columns = np.unique(others, return_inverse=True)
    return distinct, texts[:, :, None].astype(np.int64) * len(distinct) + columns.reshape(others.shape)[:, None]
