"""The threads model's network.

It scores each new message's choices in rounds. From the second on, a choice also learns from the messages that the
round before has linked it to, so that "they were answering me" counts even where nobody typed a name.

Shapes: M messages, of which the last N are new; K choices, as in features.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mars_model.chat.features import stack
from mars_model.networks.layers import IMPOSSIBLE, Array, Layers
from mars_model.networks.links.features import CHOICES, DISTANCE, WINDOW, Pairs, choices_of
from mars_model.networks.links.messages import BAG_SIZE, Messages

TOPIC_SCALE = 3
DROPOUT = 0.2
# Among a message's choices, a row's parent is in a column that many further back. CHOICES stands for none.
STEPS_BACK = np.where(DISTANCE >= DISTANCE.T, DISTANCE - DISTANCE.T, CHOICES)


@dataclass(frozen=True)
class Config:
    width: int = 64
    hidden: int = 128
    gathered: int = 16  # the width of what a choice gathers over each relation
    bag: int = 32
    rounds: int = 3


def no_links(config: Config) -> np.ndarray:
    """What `score_links` takes as `earlier` at a chat's start."""
    return np.zeros((config.rounds - 1, WINDOW, CHOICES), np.float32)


def message_vectors(layers: Layers, config: Config, messages: Messages) -> Array:
    """[messages, width] Each from that message alone."""
    table = layers.table("bags", BAG_SIZE, config.bag)
    text = layers.join(
        [sum(layers.sums(table, bag, DROPOUT) for bag in messages.bags), layers.array(TOPIC_SCALE * messages.topics)]
    )
    text = layers.dropout(layers.relu(layers.linear("text", layers.dropout(text, DROPOUT), config.width)), DROPOUT)
    return layers.relu(layers.linear("message", layers.join([text, layers.array(messages.features)]), config.width))


def score_links(
    layers: Layers, config: Config, vectors: Array, pairs: Pairs, earlier: np.ndarray
) -> tuple[list[Array], np.ndarray]:
    """Each round's logits [N, K], and `earlier` for the next call, from `vectors` [M, width].

    `earlier` [rounds - 1, WINDOW, K] holds the probabilities that each round gave the messages that are not new.
    """
    width = config.width
    new = layers.linear("as_new", vectors[WINDOW:], width + config.gathered)[:, None]
    chosen = layers.rows(layers.linear("as_choice", vectors, width + config.gathered), choices_of(len(new)))
    evidence = layers.join([new[..., width:] * chosen[..., width:], layers.array(stack(pairs.features))])
    choices = layers.linear("pair", evidence, width) + new[..., :width] + chosen[..., :width]

    barred = layers.array(np.where(pairs.is_possible, 0, IMPOSSIBLE))
    same_speaker = layers.array(pairs.same_speaker / pairs.same_speaker.sum(2, keepdims=True, dtype=np.float32))
    logits: list[Array] = []
    later = earlier.copy()
    for number in range(config.rounds):
        relations = [same_speaker]
        if number:
            links = np.concatenate([earlier[number - 1], layers.to_numpy(layers.softmax(logits[-1]))])
            later[number - 1] = links[-WINDOW:]
            parents = layers.array(links_among_choices(links))
            relations += [parents, parents.mT]
        choices = _round(layers[f"round{number}"], config, choices, relations, barred)
        logits.append(layers.linear(f"round{number}.score", choices, 1)[..., 0] + barred)
    return logits, later


def _round(layers: Layers, config: Config, choices: Array, relations: Sequence[Array], barred: Array) -> Array:
    """Each of the `choices` [N, K, width] gathers from those that it is related to [N, K, K], and from all."""
    size, normal = config.gathered, layers.normalised(choices)
    offers = layers.linear("offer", normal, (len(relations) + 1) * size + 1)
    gathered = [relation @ offers[..., at * size : (at + 1) * size] for at, relation in enumerate(relations)]
    attention = layers.softmax(offers[..., -1] + barred)[:, None]
    overview = layers.join([attention @ offers[..., -size - 1 : -1], normal[:, :1]])
    hidden = layers.linear("hidden", layers.join([normal, *gathered]), config.hidden)
    hidden += layers.linear("overview", overview, config.hidden)
    return choices + layers.linear("update", layers.relu(hidden), config.width)


def links_among_choices(links: np.ndarray) -> np.ndarray:
    """[N, K, K] The probability that a row's message replies to a column's, from each message's own [M, K]."""
    padded = np.zeros((len(links), CHOICES + 1), np.float32)
    padded[:, :CHOICES] = links
    return padded.take(choices_of(len(links) - WINDOW)[..., None] * (CHOICES + 1) + STEPS_BACK)
