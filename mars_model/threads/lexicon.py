"""What the threads model knows of words before it trains: how rare each is, and its topic. Words are hashes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mars_model.data.ngrams import BITS, ngram_sets
from mars_model.data.overlap import count_idf
from mars_model.threads.turns import WINDOW, Turn

TOPIC_WIDTH = 48
MOST_WORDS = 30_000
LEAST_EXCHANGES = 5  # that a word must stand in
TEXTS_AT_ONCE = 20_000
CONTEXT_SMOOTHING = 0.75


@dataclass(frozen=True)
class Lexicon:
    idf: np.ndarray  # [KINDS, n-grams]
    words: np.ndarray  # [V] hashes, the commonest first
    topics: np.ndarray  # [V, TOPIC_WIDTH]

    @classmethod
    def fit(cls, languages: Mapping[str, Sequence[Sequence[Turn]]]) -> "Lexicon":
        """From each language's chats. Words get like topics if they stand in the same exchanges."""
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        idf = count_idf([[turn.text for chat in chats for turn in chat] for chats in languages.values()])
        by_language = [sparse.vstack(list(map(_exchanges, chats)), "csr") for chats in languages.values()]
        counts = [np.bincount(matrix.indices, minlength=2**BITS) for matrix in by_language]
        commonness = sum(count / matrix.shape[0] ** 0.5 for count, matrix in zip(counts, by_language, strict=True))
        known = np.flatnonzero(np.sum(counts, 0) >= LEAST_EXCHANGES)
        words = known[np.argsort(-np.take(commonness, known), kind="stable")[:MOST_WORDS]]

        topics = np.zeros((len(words), TOPIC_WIDTH), np.float32)
        if len(words):
            exchanges = sparse.vstack(by_language, "csr")[:, words]
            vectors, _, _ = randomized_svd(_mutual_information(exchanges.T @ exchanges), TOPIC_WIDTH, random_state=0)
            topics[:, : vectors.shape[1]] = normalize(vectors)
        return cls(idf, words.astype(np.int32), topics.astype(np.float16))

    def known(self, words: sparse.csr_matrix, most: int = MOST_WORDS) -> sparse.csr_matrix:
        """[texts, most] From columns of hashes to those of the `most` commonest words."""
        ranks = self._ranks[words.indices]
        kept = ranks < most
        bounds = np.append(0, np.cumsum(kept))[words.indptr]
        return sparse.csr_matrix((words.data[kept], ranks[kept], bounds), (words.shape[0], most))

    def topics_of(self, words: sparse.csr_matrix) -> np.ndarray:
        """[texts, TOPIC_WIDTH] Of length 1, or 0 for a text without a known word."""
        sums = self.known(words, len(self.words)) @ self._topics
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)

    @cached_property
    def _ranks(self) -> np.ndarray:
        ranks = np.full(2**BITS, MOST_WORDS, np.int32)
        ranks[self.words] = np.arange(len(self.words))
        return ranks

    @cached_property
    def _topics(self) -> np.ndarray:
        return self.topics.astype(np.float32)


def _exchanges(chat: Sequence[Turn]) -> sparse.csr_matrix:
    """[exchanges, hashes] of ones. An exchange is what one person says and is told within a window."""
    numbers: dict[tuple[int, str], int] = defaultdict(lambda: len(numbers))
    cells = [
        (numbers[at // WINDOW, person], at)
        for at, turn in enumerate(chat)
        for person in (turn.speaker, turn.addressee)
        if person
    ]
    members = sparse.csr_matrix((np.ones(len(cells), np.float32), np.transpose(cells)))
    return (members @ sparse.vstack(list(_word_sets(chat)), "csr")).sign()


def _word_sets(chat: Sequence[Turn]) -> Iterator[sparse.csr_matrix]:
    for start in range(0, len(chat), TEXTS_AT_ONCE):
        yield ngram_sets([turn.text for turn in chat[start : start + TEXTS_AT_ONCE]])[0]


def _mutual_information(together: sparse.spmatrix) -> sparse.csr_matrix:
    """Pointwise and positive, of counts [words, words]."""
    together = sparse.csr_matrix(together)
    totals = np.asarray(together.sum(1), np.float32).ravel()
    smoothed = totals**CONTEXT_SMOOTHING / np.sum(totals**CONTEXT_SMOOTHING)
    expected = np.repeat(totals, np.diff(together.indptr)) * smoothed[together.indices]
    together.data = np.maximum(np.log(together.data / expected), 0)
    together.eliminate_zeros()
    return together
