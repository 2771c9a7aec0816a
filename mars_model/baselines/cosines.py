"""TF-IDF cosines between candidates and a context, with words as scikit-learn's vectorizers take them."""

import re
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mars_corpus.release import Release
from mars_corpus.release.numbers import whole
from mars_model.data.samples import CANDIDATES, Inputs

WORD = re.compile(r"\w\w+")
ROWS_AT_ONCE = 5_000
COLUMNS = ["context.list.element.text", "responses_10", "label_10"]


class Vocabulary:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._words_of = lru_cache(maxsize=2**19)(self._find_words)

    def counts(self, texts: pa.Array) -> sparse.csr_matrix:
        """[texts, words so far] Arrow splits at spaces, so the pattern runs once for each distinct piece."""
        split = pc.utf8_split_whitespace(texts)
        pieces = split.flatten().dictionary_encode()
        words = list(map(self._words_of, pieces.dictionary.to_pylist()))
        columns = np.fromiter(chain.from_iterable(words), np.int32)
        of_pieces = _ones(columns, np.cumsum([0, *map(len, words)]), len(self.numbers))
        return _ones(pieces.indices.to_numpy(), split.offsets.to_numpy(), len(words)) @ of_pieces

    def _find_words(self, piece: str) -> list[int]:
        return [self.numbers.setdefault(word, len(self.numbers)) for word in WORD.findall(piece.lower())]


class Cosines:
    """The IDF is fitted on train, where a sample's context and true response are one text."""

    def __init__(self, release: Release, inputs: Inputs) -> None:
        vocabulary, self.inputs = Vocabulary(), inputs
        self.vectors = vocabulary.counts(pa.array(inputs.texts, pa.large_string()))
        if samples := release.rows(inputs.language, "train"):  # without any, all words weigh the same
            frequency = _frequencies(release, inputs.language, vocabulary)
            idf = np.where(frequency, np.log((1 + samples) / (1 + frequency)) + 1, 0)
            self.vectors.data *= idf[self.vectors.indices]
        self.vectors.sort_indices()
        self.lengths = np.sqrt(np.asarray(self.vectors.power(2).sum(1)).ravel())

    def with_context(self, counted: np.ndarray | bool = True) -> np.ndarray:
        """[N, R] Up to a factor for each row. Only the messages that are `counted` [N, C] make up the context."""
        context, products = self.inputs.context * counted, []
        for start in range(0, len(context), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            bags = sums_of(context[rows], self.vectors)
            bags.sort_indices()
            products.append(
                np.hstack([bags.multiply(self.vectors[one]).sum(1) for one in self.inputs.responses[rows].T])
            )
        return np.asarray(np.vstack(products)) / np.maximum(self.lengths[self.inputs.responses], 1e-9)


def _frequencies(release: Release, language: str, vocabulary: Vocabulary) -> np.ndarray:
    """In how many training samples each of the vocabulary's present words stands."""
    frequency = np.zeros(len(vocabulary.numbers))
    for table in release.tables(language, "train", COLUMNS, encoded=True):
        contexts = whole(table["context"])
        said = contexts.flatten().field("text").dictionary_encode()
        true = pc.list_flatten(table["responses_10"]).take(
            CANDIDATES * np.arange(len(table)) + table["label_10"].to_numpy()
        )
        words = vocabulary.counts(pa.concat_arrays([said.dictionary, whole(true).cast(pa.string())]))[
            :, : len(frequency)
        ]
        bags = _ones(said.indices.to_numpy(), contexts.offsets.to_numpy(), words.shape[0]) @ words
        frequency += np.bincount((bags + words[-len(table) :]).indices, minlength=len(frequency))
    return frequency


def sums_of(texts: np.ndarray, vectors: sparse.csr_matrix) -> sparse.csr_matrix:
    """The sum of each row's texts' vectors."""
    return _ones(texts.ravel(), np.arange(len(texts) + 1) * texts.shape[1], vectors.shape[0]) @ vectors


def _ones(columns: np.ndarray, bounds: np.ndarray, width: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, bounds), (len(bounds) - 1, width))
