"""A vector for each text of a batch, from its pretrained meaning and from learnt vectors of its n-grams."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import dropout

from mars_model.data.ngrams import KINDS
from mars_model.models.base import Send
from mars_model.models.ranker.config import RankingConfig

BUCKETS = {"words": 2**14, "shapes": 2**12, "letters": 2**14}  # learnt vectors of each kind of n-gram
NGRAM_WIDTH = 32
MEANING_SCALE = 4  # brings the pretrained vectors to the range of the other inputs


class Bag(NamedTuple):
    """The n-grams of one kind, of all the texts in a row."""

    buckets: np.ndarray
    starts: np.ndarray  # of each text
    weights: np.ndarray


def bags_of(ngrams: Mapping[str, sparse.csr_matrix], config: RankingConfig) -> dict[str, Bag]:
    """A text's n-grams are summed, over the root of their number."""
    bags = {}
    for kind in _learnt_kinds(config):
        matrix, counts = ngrams[kind], np.diff(ngrams[kind].indptr)
        weights = np.repeat(np.maximum(counts, 1) ** -0.5, counts) * (matrix.data < config.rare) * config.ngrams
        bags[kind] = Bag(matrix.indices % BUCKETS[kind], matrix.indptr[:-1], weights.astype(np.float32))
    return bags


class TextEncoder(nn.Module):
    def __init__(self, meaning_width: int, config: RankingConfig) -> None:
        super().__init__()
        self.config = config
        self.bags = nn.ModuleDict(
            {kind: nn.EmbeddingBag(BUCKETS[kind], NGRAM_WIDTH, mode="sum") for kind in _learnt_kinds(config)}
        )
        for parameter in self.bags.parameters():
            nn.init.normal_(parameter, std=0.05)
        self.frozen = nn.Linear(meaning_width, config.width, bias=False)
        self.rest = nn.Linear(len(self.bags) * NGRAM_WIDTH + 2 * len(KINDS), config.width)
        self.out = nn.Sequential(nn.ReLU(), nn.Dropout(config.dropout), nn.Linear(config.width, config.width))

    def forward(self, meaning: Tensor, bags: Mapping[str, Bag], sizes: np.ndarray, send: Send) -> Tensor:
        """[texts, width], from `meaning` [texts, meaning width]."""
        sums = []
        for kind in self.bags:
            bag = bags[kind]
            kept = dropout(send(bag.weights), self.config.dropout, self.training)
            sums.append(self.bags[kind](send(bag.buckets).long(), send(bag.starts).long(), kept))
        meaning = dropout(meaning, self.config.meaning_dropout, self.training)
        hidden = self.rest(torch.cat([*sums, send(sizes)], 1)) + self.frozen(MEANING_SCALE * meaning)
        return hidden + self.out(hidden)


def _learnt_kinds(config: RankingConfig) -> list[str]:
    return [kind for kind in BUCKETS if config.letters or kind != "letters"]
