"""The ranker's reading of a batch's texts: a vector for each, and how alike they are. Each is read once a batch."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mars_model.batches import spread
from mars_model.models.ngrams import BITS, KINDS, ngram_sets
from mars_model.samples import Inputs

SIMILARITIES = len(KINDS) + 1
BUCKETS = {"words": 2**14, "shapes": 2**12}
NGRAM_WIDTH = 32
COUNTED_TEXTS = 30_000  # of each language, for the n-grams' weights


class Read(NamedTuple):
    context: Tensor  # [B, C, width]
    responses: Tensor  # [B, R, width]
    similar: Tensor  # [B, C + R, C, SIMILARITIES] cosines with each context message
    named: np.ndarray  # [B, C + R, A, 2] the share of a slot's nick in a text, by words and by letters


class TextEncoder(nn.Module):
    rarity: Tensor

    def __init__(self, frozen_width: int, config: Any) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("rarity", torch.ones(len(KINDS), 2**BITS, dtype=torch.uint8))
        self.bags = nn.ModuleDict(
            {kind: nn.EmbeddingBag(size, NGRAM_WIDTH, mode="sum") for kind, size in BUCKETS.items()}
        )
        for parameter in self.bags.parameters():
            nn.init.normal_(parameter, std=0.05)
        self.frozen = nn.Linear(frozen_width, config.width, bias=False)
        self.rest = nn.Linear(len(BUCKETS) * NGRAM_WIDTH + 2 * len(KINDS), config.width)
        self.out = nn.Sequential(nn.ReLU(), nn.Dropout(config.dropout), nn.Linear(config.width, config.width))
        self._host_rarity: tuple[int, np.ndarray] | None = None

    def count_ngrams(self, languages: Sequence[Sequence[str]]) -> None:
        """An n-gram's weight is its IDF in the training language where it is commonest, in sixteenths."""
        share = np.full(self.rarity.shape, 1 / COUNTED_TEXTS, np.float32)
        for texts in languages:
            some = [texts[at] for at in spread(len(texts), COUNTED_TEXTS)]
            for row, matrix in zip(share, ngram_sets(some), strict=True):
                counts = np.bincount(matrix.indices, minlength=2**BITS)
                np.maximum(row, np.maximum(counts - 1, 0) / len(some), out=row)
        self.rarity.copy_(torch.from_numpy((1 - 16 * np.log(share)).astype(np.uint8)))

    def forward(self, inputs: Inputs, frozen: np.ndarray, send: Callable[[np.ndarray], Tensor]) -> Read:
        size, width = inputs.context.shape
        texts, places = _distinct(np.hstack([inputs.context, inputs.responses]))
        names, name_places = _distinct(inputs.names[:, : inputs.slots.max()])
        sets = ngram_sets([inputs.texts[number] for number in (*texts, *names)])
        weighted = [_weighted(matrix, rarity) for matrix, rarity in zip(sets, self._rarity(), strict=True)]
        said, said_places = _distinct(places[:, :width])

        sizes, bags, cosines, named = [], [], [], []
        for kind, matrix in zip(KINDS, weighted, strict=True):
            count, mass = np.diff(matrix.indptr), np.sqrt(_row_sums(matrix, matrix.data**2))
            sizes += np.log1p(count[: len(texts)]) - 2, (mass / np.sqrt(np.maximum(count, 1)))[: len(texts)] / 3 - 2
            if kind in BUCKETS:
                bags.append(self._bag(kind, matrix[: len(texts)], send))
            matrix = _compact(matrix)
            units = sparse.csr_matrix(
                (matrix.data / np.repeat(mass, count), matrix.indices, matrix.indptr), matrix.shape
            )
            cosines.append((units[: len(texts)] @ units[said].T).toarray()[places[:, :, None], said_places[:, None]])
            if kind != "shapes":
                shares = (matrix[: len(texts)].sign() @ units[len(texts) :].power(2).T).toarray()
                named.append(shares[places[:, :, None], name_places[:, None]] ** 2)

        meaning = send(frozen[texts]).float()
        hidden = self.rest(torch.cat([*bags, send(np.stack(sizes, 1).astype(np.float32))], 1))
        hidden = hidden + self.frozen(4 * meaning)
        vectors = nn.functional.embedding(send(places), hidden + self.out(hidden))
        close = (meaning @ meaning[send(said)].T).flatten()[send(places[:, :, None] * len(said) + said_places[:, None])]
        overlap = send(np.stack(cosines, 3).astype(np.float32) * self.config.overlap)
        similar = torch.cat([overlap, close[..., None]], 3)
        return Read(vectors[:, :width], vectors[:, width:], similar, np.stack(named, 3))

    def _bag(self, kind: str, matrix: sparse.csr_matrix, send: Callable[[np.ndarray], Tensor]) -> Tensor:
        """Rare n-grams have no vector: it would be noise, or a way to learn the training texts by heart."""
        count = np.diff(matrix.indptr)
        common = matrix.data < COMMON
        weights = common * self.config.ngrams * np.repeat(np.maximum(count, 1) ** -0.5, count)
        weights = nn.functional.dropout(send(weights.astype(np.float32)), self.config.dropout, self.training)
        return self.bags[kind](
            send(matrix.indices.astype(np.int64) % BUCKETS[kind]), send(matrix.indptr[:-1].astype(np.int64)), weights
        )

    def _rarity(self) -> np.ndarray:
        """A copy on the host, made again only when the buffer has changed."""
        if not self._host_rarity or self._host_rarity[0] != self.rarity._version:
            self._host_rarity = self.rarity._version, self.rarity.cpu().numpy().astype(np.float32) / 16
        return self._host_rarity[1]


COMMON = 7.5


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(numbers, return_inverse=True)
    return distinct, places.reshape(numbers.shape)


def _weighted(matrix: sparse.csr_matrix, rarity: np.ndarray) -> sparse.csr_matrix:
    matrix.data = rarity[matrix.indices]
    return matrix


def _row_sums(matrix: sparse.csr_matrix, values: np.ndarray) -> np.ndarray:
    return np.diff(np.append(0, np.cumsum(values, dtype=np.float64))[matrix.indptr]).astype(np.float32)


def _compact(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """The same rows over few columns, which makes transposing cheap. Each n-gram takes the number of one of its cells."""
    numbers = np.empty(2**BITS, np.int32)
    numbers[matrix.indices] = np.arange(matrix.nnz)
    return sparse.csr_matrix((matrix.data, numbers[matrix.indices], matrix.indptr), (matrix.shape[0], matrix.nnz + 1))
