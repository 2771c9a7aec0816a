"""Whether a message asks something. A question mark settles it, and otherwise a small network judges its words.

The network reads the package's vectors, which many languages share. builder_scripts/train_questions.py trains it.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mars_model.chat.ngrams import MAX_CHARACTERS, ngrams_of
from mars_model.chat.pieces import unit
from mars_model.chat.texts import once_each

if TYPE_CHECKING:
    from mars_model.embeddings.static import StaticVectors

NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|(?:https?://|www\.)[!-~]*[\w/=]|[$<]\?|\?\w+=", re.DOTALL | re.ASCII)
QUESTION_MARK = re.compile(r"[?？﹖¿؟՞፧‽⁇⁈⁉❓❔\u037e]|[ά-ώ];")  # Greek asks with a semicolon
FIRST_PIECES, LAST_PIECES = 36, 12  # of a long text
PADDING, EDGE, UNKNOWN, FIRST_KNOWN = range(4)  # rows of the table `pieces`
NGRAM_ROWS = 2**17  # row 0 pads
AT_ONCE = 64  # texts


class Batch(NamedTuple):
    vectors: Any  # [texts, pieces, width]
    pieces: Any  # [texts, pieces] rows of the table `pieces`
    ngrams: Any  # [texts, n-grams] rows of the table `ngrams`


def has_question_mark(text: str) -> bool:
    """Outside links and code."""
    return bool(QUESTION_MARK.search(NOT_PROSE.sub(" ", text)))


def words_of(text: str) -> str:
    """In lower case, without links, code and punctuation. It is all that the network reads."""
    prose = unicodedata.normalize("NFKC", NOT_PROSE.sub(" ", text)[:MAX_CHARACTERS]).lower().replace("’", "'")
    return " ".join("".join(c if c == "'" or unicodedata.category(c)[0] in "LMN" else " " for c in prose).split())


def logits(weights: Mapping[str, Any], batch: Batch, library: Any = np) -> Any:
    """[texts] The strongest match of each pattern of three pieces, and a weight for each n-gram. Also runs in torch."""
    pieces = batch.vectors @ weights["from_vectors"] + weights["pieces"][batch.pieces] @ weights["from_pieces"]
    triples = library.concatenate([pieces[:, :-2], pieces[:, 1:-1], pieces[:, 2:]], axis=2)
    matches = (triples @ weights["patterns"] + weights["patterns_bias"]).clip(min=0)
    strongest = library.amax(matches * (batch.pieces[:, 2:, None] != PADDING), 1)
    hidden = (strongest @ weights["hidden"] + weights["hidden_bias"]).clip(min=0)
    is_ngram = batch.ngrams != 0
    by_ngrams = (weights["ngrams"][batch.ngrams] * is_ngram).sum(1) / (is_ngram.sum(1) + 1) ** 0.5
    return hidden @ weights["output"] + weights["output_bias"] + by_ngrams


class QuestionModel:
    def __init__(self, weights: Mapping[str, np.ndarray], vectors: "StaticVectors") -> None:
        """`known` lists the pieces that have rows of their own in the table `pieces`."""
        self.weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._vectors, self._rows = vectors, np.full(len(vectors.rows), UNKNOWN)
        self._rows[weights["known"]] = FIRST_KNOWN + np.arange(len(weights["known"]))

    def asks(self, texts: Sequence[str]) -> list[bool]:
        answers = list(map(has_question_mark, texts))
        unmarked = {at: words for at, text in enumerate(texts) if not answers[at] and (words := words_of(text))}
        places = sorted(unmarked, key=lambda at: len(unmarked[at]))  # so that a batch needs little padding
        with threadpool_limits(1):  # the other cores are reading the log
            for start in range(0, len(places), AT_ONCE):
                some = places[start : start + AT_ONCE]
                batch = self.batch([unmarked[at] for at in some])
                for at, logit in zip(some, logits(self.weights, batch), strict=True):
                    answers[at] = bool(logit > 0)
        return answers

    def batch(self, texts: Sequence[str]) -> Batch:
        """Of what `words_of` gives."""
        split = [some[:FIRST_PIECES] + some[FIRST_PIECES:][-LAST_PIECES:] for some in self._vectors.units(texts, "")]
        ngrams = once_each(ngrams_of, texts)
        batch = Batch(
            np.zeros((len(texts), max(map(len, split)) + 2, self._vectors.width), np.float32),
            np.full((len(texts), max(map(len, split)) + 2), PADDING),
            np.zeros((len(texts), max(map(len, ngrams))), np.int64),
        )
        for at, (pieces, own_ngrams) in enumerate(zip(split, ngrams, strict=True)):
            batch.vectors[at, 1 : len(pieces) + 1] = self._vectors.rows[pieces]
            batch.pieces[at, : len(pieces) + 2] = EDGE, *self._rows[pieces], EDGE
            batch.ngrams[at, : len(own_ngrams)] = own_ngrams % (NGRAM_ROWS - 1) + 1
        return batch._replace(vectors=unit(batch.vectors))


@cache
def package_model() -> QuestionModel:
    from mars_model.embeddings.static import package_network  # slow to import, and `threads --out` needs none

    return QuestionModel(*package_network("questions"))
