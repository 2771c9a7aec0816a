"""The ranker's reading of a batch's texts: a vector for each, and how alike they are. Each is read once a batch.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mars_model.data.samples import Inputs, spread
from mars_model.models.base import Send
from mars_model.models.ranker.features import Naming
from mars_model.models.ranker.ngrams import BITS, KINDS, ngram_sets

SIMILARITIES = (*KINDS, "meaning")
BUCKETS = {"words": 2**14, "shapes": 2**12}  # the kinds of n-gram that get learnt vectors, and how many
NGRAM_WIDTH = 32
COUNTED_TEXTS = 30_000  # of each language, for the n-grams' IDF
IDF_STEPS = 16  # an IDF is stored in a byte, in sixteenths
RARE = 7.5  # n-grams above this IDF get no vector: it would be noise, or a way to learn the training texts by heart
# These bring each input to about the same range.
MEANING_SCALE = 4
TYPICAL_LOG_COUNT = 2
TYPICAL_IDF, IDF_SPREAD = 6, 3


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
        self.table = np.ones((len(KINDS), 2**BITS), np.uint8)

    def count(self, languages: Sequence[Sequence[str]]) -> None:
        """An n-gram has the IDF of the training language in which it is commonest."""
        shares: np.ndarray = np.full(self.table.shape, 1 / COUNTED_TEXTS, np.float32)
        for texts in languages:
            some = [texts[at] for at in spread(len(texts), COUNTED_TEXTS)]
            for share, matrix in zip(shares, ngram_sets(some), strict=True):
                other_texts = np.bincount(matrix.indices, minlength=2**BITS) - 1
                np.maximum(share, other_texts / len(some), out=share)
        self.table = (1 - IDF_STEPS * np.log(shares)).astype(np.uint8)

    def forward(self, texts: Sequence[str]) -> dict[str, sparse.csr_matrix]:
        """For each of KINDS, a matrix [texts, n-grams] of IDFs."""
        matrices = ngram_sets(texts)
        for matrix, row in zip(matrices, self.table, strict=True):
            matrix.data = row[matrix.indices] / np.float32(IDF_STEPS)
        return dict(zip(KINDS, matrices, strict=True))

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
        naming = Naming(*(_share_found(units[kind], nicks).take(with_nicks) for kind in ("words", "letters")))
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
        sizes = np.hstack([_length_and_rarity(matrix) for matrix in ngrams.values()])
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


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """The rows at length 1. Columns are renumbered, since products are far quicker with few of them."""
    columns = np.empty(matrix.shape[1], np.int32)
    columns[matrix.indices] = np.arange(matrix.nnz)
    values = matrix.data / np.repeat(_norms(matrix), np.diff(matrix.indptr))
    return sparse.csr_matrix((values, columns[matrix.indices], matrix.indptr), (matrix.shape[0], matrix.nnz + 1))


def _share_found(units: sparse.csr_matrix, nicks: np.ndarray) -> np.ndarray:
    """[texts, nicks] The share of each nick's n-grams that each text has, squared to play down chance matches."""
    return (units.sign() @ units[nicks].power(2).T).toarray() ** 2


def _length_and_rarity(matrix: sparse.csr_matrix) -> np.ndarray:
    """[texts, 2] How many n-grams each text has, and how rare they are."""
    counts = np.diff(matrix.indptr)
    mean_idf = _norms(matrix) / np.sqrt(np.maximum(counts, 1))
    return np.stack([np.log1p(counts) - TYPICAL_LOG_COUNT, (mean_idf - TYPICAL_IDF) / IDF_SPREAD], 1, dtype=np.float32)


def _norms(matrix: sparse.csr_matrix) -> np.ndarray:
    squares_before = np.append(0, np.cumsum(matrix.data**2, dtype=float))
    return np.sqrt(np.diff(squares_before[matrix.indptr])).astype(np.float32)
