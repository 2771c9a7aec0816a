"""Two ways to give a reply without writing one. They show what the measures of generation are worth."""

from typing import Any

import numpy as np
from scipy import sparse

from mars_corpus.errors import MarsError
from mars_model.baselines.cosines import sums_of
from mars_model.data.samples import Samples, load_samples
from mars_model.evaluation.generation import OTHER_TOKENIZER, tokenizer_for
from mars_model.evaluation.splits import ScoredSplit

COSINES_AT_ONCE = 20_000_000


def repeat(split: ScoredSplit, language: str) -> list[str]:
    """The addressee's last message, or the context's last if they do not speak in it."""
    samples = split.samples[language]
    return [samples.inputs.texts[number] for number in _last_of_addressee(samples).tolist()]


def nearest(split: ScoredSplit, language: str) -> list[str]:
    """The true reply of the training sample whose context is nearest, by the cosine of their TF-IDF vectors.

    The addressee's last message counts as much as the whole context. A language without training samples takes those of
    all the others.
    """
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer  # it takes a second

    release, samples = split.release, split.samples[language]
    if split.name == "train":
        raise MarsError("`nearest` takes its replies from train. Score validation or test.")
    sources = [language] if release.rows(language, "train") else release.require((), "train")
    train = [load_samples(release, one, "train").latest(split.context_length) for one in sources]
    replies = [one.inputs.texts[number] for one in train for number in one.true_responses.tolist()]

    has_spaces = tokenizer_for(language) == OTHER_TOKENIZER
    words = CountVectorizer(dtype=np.float32, **{} if has_spaces else {"analyzer": "char", "ngram_range": (2, 2)})
    words.fit([*(text for one in train for text in one.inputs.texts), "scikit-learn needs some word"])
    known = [sparse.vstack(parts) for parts in zip(*(_word_counts(one, words) for one in train), strict=True)]
    weights = TfidfTransformer(sublinear_tf=True).fit(known[0])
    theirs = sparse.hstack(list(map(weights.transform, known))).T.tocsr()
    ours = sparse.hstack(list(map(weights.transform, _word_counts(samples, words)))).tocsr()

    step = max(COSINES_AT_ONCE // len(replies), 1)
    best = [(ours[start : start + step] @ theirs).toarray().argmax(1) for start in range(0, len(samples), step)]
    return [replies[row] for row in np.concatenate(best).tolist()]


def _word_counts(samples: Samples, words: Any) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Of each sample's context, and of its addressee's last message."""
    counts = words.transform(samples.inputs.texts)
    return sums_of(samples.inputs.context, counts), counts[_last_of_addressee(samples)]


def _last_of_addressee(samples: Samples) -> np.ndarray:
    """[N] Texts."""
    is_theirs = samples.inputs.speakers[:, ::-1] == samples.addressee[:, None]
    return samples.inputs.context[np.arange(len(samples)), -1 - is_theirs.argmax(1)]
