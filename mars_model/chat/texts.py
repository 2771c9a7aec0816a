"""The one description of a text, which every model reads: its n-grams, how rare they are, and its features."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mars_model.chat.features import Features, stack
from mars_model.chat.ngrams import BITS, KINDS, NGRAMS, ngrams_of, split

COUNTED_TEXTS = 30_000  # of each language
IDF_STEPS = 16  # an IDF is stored in a byte, in sixteenths
# These bring a network's inputs to about the same range.
TYPICAL_LOG_COUNT = 2
TYPICAL_IDF, IDF_SPREAD = 6, 3

Result = TypeVar("Result")


class Text(str):
    """A text in a room. It keeps what is worked out about it, so that no message is read twice."""

    def __init__(self, _: str) -> None:
        self.known: dict[Any, Any] = {}


def once_each(work: Callable[[Sequence[str]], list[Result]], texts: Sequence[str]) -> list[Result]:
    """`work(texts)`, which is done once for equal texts, and not at all for a Text that knows the result."""
    known = [getattr(text, "known", {}) for text in texts]
    if new := [at for at, results in enumerate(known) if work not in results]:
        distinct = list(dict.fromkeys(texts[at] for at in new))
        result_of = dict(zip(distinct, work(distinct), strict=True))
        for at in new:
            known[at][work] = result_of[texts[at]]
    return [results[work] for results in known]


class Description(NamedTuple):
    ngrams: np.ndarray
    idfs: np.ndarray  # of each n-gram
    weights: np.ndarray  # the IDFs of each kind of n-gram, as a vector of length 1
    features: np.ndarray


def text_features(texts: Sequence[str], counts: np.ndarray, mean_idfs: np.ndarray) -> Features:
    """[texts] Both models read these. `counts` and `mean_idfs` are [texts, KINDS]."""
    lengths, rarities = np.log1p(counts) - TYPICAL_LOG_COUNT, (mean_idfs - TYPICAL_IDF) / IDF_SPREAD
    features = {}
    for at, kind in enumerate(KINDS):
        features[f"length_in_{kind}"] = lengths[:, at]
        features[f"rarity_of_{kind}"] = rarities[:, at]
    return features


class Rarity:
    """Each n-gram's IDF in a model's training data."""

    def __init__(self, table: np.ndarray) -> None:
        self.table = table  # [KINDS, 2**BITS]

    @classmethod
    def count(cls, languages: Sequence[Sequence[str]]) -> "Rarity":
        """An n-gram has the IDF of the language in whose texts it is commonest."""
        shares = np.full(NGRAMS, 1 / COUNTED_TEXTS, np.float32)
        for texts in languages:
            some = texts[:: len(texts) // COUNTED_TEXTS + 1]
            other_texts = np.bincount(np.concatenate(ngrams_of(some)), minlength=NGRAMS) - 1
            np.maximum(shares, other_texts / len(some), out=shares)
        return cls((1 - IDF_STEPS * np.log(shares)).astype(np.uint8).reshape(len(KINDS), -1))

    def describe(self, texts: Sequence[str]) -> list[Description]:
        return once_each(self._describe, texts)

    def _describe(self, texts: Sequence[str]) -> list[Description]:
        by_text = once_each(ngrams_of, texts)
        lengths = np.array([0, *map(len, by_text)])
        ngrams, bounds = np.concatenate(by_text), lengths.cumsum()
        idfs = self.table.take(ngrams) / np.float32(IDF_STEPS)

        cells = np.arange(len(texts)).repeat(lengths[1:]) * len(KINDS) + (ngrams >> BITS)
        counts = np.bincount(cells, minlength=len(texts) * len(KINDS)).reshape(len(texts), -1)
        norms = np.sqrt(np.bincount(cells, idfs**2, counts.size), dtype=np.float32).reshape(counts.shape)
        features = stack(text_features(texts, counts, norms / np.sqrt(np.maximum(counts, 1))))
        return list(map(Description, by_text, split(idfs, bounds), split(idfs / norms.take(cells), bounds), features))
