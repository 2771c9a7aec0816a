"""TF-IDF cosines between a sample's candidates and its context."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from mars_corpus.release import Release
from mars_model.data.samples import Inputs, load_samples


class Cosines:
    """The IDF is fitted on train, where a sample's context and true response are one text."""

    def __init__(self, release: Release, inputs: Inputs) -> None:
        train = load_samples(release, inputs.language, "train") if release.rows(inputs.language, "train") else None
        words = CountVectorizer(dtype=np.float32)
        counts = words.fit_transform([*(train.inputs if train else inputs).texts, "scikit-learn needs some word"])
        self.inputs, self.vectors = inputs, words.transform(inputs.texts)
        if train:  # without it, all words weigh the same
            samples = sums_of(np.column_stack([train.inputs.context, train.true_responses]), counts)
            idf = TfidfTransformer().fit(samples).idf_
            self.vectors = self.vectors.multiply(idf * (samples.getnnz(axis=0) > 0)).tocsr()

    def with_context(self, counted: np.ndarray | bool = True) -> np.ndarray:
        """[N, R] Up to a factor for each row. Only the messages that are `counted` [N, C] make up the context."""
        contexts, units = sums_of(self.inputs.context * counted, self.vectors), normalize(self.vectors)
        return np.asarray(np.hstack([contexts.multiply(units[one]).sum(1) for one in self.inputs.responses.T]))


def sums_of(texts: np.ndarray, vectors: sparse.csr_matrix) -> sparse.csr_matrix:
    """For each row of `texts`, the sum of its texts' vectors. So a text is counted once, however many rows hold it."""
    starts = np.arange(len(texts) + 1) * texts.shape[1]
    ones = np.ones(texts.size, np.float32)
    return (sparse.csr_matrix((ones, texts.ravel(), starts), (len(texts), vectors.shape[0])) @ vectors).sorted_indices()
