"""Ways to choose between two responses without following the conversation. Chance is 50."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import SGDClassifier

from mars_corpus.support.characters import code_points

CHARACTERS = 400  # of a text's end
LONGEST_NGRAM, BITS = 3, 18
MIXER = np.uint32(0x9E3779B1)
TEXTS_AT_ONCE = 2_000
EPOCHS = 5  # of the n-gram probe


class Pair(NamedTuple):
    true: str
    false: str
    own: str  # what the responder says in the context


def probe(train: Sequence[Pair], test: Sequence[Pair]) -> dict[str, float | None]:
    """Each probe's accuracy on `test`, where it can be run."""
    if not train or not test:
        return {"length_probe": length_probe(train, test) if test else None, "ngram_probe": None, "author_probe": None}
    weights = TfidfTransformer(sublinear_tf=True)
    features = weights.fit_transform(ngram_counts([text for pair in train for text in (pair.true, pair.false)]))
    true, false, own = (weights.transform(ngram_counts(texts)) for texts in zip(*test, strict=True))
    # The n-gram probe is a classifier of one response. The author probe takes the one nearer to the responder's words.
    is_true = [1, 0] * len(train)
    classifier = SGDClassifier("log_loss", alpha=1 / len(is_true), max_iter=EPOCHS, tol=None, random_state=0)
    classifier.fit(features, is_true)
    return {
        "length_probe": length_probe(train, test),
        "ngram_probe": _accuracy(classifier.decision_function(true) - classifier.decision_function(false)),
        "author_probe": _accuracy(np.asarray(own.multiply(true).sum(1) - own.multiply(false).sum(1))),
    }


def length_probe(train: Sequence[Pair], test: Sequence[Pair]) -> float:
    """Chooses the longer text, or the shorter if that does better on train."""
    in_train, in_test = ([len(pair.true) - len(pair.false) for pair in pairs] for pairs in (train, test))
    return _accuracy((-1 if np.sign(in_train).sum() < 0 else 1) * np.array(in_test))


def ngram_counts(texts: Sequence[str]) -> sparse.csr_matrix:
    """[texts, 2**BITS] Of the hashed character 1- to 3-grams of each text, with a line feed at each end."""
    parts = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        framed = [f"\n{text[-CHARACTERS:]}\n" for text in texts[start : start + TEXTS_AT_ONCE]]
        codes = code_points("".join(framed))
        owners = np.repeat(np.arange(len(framed), dtype=np.uint32), list(map(len, framed)))
        hashes, cells = np.ones(len(codes) + 1, np.uint32), []
        for offset in range(LONGEST_NGRAM):
            hashes = (hashes[:-1] + codes[offset:]) * MIXER
            is_whole = owners[: len(hashes)] == owners[offset:]
            cells.append((owners[offset:] << BITS | hashes >> (32 - BITS))[is_whole])
        distinct, counts = np.unique(np.concatenate(cells), return_counts=True)
        parts.append(
            sparse.csr_matrix((counts.astype(np.float32), np.divmod(distinct, 2**BITS)), (len(framed), 2**BITS))
        )
    return sparse.vstack(parts, "csr")


def _accuracy(margins: np.ndarray) -> float:
    """A tie counts half."""
    return 50 * float(np.mean(np.sign(margins) + 1))
