"""The n-grams that a sample's messages share with each other, with its responses and with the nicks.

A cosine cannot tell one rare word from many common ones. So there is also the coverage: who has already used each
n-gram of a response, by its rarity.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mars_model.chat.inputs import Inputs
from mars_model.chat.ngrams import KINDS, LETTERS, WORDS
from mars_model.chat.overlap import Ngrams
from mars_model.chat.texts import Description

IDF_EDGES = np.array([2.5, 4.5, 6.5, 8.5], np.float32)
BANDS = len(IDF_EDGES) + 1  # of rarity
CLASSES = len(KINDS) * BANDS
MINE, OTHERS = 2, 3  # the responder has used it or not; none, one or more of the others' messages have


class Shared(NamedTuple):
    cosines: np.ndarray  # [B, C + R, C, KINDS] of the messages and then the responses, with the messages
    by_words: np.ndarray  # [B, C + R, A] how much of each nick they have, squared to play down chance
    by_letters: np.ndarray
    of_responses: np.ndarray  # [B, R, CLASSES, MINE, OTHERS] counts of each response's n-grams
    of_pairs: np.ndarray  # [B, A, R, CLASSES, MINE] and of those that each slot has used


def shared(inputs: Inputs, slots: int, described: Sequence[Description]) -> Shared:
    """For a few samples. It is quickest for neighbours, which have most of their texts in common."""
    numbers: list[int] = []
    places, ends = [], []
    for group in (inputs.context, inputs.responses, inputs.names[:, :slots]):  # a text has a row in each that it is in
        distinct, place = np.unique(group, return_inverse=True)
        places.append(len(numbers) + place.reshape(group.shape))
        numbers += distinct.tolist()
        ends.append(len(numbers))
    (context, responses, nicks), (messages, said, _) = places, ends
    texts = Ngrams([described[number] for number in numbers])
    classes = texts.kinds * BANDS + IDF_EDGES.searchsorted(texts.idfs, "right")
    totals = np.bincount(texts.owners * CLASSES + classes, minlength=texts.texts * CLASSES).reshape(-1, CLASSES)
    weights, bounds = texts.repeated(classes, CLASSES)
    has = np.sign(weights)

    by_kind = [slice(*ends) for ends in pairwise(bounds[::BANDS].tolist())]
    cosines = np.stack([weights[:said, kind] @ weights[:messages, kind].T for kind in by_kind], -1)
    cosines[range(messages), range(messages)] = totals[:messages].reshape(messages, len(KINDS), BANDS).any(2)
    rows = np.hstack([context, responses])[..., None]
    by_words, by_letters = [
        np.square(has[:said, by_kind[kind]] @ np.square(weights[said:, by_kind[kind]]).T)[rows, nicks[:, None] - said]
        for kind in (WORDS, LETTERS)
    ]

    offered = has[messages:said].any(0).nonzero()[0]
    has, speaks = has[:said].take(offered, 1), np.arange(slots)[:, None] == inputs.speakers[:, None]
    uses = speaks.astype(np.float32) @ has[context]
    of_responses, of_pairs = _coverage(uses, has[responses], offered.searchsorted(bounds))
    of_responses[..., 0, 0] += totals[responses] - of_responses.sum((3, 4))  # the n-grams that have no column
    return Shared(cosines[rows, context[:, None]], by_words, by_letters, of_responses, of_pairs)


def _coverage(uses: np.ndarray, responses: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From how many messages of each slot have each column [B, A, columns], and which responses do [B, R, columns]."""
    (samples, slots, _), count = uses.shape, responses.shape[1]
    by_others = np.minimum(uses[:, 1:].sum(1, keepdims=True), OTHERS - 1) == np.arange(OTHERS)[:, None]
    users = np.concatenate([by_others, uses > 0], 1, dtype=np.float32)
    mine = users[:, OTHERS, None]
    split = np.concatenate([responses * (1 - mine), responses * mine], 1).mT
    counts = np.stack([users[..., start:stop] @ split[:, start:stop] for start, stop in pairwise(bounds.tolist())], -1)
    counts = np.moveaxis(counts.reshape(samples, OTHERS + slots, MINE, count, CLASSES), 2, -1)
    return np.moveaxis(counts[:, :OTHERS], 1, -1).copy(), counts[:, OTHERS:]
