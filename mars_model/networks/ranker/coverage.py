"""Who has already used each n-gram of a response. A cosine cannot tell one rare word from many common ones; this can.

Shapes: C context messages, A slots, R responses.
"""

import numpy as np

from mars_model.chat.ngrams import KINDS, distinct
from mars_model.chat.overlap import Ngrams

IDF_EDGES = np.array([2.5, 4.5, 6.5, 8.5], np.float32)
BANDS = len(IDF_EDGES) + 1  # of rarity
MINE, OTHERS = 2, 3  # the responder has used it or not; none, one or more of the others' messages have


def coverage(context: Ngrams, speakers: np.ndarray, slots: int, responses: Ngrams) -> tuple[np.ndarray, np.ndarray]:
    """Counts of each response's n-grams [R, KINDS, BANDS, MINE, OTHERS], and of those that each slot has used.

    The second is [A, R, KINDS, BANDS, MINE]. `speakers` [C] are slots.
    """
    columns = distinct(responses.ngrams)
    said = context.matrix(columns, np.ones_like(context.idfs))
    uses = ((np.arange(slots)[:, None] == speakers) @ said)[:, columns.searchsorted(responses.ngrams)]  # [A, entries]

    shape = responses.texts, len(KINDS), BANDS, MINE
    bands, size = IDF_EDGES.searchsorted(responses.idfs, "right"), np.prod(shape)
    cells = np.ravel_multi_index((responses.owners, responses.kinds, bands, uses[0] > 0), shape)
    by_others = np.minimum(uses[1:].sum(0), OTHERS - 1).astype(int)
    slot, entry = uses.nonzero()
    of_responses = np.bincount(cells * OTHERS + by_others, minlength=size * OTHERS)
    of_pairs = np.bincount(slot * size + cells[entry], minlength=slots * size)
    return of_responses.reshape(*shape, OTHERS), of_pairs.reshape(slots, *shape)
