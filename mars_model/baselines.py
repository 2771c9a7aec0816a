"""The paper's `chance` and `tfidf`. No torch."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from mars_corpus.release import Release
from mars_corpus.release.schema import SIZES
from mars_model.data.samples import Inputs, Samples, load_samples
from mars_model.evaluation.metrics import Choices, Score, score, score_of, with_macros

CHUNK = 20_000
WORDS = HashingVectorizer(n_features=2**22, alternate_sign=False, norm=None, dtype=np.float32)


def baselines(release: Release, languages: Sequence[str] = (), split: str = "test") -> list[Score]:
    scores = []
    for language in release.require(languages, split):
        samples = load_samples(release, language, split)
        scores += chance(samples) + score("tfidf", samples, tfidf(release, samples))
    return with_macros(scores)


def chance(samples: Samples) -> list[Score]:
    """ADR is one over the mean number of agents. Each sample gets its share of that, to first order."""
    agents = samples.agents_so_far
    adr = (2 - agents / agents.mean()) / agents.mean()
    return [
        score_of("chance", samples, size, np.column_stack([adr / size, adr, np.full_like(adr, 1 / size)]))
        for size in SIZES
    ]


def tfidf(release: Release, samples: Samples) -> dict[int, Choices]:
    """The latest other speaker, and the candidate nearest to the whole context."""
    similarities = _similarities(samples.inputs, _idf(release, samples.inputs.language))
    latest = np.ones(len(samples), np.int64)
    return {
        size: Choices(latest, np.take_along_axis(similarities, samples.columns(size), 1).argmax(1)) for size in SIZES
    }


def _idf(release: Release, language: str) -> np.ndarray:
    """A training sample's context and true response are one text. Without a train split, all words weigh the same."""
    if not release.rows(language, "train"):
        return np.ones(WORDS.n_features, np.float32)
    train = load_samples(release, language, "train")
    texts = np.column_stack([train.inputs.context, train.true_responses])
    frequency = np.zeros(WORDS.n_features)
    for bags in _bags(texts, WORDS.transform(train.inputs.texts)):
        frequency += np.bincount(bags.indices, minlength=WORDS.n_features)
    return np.where(frequency, np.log((1 + len(train)) / (1 + frequency)) + 1, 0).astype(np.float32)


def _similarities(inputs: Inputs, idf: np.ndarray) -> np.ndarray:
    weighted = WORDS.transform(inputs.texts)
    weighted.data *= idf[weighted.indices]
    weighted = weighted[:, np.unique(weighted.indices)] if weighted.nnz else weighted
    contexts, units = sparse.vstack(list(_bags(inputs.context, weighted))), normalize(weighted)
    contexts.sort_indices()
    return np.hstack([np.asarray(contexts.multiply(units[column]).sum(1)) for column in inputs.responses.T])


def _bags(texts: np.ndarray, vectors: sparse.csr_matrix) -> Iterator[sparse.csr_matrix]:
    """The sum of each row's texts' vectors, some rows at a time."""
    for start in range(0, len(texts), CHUNK):
        rows = texts[start : start + CHUNK]
        bounds = np.arange(len(rows) + 1) * rows.shape[1]
        yield (
            sparse.csr_matrix((np.ones(rows.size, np.float32), rows.ravel(), bounds), (len(rows), vectors.shape[0]))
            @ vectors
        )
