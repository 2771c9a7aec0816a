"""Who has already used each n-gram of a response. A cosine cannot tell one rare word from many common ones; this can.

Shapes: B samples, C context messages, A slots, R responses.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mars_model.data.ngrams import KINDS
from mars_model.data.samples import NOBODY

IDF_EDGES = (2.5, 4.5, 6.5, 8.5)
BANDS = len(IDF_EDGES) + 1  # of rarity
MINE, OTHERS = 2, 3  # the responder has used it or not; none, one or more of the others' messages have
RESPONSE_WIDTH, PAIR_WIDTH = len(KINDS) * BANDS * MINE * OTHERS, len(KINDS) * BANDS * MINE


class Coverage(NamedTuple):
    """Counts of a response's n-grams of one kind."""

    of_responses: np.ndarray  # [B, R, BANDS, MINE, OTHERS]
    of_pairs: np.ndarray  # [B, A, R, BANDS, MINE] only those that the slot has used


def coverage(ngrams: sparse.csr_matrix, context: np.ndarray, speakers: np.ndarray, responses: np.ndarray) -> Coverage:
    """`ngrams` [texts, n-grams] holds IDFs. `context` and `responses` are its rows, and `speakers` are slots."""
    samples, slots = len(context), int(speakers.max(initial=0)) + 1
    asked = ngrams[responses.ravel()]  # an entry is one n-gram of one response of one sample
    response = np.repeat(np.arange(responses.size), np.diff(asked.indptr))
    uses = _uses(ngrams, context, speakers, slots, response // responses.shape[1], asked.indices)

    band = np.digitize(asked.data, IDF_EDGES)
    cell = (response * BANDS + band) * MINE + (uses[:, 0] > 0)
    cells = responses.size * BANDS * MINE
    by_others = np.minimum(uses[:, 1:] @ np.ones(slots - 1, np.uint8), OTHERS - 1)
    of_responses = np.bincount(cell * OTHERS + by_others, minlength=cells * OTHERS)
    entry, slot = np.divmod(np.flatnonzero(uses), slots)
    of_pairs = np.bincount(cell[entry] * slots + slot, minlength=cells * slots)
    return Coverage(
        of_responses.reshape(samples, -1, BANDS, MINE, OTHERS),
        np.moveaxis(of_pairs.reshape(samples, -1, BANDS, MINE, slots), 4, 1),
    )


def _uses(
    ngrams: sparse.csr_matrix,
    context: np.ndarray,
    speakers: np.ndarray,
    slots: int,
    sample: np.ndarray,
    ngram: np.ndarray,
) -> np.ndarray:
    """[entries, A] How many of each slot's messages in that `sample` have that `ngram`."""
    distinct = np.unique(ngram)
    places = np.full(ngrams.shape[1], len(distinct), np.int32)  # the last stands for all that no response has
    places[distinct] = np.arange(len(distinct))

    is_message = speakers != NOBODY
    said = ngrams[context[is_message]]
    said_in, said_by = (
        np.repeat(one, np.diff(said.indptr)) for one in (np.nonzero(is_message)[0], speakers[is_message])
    )
    uses = np.zeros((len(context), len(distinct) + 1, slots), np.uint8)
    cells = np.ravel_multi_index((said_in, places[said.indices], said_by), uses.shape)
    np.add.at(uses.reshape(-1), cells, np.uint8(1))
    return uses.reshape(-1, slots).take(sample * uses.shape[1] + places[ngram], 0)
