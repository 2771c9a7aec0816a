"""Fitting the last layer of `for_bot`, once the network is trained. See networks/links/wording.py."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from mars_model.networks.links.model import ThreadsModel
from mars_model.networks.links.wording import WEIGHTS
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import read_chats

SUREST = 0.999


def fitted_wording(model: ThreadsModel, chats: Sequence[LabelledChat]) -> dict[str, np.ndarray]:
    """A logistic regression on what `model` gets wrong. Its weights are the prior, so a few chats undo little."""
    rows, probabilities, truths = [], [], []
    for chat, _, answers in read_chats(model, [chat for chat in chats if chat.stated and chat.turns[0].bot]):
        for at, turn in enumerate(chat.turns):
            if turn.speaker != turn.bot and not turn.addressee:
                rows.append(model.wording.features(turn, at > 0 and chat.turns[at - 1].speaker == turn.bot))
                probabilities.append(answers[at].addressees.get(turn.bot, 0))
                truths.append(turn.bot in chat.addressees[at])
    if not rows or not model.config.meaning:
        return {}
    places, values = zip(*rows, strict=True)
    features = sparse.csr_matrix((np.concatenate(values), np.concatenate(places), np.cumsum([0, *map(len, places)])))
    change = _regression(features, logit(np.clip(probabilities, 1 - SUREST, SUREST)), np.array(truths))
    return {WEIGHTS: (change if model.wording.weights is None else model.wording.weights + change).astype(np.float32)}


def _regression(features: sparse.csr_matrix, offsets: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """scikit-learn's takes no offsets."""

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + features @ weights
        loss = np.logaddexp(0, logits).sum() - logits @ truths + weights @ weights / 2
        return loss, (expit(logits) - truths) @ features + weights

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
