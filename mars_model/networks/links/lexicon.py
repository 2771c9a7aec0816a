"""What the threads model knows of words before it trains: their rarity and topics, by hash, and their pieces."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mars_model.chat.ngrams import BITS, ngrams_of
from mars_model.chat.overlap import Bag, Ngrams
from mars_model.chat.pieces import Pieces, unit
from mars_model.chat.texts import Rarity
from mars_model.chat.turns import Turn

TOPIC_WIDTH = 48
MOST_WORDS = 30_000
EXCHANGE = 60  # messages
LEAST_EXCHANGES = 5  # that a word must stand in
CONTEXT_SMOOTHING = 0.75


class Lexicon:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        """`lexicon.words` has the hashes, the commonest first, and `lexicon.topics` a row for each."""
        self.arrays = {name: values for name, values in arrays.items() if name.startswith("lexicon.")}
        self.rarity, self._topics = Rarity(arrays["lexicon.idf"]), arrays["lexicon.topics"]
        self.pieces = Pieces(*(arrays[f"lexicon.{name}"] for name in ("spellings", "directions", "weights")))
        self._ranks = np.full(2**BITS + 1, MOST_WORDS, np.int16)
        self._ranks[arrays["lexicon.words"]] = np.arange(len(self._topics))

    def ranks(self, texts: Ngrams) -> np.ndarray:
        """Each entry's place among the words. It is MOST_WORDS for any other n-gram."""
        return self._ranks.take(texts.ngrams, mode="clip")

    def topics_of(self, texts: Ngrams) -> np.ndarray:
        """[texts, TOPIC_WIDTH] Of length 1, or 0 for a text without a known word."""
        ranks = self.ranks(texts)
        known = (ranks < MOST_WORDS).nonzero()[0]
        bounds = texts.owners[known].searchsorted(np.arange(texts.texts + 1))
        return unit(Bag(ranks[known], texts.idfs[known], bounds).sums(self._topics))

    @classmethod
    def fit(cls, languages: Sequence[Sequence[Sequence[Turn]]], pieces: Pieces) -> "Lexicon":
        """From each language's chats. Words get like topics if they stand in the same exchanges."""
        from scipy import sparse
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        rarity = Rarity.count([[turn.ends for chat in chats for turn in chat] for chats in languages])
        by_language = [_exchanges(chats) for chats in languages]
        counts = [np.bincount(matrix.indices, minlength=2**BITS) for matrix in by_language]
        commonness = sum(count / matrix.shape[0] ** 0.5 for count, matrix in zip(counts, by_language, strict=True))
        known = np.flatnonzero(np.sum(counts, 0) >= LEAST_EXCHANGES)
        words = known[np.argsort(-np.take(commonness, known), kind="stable")[:MOST_WORDS]]

        topics = np.zeros((len(words), TOPIC_WIDTH), np.float16)
        if len(words):
            exchanges = sparse.vstack(by_language, "csr")[:, words]
            information = _mutual_information((exchanges.T @ exchanges).tocsr())
            vectors, _, _ = randomized_svd(information, TOPIC_WIDTH, random_state=0)
            topics[:, : vectors.shape[1]] = normalize(vectors)
        arrays = {"idf": rarity.table, "words": words.astype(np.int32), "topics": topics, **pieces.arrays}
        return cls({f"lexicon.{name}": array for name, array in arrays.items()})


def _exchanges(chats: Sequence[Sequence[Turn]]) -> Any:
    """A sparse [exchanges, hashes] of ones. An exchange is what one person says and is told in a stretch of a chat."""
    from scipy import sparse

    rows = []
    for turns in (chat[start : start + EXCHANGE] for chat in chats for start in range(0, len(chat), EXCHANGE)):
        heard = defaultdict(list)
        for turn, ngrams in zip(turns, ngrams_of([turn.ends for turn in turns]), strict=True):
            for person in filter(None, (turn.speaker, turn.addressee)):
                heard[person].append(ngrams[ngrams < 2**BITS])
        rows += [np.unique(np.concatenate(words)) for words in heard.values()]
    words, bounds = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((np.ones(len(words), np.float32), words, bounds), (len(rows), 2**BITS))


def _mutual_information(together: Any) -> Any:
    """Pointwise and positive, of sparse counts [words, words]."""
    totals = np.asarray(together.sum(1), np.float32).ravel()
    smoothed = totals**CONTEXT_SMOOTHING / np.sum(totals**CONTEXT_SMOOTHING)
    expected = np.repeat(totals, np.diff(together.indptr)) * smoothed[together.indices]
    together.data = np.maximum(np.log(together.data / expected), 0)
    together.eliminate_zeros()
    return together
