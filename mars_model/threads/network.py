"""The threads model's network. It is written once, over a few operations that numpy and torch each supply.

It scores each new message's choices in rounds. From the second on, a choice also learns from the messages that the
round before has linked it to, so that "they were answering me" counts even where nobody typed a name.

Shapes: M messages, of which the last N are new; K choices, as in features.py.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mars_model.threads.features import BAG_SIZE, CHOICES, Seen, choices_of
from mars_model.threads.lexicon import TOPIC_WIDTH
from mars_model.threads.turns import WINDOW

Array = Any  # of numpy or of torch
IMPOSSIBLE = -1e4
RELATIONS = ("same speaker", "parent", "replies", "all")  # over which a choice gathers from the others
TOPIC_SCALE = 3


@dataclass(frozen=True)
class Config:
    width: int = 64
    hidden: int = 128
    gathered: int = 16  # the width of what is gathered over each relation
    bag: int = 32
    rounds: int = 3


class Operations:
    """In numpy. task.py has the same in torch."""

    def array(self, values: np.ndarray) -> Array:
        return values.astype(np.float32, copy=False)

    def to_numpy(self, values: Array) -> np.ndarray:
        return values

    def bag(self, bags: sparse.csr_matrix, table: Array) -> Array:
        return bags @ table

    def rows(self, table: Array, places: np.ndarray) -> Array:
        return table[places]

    def linear(self, values: Array, weight: Array, bias: Array) -> Array:
        products = (values.reshape(-1, values.shape[-1]) @ weight.T).reshape(*values.shape[:-1], -1)
        products += bias
        return products

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, -1)

    def relu(self, values: Array) -> Array:
        """It may overwrite `values`."""
        return np.maximum(values, 0, out=values)

    def softmax(self, values: Array) -> Array:
        powers = np.exp(values - values.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def normalised(self, values: Array) -> Array:
        centred = values - values.mean(-1, keepdims=True)
        variance = np.einsum("...i,...i->...", centred, centred)[..., None] / values.shape[-1]
        centred *= (variance + 1e-5) ** -0.5
        return centred

    def dropout(self, values: Array) -> Array:
        return values


def weight_shapes(config: Config, seen: Seen) -> dict[str, tuple[int, ...]]:
    width, gathered = config.width, config.gathered
    layers = {
        "text": (config.bag + TOPIC_WIDTH, width),
        "message": (width + seen.messages.shape[1], width),
        "as_new": (width, width + gathered),
        "as_choice": (width, width + gathered),
        "pair": (seen.pairs.shape[2] + gathered, width),
    }
    for number in range(config.rounds):
        relations = len(RELATIONS) if number else len(RELATIONS) - 2
        layers[f"round{number}_offer"] = width, relations * gathered + 1
        layers[f"round{number}_hidden"] = width + (relations - 1) * gathered, config.hidden
        layers[f"round{number}_overview"] = gathered + width, config.hidden
        layers[f"round{number}_update"] = config.hidden, width
        layers[f"round{number}_score"] = width, 1
    shapes: dict[str, tuple[int, ...]] = {"bags": (BAG_SIZE, config.bag)}
    for name, (inputs, outputs) in layers.items():
        shapes |= {f"{name}_weight": (outputs, inputs), f"{name}_bias": (outputs,)}
    return shapes


def no_links(config: Config) -> np.ndarray:
    """What `Network` takes as `earlier` at a chat's start."""
    return np.zeros((config.rounds - 1, WINDOW, CHOICES), np.float32)


class Network:
    def __init__(self, config: Config, weights: Mapping[str, Array], operations: Operations) -> None:
        self.config, self.weights, self.do = config, weights, operations

    def __call__(self, seen: Seen, earlier: np.ndarray) -> tuple[list[Array], np.ndarray]:
        """Each round's logits [N, K], and `earlier` for the next call.

        `earlier` [rounds - 1, WINDOW, K] holds the probabilities that each round gave the messages that are not new.
        """
        do = self.do
        barred = do.array(np.where(seen.possible, 0, IMPOSSIBLE))
        same_speaker = do.array(seen.same_speaker / seen.same_speaker.sum(2, keepdims=True, dtype=np.float32))
        choices = self._choices(seen)
        logits: list[Array] = []
        later = earlier.copy()
        for number in range(self.config.rounds):
            relations = [same_speaker]
            if number:
                links = np.concatenate([earlier[number - 1], do.to_numpy(do.softmax(logits[-1]))])
                later[number - 1] = links[-WINDOW:]
                parents = do.array(links_among_choices(links))
                relations += [parents, parents.swapaxes(1, 2)]
            choices = self._round(f"round{number}", choices, relations, barred)
            logits.append(self._layer(f"round{number}_score", choices)[..., 0] + barred)
        return logits, later

    def _choices(self, seen: Seen) -> Array:
        """[N, K, width] Each choice, from the two messages alone."""
        do, width = self.do, self.config.width
        text = do.join([do.bag(seen.bags, self.weights["bags"]), do.array(TOPIC_SCALE * seen.topics)])
        text = do.dropout(do.relu(self._layer("text", do.dropout(text))))
        messages = do.relu(self._layer("message", do.join([text, do.array(seen.messages)])))
        new = self._layer("as_new", messages[WINDOW:])[:, None]
        chosen = do.rows(self._layer("as_choice", messages), choices_of(len(seen.pairs)))
        pairs = do.join([do.array(seen.pairs), new[..., width:] * chosen[..., width:]])
        return self._layer("pair", pairs) + new[..., :width] + chosen[..., :width]

    def _round(self, name: str, choices: Array, relations: Sequence[Array], barred: Array) -> Array:
        """Each choice gathers from those that it is related to [N, K, K], and from an overview of all."""
        do, size = self.do, self.config.gathered
        normal = do.normalised(choices)
        offers = self._layer(f"{name}_offer", normal)
        gathered = [relation @ offers[..., at * size : (at + 1) * size] for at, relation in enumerate(relations)]
        attention = do.softmax(offers[..., -1] + barred)[:, None]
        overview = do.join([attention @ offers[..., -size - 1 : -1], normal[:, :1]])
        hidden = self._layer(f"{name}_hidden", do.join([normal, *gathered]), self._layer(f"{name}_overview", overview))
        return choices + self._layer(f"{name}_update", do.relu(hidden))

    def _layer(self, name: str, values: Array, added: Array = 0) -> Array:
        return self.do.linear(values, self.weights[f"{name}_weight"], self.weights[f"{name}_bias"] + added)


def links_among_choices(links: np.ndarray) -> np.ndarray:
    """[N, K, K] The probability that a row's message replies to a column's, from each message's own [M, K]."""
    count = len(links)
    dense = np.zeros((count, WINDOW + count), np.float32)  # with columns for the messages before the first
    np.put_along_axis(dense, choices_of(count), links, 1)
    windows = np.lib.stride_tricks.sliding_window_view(dense[:, WINDOW:], (CHOICES, CHOICES))
    new = np.arange(count - WINDOW)
    return np.ascontiguousarray(windows[new, new, ::-1, ::-1])
