"""How much two texts share, with each n-gram weighed by its rarity. No torch."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mars_model.data.ngrams import BITS, KINDS, ngram_sets
from mars_model.data.samples import spread

COUNTED_TEXTS = 30_000  # of each language
IDF_STEPS = 16  # an IDF is stored in a byte, in sixteenths
IDF_SHAPE = len(KINDS), 2**BITS
# These bring a network's inputs to about the same range.
TYPICAL_LOG_COUNT = 2
TYPICAL_IDF, IDF_SPREAD = 6, 3


def count_idf(languages: Sequence[Sequence[str]]) -> np.ndarray:
    """[KINDS, n-grams] An n-gram has the IDF of the language in whose texts it is commonest."""
    shares: np.ndarray = np.full(IDF_SHAPE, 1 / COUNTED_TEXTS, np.float32)
    for texts in languages:
        some = [texts[at] for at in spread(len(texts), COUNTED_TEXTS)]
        for share, matrix in zip(shares, ngram_sets(some), strict=True):
            other_texts = np.bincount(matrix.indices, minlength=2**BITS) - 1
            np.maximum(share, other_texts / len(some), out=share)
    return (1 - IDF_STEPS * np.log(shares)).astype(np.uint8)


def weighed_ngrams(texts: Sequence[str], idf: np.ndarray) -> dict[str, sparse.csr_matrix]:
    """For each of KINDS, a matrix [texts, n-grams] of IDFs."""
    matrices = ngram_sets(texts)
    for matrix, row in zip(matrices, idf, strict=True):
        matrix.data = row[matrix.indices] / np.float32(IDF_STEPS)
    return dict(zip(KINDS, matrices, strict=True))


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """The rows at length 1. Columns are renumbered, since products are far quicker with few of them."""
    columns = np.empty(matrix.shape[1], np.int32)
    columns[matrix.indices] = np.arange(matrix.nnz)
    values = matrix.data / np.repeat(_norms(matrix), np.diff(matrix.indptr))
    return sparse.csr_matrix((values, columns[matrix.indices], matrix.indptr), (matrix.shape[0], matrix.nnz + 1))


def share_found(units: sparse.csr_matrix, nicks: np.ndarray | slice) -> np.ndarray:
    """[texts, nicks] The share of each nick's n-grams that each text has, squared to play down chance matches."""
    has = sparse.csr_matrix((np.ones_like(units.data), units.indices, units.indptr), units.shape)
    shares = units[nicks]
    shares.data **= 2
    return (has @ shares.T).toarray() ** 2


def length_and_rarity(matrix: sparse.csr_matrix) -> np.ndarray:
    """[texts, 2] How many n-grams each text has, and how rare they are."""
    counts = np.diff(matrix.indptr)
    mean_idf = _norms(matrix) / np.sqrt(np.maximum(counts, 1))
    return np.stack([np.log1p(counts) - TYPICAL_LOG_COUNT, (mean_idf - TYPICAL_IDF) / IDF_SPREAD], 1, dtype=np.float32)


def _norms(matrix: sparse.csr_matrix) -> np.ndarray:
    squares_before = np.append(0, np.cumsum(matrix.data**2, dtype=float))
    return np.sqrt(np.diff(squares_before[matrix.indptr])).astype(np.float32)
