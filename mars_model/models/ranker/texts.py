"""The ranker's reading of a batch's texts: a vector for each, and how alike they are. Each is read once a batch."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mars_model.data.samples import Inputs
from mars_model.embeddings.vectors import Bags
from mars_model.models.ranker.ngrams import BITS, KINDS, ngram_sets
from mars_model.training.batches import spread

SIMILARITIES = len(KINDS) + 1
BUCKETS = {"words": 2**14, "shapes": 2**12}
NGRAM_WIDTH = 32
COUNTED_TEXTS = 30_000  # of each language, for the n-grams' IDF
RARE = 7.5  # n-grams above this IDF get no vector: it would be noise, or a way to learn the training texts by heart
Send = Callable[[np.ndarray], Tensor]


class Read(NamedTuple):
    context: Tensor  # [B, C, width]
    responses: Tensor  # [B, R, width]
    similar: Tensor  # [B, C + R, C, SIMILARITIES] cosines with each context message
    named: np.ndarray  # [B, C + R, A, 2] how much of a slot's nick is in a text, by words and by letters


class Rarity(nn.Module):
    """Each n-gram's IDF, in sixteenths. It is saved with the weights, but stays on the host, where numpy uses it."""

    def __init__(self) -> None:
        super().__init__()
        self.table = np.ones((len(KINDS), 2**BITS), np.uint8)

    def count(self, languages: Sequence[Sequence[str]]) -> None:
        """An n-gram has the IDF of the training language in which it is commonest."""
        share: np.ndarray = np.full(self.table.shape, 1 / COUNTED_TEXTS, np.float32)
        for texts in languages:
            some = [texts[at] for at in spread(len(texts), COUNTED_TEXTS)]
            for row, matrix in zip(share, ngram_sets(some), strict=True):
                np.maximum(row, (np.bincount(matrix.indices, minlength=2**BITS) - 1) / len(some), out=row)
        self.table = (1 - 16 * np.log(share)).astype(np.uint8)

    def forward(self, texts: Sequence[str]) -> list[sparse.csr_matrix]:
        matrices = ngram_sets(texts)
        for matrix, row in zip(matrices, self.table, strict=True):
            matrix.data = row[matrix.indices] / np.float32(16)
        return matrices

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

    def forward(self, inputs: Inputs, frozen: Bags, send: Send) -> Read:
        width = inputs.context.shape[1]
        texts, places = _distinct(np.hstack([inputs.context, inputs.responses]))
        said, said_places = _distinct(places[:, :width])
        names, name_places = _distinct(inputs.names[:, : inputs.slots.max()])
        with_context = places[:, :, None] * len(said) + said_places[:, None]
        with_names = places[:, :, None] * len(names) + name_places[:, None]

        bags, cosines, named = [], [], []
        sizes: list[np.ndarray] = []
        for kind, matrix in zip(KINDS, self.rarity([inputs.texts[one] for one in (*texts, *names)]), strict=True):
            if kind in BUCKETS:
                bags.append(self._bag(kind, matrix[: len(texts)], send))
            units, counts, norms = _unit_rows(matrix)
            own, nicks = units[: len(texts)], units[len(texts) :]
            sizes += np.log1p(counts) - 2, norms / np.sqrt(np.maximum(counts, 1)) / 3 - 2
            cosines.append((own @ own[said].T).toarray().take(with_context))
            if kind != "shapes":
                named.append((own.sign() @ nicks.multiply(nicks).T).toarray().take(with_names) ** 2)

        meaning = send(frozen.vectors(texts) * self.config.encoder)
        hidden = self.rest(torch.cat([*bags, send(np.stack(sizes, 1, dtype=np.float32)[: len(texts)])], 1))
        hidden = hidden + self.frozen(4 * meaning)
        vectors = nn.functional.embedding(send(places), hidden + self.out(hidden))
        close = (meaning @ meaning[send(said)].T).flatten()[send(with_context)]
        similar = torch.cat([send(np.stack(cosines, 3) * self.config.overlap), close[..., None]], 3)
        return Read(vectors[:, :width], vectors[:, width:], similar, np.stack(named, 3))

    def _bag(self, kind: str, matrix: sparse.csr_matrix, send: Send) -> Tensor:
        counts = np.diff(matrix.indptr)
        weights = (matrix.data < RARE) * self.config.ngrams * np.repeat(np.maximum(counts, 1) ** -0.5, counts)
        kept = nn.functional.dropout(send(weights.astype(np.float32)), self.config.dropout, self.training)
        return self.bags[kind](send(matrix.indices % BUCKETS[kind]).long(), send(matrix.indptr[:-1]).long(), kept)


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(numbers, return_inverse=True)
    return distinct, places.reshape(numbers.shape)


def _unit_rows(matrix: sparse.csr_matrix) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """The rows at length 1, their numbers of n-grams and their lengths. Few columns make transposing cheap."""
    counts = np.diff(matrix.indptr)
    norms = np.sqrt(np.diff(np.append(0, np.cumsum(matrix.data**2, dtype=float))[matrix.indptr])).astype(np.float32)
    columns = np.empty(2**BITS, np.int32)
    columns[matrix.indices] = np.arange(matrix.nnz)
    parts = matrix.data / np.repeat(norms, counts), columns[matrix.indices], matrix.indptr
    return sparse.csr_matrix(parts, (len(counts), matrix.nnz + 1)), counts, norms
