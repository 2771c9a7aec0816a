"""Classifiers that choose between two responses without reading the context. Chance is 50."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

Pairs = list[tuple[str, str]]  # (true, false)
CHARACTERS = 400


def length_probe(train: Pairs, test: Pairs) -> float | None:
    """Chooses the longer text, or the shorter if that does better on train."""
    if not test:
        return None
    direction = -1 if sum(np.sign(len(true) - len(false)) for true, false in train) < 0 else 1
    return _accuracy(direction * np.array([len(true) - len(false) for true, false in test]))


def ngram_probe(train: Pairs, test: Pairs) -> float | None:
    """Logistic regression on the character 1- to 3-grams of one response, trained on train."""
    if not train or not test:
        return None
    vectorizer = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), lowercase=False, sublinear_tf=True, dtype=np.float32
    )
    features = vectorizer.fit_transform(_texts(train))
    classifier = LogisticRegression(solver="liblinear", random_state=0).fit(features, [1, 0] * len(train))
    scores = classifier.decision_function(vectorizer.transform(_texts(test)))
    return _accuracy(scores[::2] - scores[1::2])


def _texts(pairs: Pairs) -> list[str]:
    return [f"\n{text[:CHARACTERS]}\n" for pair in pairs for text in pair]


def _accuracy(margins: np.ndarray) -> float:
    """A tie counts half."""
    return 50 * float(np.mean(np.sign(margins) + 1))
