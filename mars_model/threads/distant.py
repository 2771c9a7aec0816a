"""Fitting the layer of the links beyond the window, once the network is trained. See networks/links/distant.py."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mars_model.networks.layers import IMPOSSIBLE
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.distant import MOST_CHOICES
from mars_model.networks.links.model import ThreadsModel
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import without_records

FEWEST_DISTANT = 20  # examples whose right choice is a distant one


class Example(NamedTuple):
    """Its first choice is to start a thread."""

    features: list[dict[str, float]]  # of the others
    is_right: list[bool]
    importance: float


def fitted_distant(
    model: ThreadsModel, weights: dict[str, float], train: Sequence[LabelledChat], held_out: Sequence[LabelledChat]
) -> dict[str, float]:
    """From the earlier `weights`, if there are any. The held-out chats then calibrate how often such links occur."""
    if examples := _examples(model, train):
        names = list(examples[0].features[0])
        weights = _regression(examples, {name: weights.get(name, 0) for name in names}, names)
    if weights and (examples := _examples(model, held_out)):
        weights = _regression(examples, weights, ["bias"])
    return weights


def _regression(examples: Sequence[Example], prior: dict[str, float], fitted: Sequence[str]) -> dict[str, float]:
    """A softmax regression, in which only the `fitted` weights move."""
    features = np.zeros((len(examples), 1 + MOST_CHOICES, len(prior)))
    unused, wrong = np.full((2, *features.shape[:2]), IMPOSSIBLE)
    for at, (choices, is_right, _) in enumerate(examples):
        features[at, 1 : len(is_right)] = [[choice[name] for name in prior] for choice in choices]
        unused[at, : len(is_right)], wrong[at, np.flatnonzero(is_right)] = 0, 0
    start, importance = np.array(list(prior.values())), np.array([example.importance for example in examples])

    def loss(change: np.ndarray) -> float:
        logits = features @ (start + change)
        return change @ change / 2 + importance @ (logsumexp(logits + unused, 1) - logsumexp(logits + wrong, 1))

    bounds = [(None, None) if name in fitted else (0, 0) for name in prior]
    change = minimize(loss, np.zeros(len(prior)), bounds=bounds).x
    return dict(zip(prior, (start + change).round(3).tolist(), strict=True))


def _examples(model: ThreadsModel, chats: Sequence[LabelledChat]) -> list[Example]:
    """There are none if the chats have too few distant links to learn from."""
    parts = (without_records(part) for chat in chats for part in chat.annotated_parts() if len(part.parents) > WINDOW)
    examples = [example for part in parts for example in _examples_in(model, part) if any(example.is_right)]
    return examples if sum(not example.is_right[0] for example in examples) >= FEWEST_DISTANT else []


def _examples_in(model: ThreadsModel, chat: LabelledChat) -> Iterator[Example]:
    """One for the right link and one for the right thread. Annotators seldom read what comes before their part."""
    for at, (odds, choices) in enumerate(model.in_hindsight(chat.turns)):
        annotated = {at - back: features for back, features in choices.items() if at - back in chat.parents}
        if annotated and at in chat.parents:
            is_parent = [one in chat.parents[at] for one in annotated]
            in_its_thread = [chat.threads[one] == chat.threads[at] for one in annotated]
            for is_right in (is_parent, in_its_thread):
                yield Example(list(annotated.values()), [at in chat.parents[at], *is_right], odds.links[0])
