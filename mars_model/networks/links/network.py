"""The threads model's network.

A quick screen scores each new message's choices, and the likeliest are scored again in rounds. There a choice also
learns from the messages that the scoring before has linked it to, so that "they were answering me" counts even where
nobody typed a name.

Shapes: M messages, of which the last N are new; K choices, as in choices.py, of which S are on the shortlist.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mars_model.chat.features import stack
from mars_model.chat.names import INSIDE
from mars_model.networks.layers import IMPOSSIBLE, Array, Layers
from mars_model.networks.links.calls import call_logits
from mars_model.networks.links.choices import CHOICES, WINDOW, choices_of
from mars_model.networks.links.features import Pairs, compare
from mars_model.networks.links.messages import BAG_SIZE, Described, Messages, WordPieces
from mars_model.networks.links.shortlist import Shortlist
from mars_model.networks.links.window import Window

TOPIC_SCALE, MEANING_SCALE = 3, 4
LEARNT_PIECES = 12_007  # vectors, which the pieces share
DROPOUT = 0.2


@dataclass(frozen=True)
class Config:
    width: int = 64
    hidden: int = 128
    gathered: int = 16  # the width of what a choice gathers over each relation
    bag: int = 32
    shortlist: int = 16  # choices that pass the screen; with 0 there is no screen
    rounds: int = 2
    meaning: int = 48  # the width of what it makes of a word piece; with 0 it reads neither pieces nor names
    hindsight: bool = True  # whether it can use later messages; see hindsight.py

    @property
    def scorings(self) -> int:
        """Each looks one window further back."""
        return bool(self.shortlist) + self.rounds


class Embedded(NamedTuple):
    """Messages that the network has read, each by itself."""

    messages: list[Described]
    vectors: Array  # [messages, width]
    calls: Array | None = None  # for training, a logit for each name in the texts; see calls.py

    def between(self, start: int, stop: int) -> "Embedded":
        return Embedded(self.messages[start:stop], self.vectors[start:stop])


class Memory(NamedTuple):
    """All that is kept of the WINDOW messages before the new ones."""

    window: Window
    vectors: Array  # [WINDOW, width]
    links: np.ndarray  # [scorings - 1, WINDOW, K] the probabilities that each gave

    @classmethod
    def without_links(cls, config: Config, earlier: Embedded) -> "Memory":
        links = np.zeros((config.scorings - 1, WINDOW, CHOICES), np.float32)
        return cls(Window(earlier.messages[-WINDOW:]), earlier.vectors[-WINDOW:], links)


class Scored(NamedTuple):
    """The choices after the screen and the rounds."""

    shortlist: Shortlist
    listed: Array  # [N, S, width]
    barred: Array  # [N, S] what is added to the logits of those that are not possible
    relations: list[Array]  # [N, S, S] in the last round
    scorings: list[Array]  # [N, K] each one's logits
    kept_links: np.ndarray  # for the next Memory


class Reading(NamedTuple):
    messages: list[Described]  # the new ones
    pairs: Pairs
    choices: Array  # [N, K, width]
    scored: Scored
    links: np.ndarray  # [N, K] the last round's probabilities
    calls: Array | None  # as in Embedded
    turning: Array | None  # [N, 3] logits, in a room with a bot: it is for whom its link says, the room or the bot
    redirections: list[dict[str | None, float]]  # the probability of being for someone whom no link leads to

    @property
    def logits(self) -> Array:
        return self.scored.scorings[-1]


def embed(layers: Layers, config: Config, described: list[Described], messages: Messages) -> Embedded:
    vectors = _message_vectors(layers, config, messages)
    return Embedded(described, vectors, _fill_calls(layers, config, described, messages, vectors))


def _message_vectors(layers: Layers, config: Config, messages: Messages) -> Array:
    """[messages, width] Each from that message alone."""
    table = layers.table("bags", BAG_SIZE, config.bag)
    ngrams = sum(layers.sums(table, bag, DROPOUT) for bag in messages.bags)
    text = layers.dropout(layers.join([ngrams, layers.array(TOPIC_SCALE * messages.topics)]), DROPOUT)
    text = layers.linear("text", text, config.width)
    if config.meaning:
        pieces = layers.dropout(_pieces(layers, config, messages.pieces), DROPOUT)
        text = text + layers.linear("pieces", pieces, config.width)
    text = layers.dropout(layers.relu(text), DROPOUT)
    return layers.relu(layers.linear("message", layers.join([text, layers.array(messages.features)]), config.width))


def _pieces(layers: Layers, config: Config, pieces: WordPieces) -> Array:
    """[messages, any] Each piece is read with the one before it. A message has their sum, maximum and two ends."""
    learnt = layers.rows(layers.table("piece_bags", LEARNT_PIECES, config.meaning), pieces.numbers % LEARNT_PIECES)
    meanings = layers.dropout(layers.array(MEANING_SCALE * pieces.in_pairs), DROPOUT / 2)
    read = layers.relu(layers.linear("piece", meanings, config.meaning) + layers.dropout(learnt, DROPOUT))
    ends = layers.rows(read, pieces.edges).reshape(len(pieces.edges), -1)
    return layers.join([layers.sums(read, pieces.bag, 0), layers.maxima(read, pieces.bag.bounds), ends])


def read_turns(layers: Layers, config: Config, memory: Memory, new: Embedded) -> tuple[Reading, Memory]:
    """The new messages, and the memory for those that follow."""
    described, vectors = new.messages, layers.xp.concatenate([memory.vectors, new.vectors])
    window = memory.window.adding(described)
    pairs = compare(window)
    choices = _first_choices(layers, config, vectors, pairs)
    scored = _screen_and_rounds(layers, config, choices, pairs, memory.links)
    choices = scored.shortlist.put(layers, choices, scored.listed)
    links = layers.to_numpy(layers.softmax(scored.scorings[-1]))

    turning, bot = None, described[0].turn.bot
    redirections = _calls_to_the_silent(window.messages)
    if bot and config.meaning:
        turning = _turning(layers["turning"], config, vectors[WINDOW:], choices, links, pairs)
        shares = layers.to_numpy(layers.softmax(turning)).tolist()
        for redirected, (_, to_room, to_bot) in zip(redirections, shares, strict=True):
            redirected |= {None: to_room, bot: to_bot}
    reading = Reading(described, pairs, choices, scored, links, new.calls, turning, redirections)
    return reading, Memory(window.latest(), vectors[-WINDOW:], scored.kept_links)


def _screen_and_rounds(layers: Layers, config: Config, choices: Array, pairs: Pairs, earlier: np.ndarray) -> Scored:
    """`earlier` has the links of the Memory."""
    logits = barred = layers.array(np.where(pairs.is_possible, 0, IMPOSSIBLE))
    scorings = []
    if config.shortlist:
        scorings.append(logits := layers.mlp("screen", choices, config.width // 2, 1)[..., 0] + barred)
    shortlist = Shortlist.of(layers.to_numpy(logits), config.shortlist or CHOICES)
    listed, barred = shortlist.take(layers, choices), shortlist.take(layers, barred)
    speakers = pairs.speakers.take(shortlist.places)
    same_speaker = speakers[..., None] == speakers[:, None]
    relations = [layers.array(same_speaker / same_speaker.sum(2, keepdims=True, dtype=np.float32))]
    kept_links: list[np.ndarray] = []
    for number in range(config.rounds):
        if scorings:
            links = np.concatenate([earlier[len(kept_links)], layers.to_numpy(layers.softmax(scorings[-1]))])
            kept_links.append(links[-WINDOW:])
            parents = layers.array(shortlist.links_among(links))
            relations = [relations[0], parents, parents.mT]
        listed = one_round(layers[f"round{number}"], config, listed, relations, barred)
        scores = layers.linear(f"round{number}.score", listed, 1)[..., 0] + barred
        scorings.append(shortlist.put(layers, logits, scores))
    return Scored(shortlist, listed, barred, relations, scorings, np.array(kept_links))


def _fill_calls(
    layers: Layers, config: Config, described: Sequence[Described], messages: Messages, vectors: Array
) -> Array | None:
    """Gives each message its `calls`, and returns their logits. A model that reads no names goes by their places."""
    if not messages.names:
        return None
    found = [(message, name) for message in described for name in message.turn.names]
    logits, shares = None, [float(name.form.is_whole and name.place != INSIDE) for _, name in found]
    if config.meaning:
        logits = call_logits(layers["calls"], messages.names, vectors)
        shares = ((1 + np.tanh(layers.to_numpy(logits) / 2)) / 2).tolist()
    for (message, name), share in zip(found, shares, strict=True):
        message.calls[name.form.person] = share
    return logits


def _calls_to_the_silent(messages: Sequence[Described]) -> list[dict[str | None, float]]:
    """For each new message, its calls to those who have no message in its window, so that no link leads to them."""
    speakers = [message.turn.speaker for message in messages]
    return [
        {name: share for name, share in message.calls.items() if name not in speakers[start : start + WINDOW]}
        for start, message in enumerate(messages[WINDOW:])
    ]


def _turning(layers: Layers, config: Config, new: Array, choices: Array, links: np.ndarray, pairs: Pairs) -> Array:
    """[N, 3] From the new messages' vectors, their links, and how they stand to the bot's last message."""
    is_bots_last = pairs.features["they_are_the_bot"] & pairs.features["their_last"]
    weights = np.stack(np.broadcast_arrays(pairs.features["is_itself"], is_bots_last, links), 1)
    views = (layers.array(weights) @ layers.normalised(choices)).reshape(len(links), -1)
    return layers.mlp("score", layers.dropout(layers.join([views, new]), DROPOUT / 2), config.width, 3)


def _first_choices(layers: Layers, config: Config, vectors: Array, pairs: Pairs) -> Array:
    """[N, K, width] From `vectors` [M, width]."""
    width = config.width
    new = layers.linear("as_new", vectors[WINDOW:], width + config.gathered)[:, None]
    chosen, places = layers.linear("as_choice", vectors, width + config.gathered), choices_of(len(new))
    alike = new[..., width:] * layers.rows(chosen[:, width:], places)
    choices = layers.linear("pair", layers.join([alike, layers.array(stack(pairs.features))]), width)
    choices += new[..., :width]
    choices += layers.rows(chosen[:, :width], places)
    return choices


def one_round(
    layers: Layers,
    config: Config,
    choices: Array,
    relations: Sequence[Array],
    barred: Array,
    more: Sequence[Array] = (),
    more_for_all: Sequence[Array] = (),
) -> Array:
    """Each of the `choices` [N, S, width] gathers from those that it is related to [N, S, S], and from all."""
    size, normal = config.gathered, layers.normalised(choices)
    offers = layers.linear("offer", normal, (len(relations) + 1) * size + 1)
    *offered, to_all, attention = layers.split(offers, size)
    gathered = [relation @ offer for relation, offer in zip(relations, offered, strict=True)]
    overview = layers.join([layers.softmax(attention[..., 0] + barred)[:, None] @ to_all, normal[:, :1], *more_for_all])
    hidden = layers.linear("hidden", layers.join([normal, *gathered, *more]), config.hidden)
    hidden += layers.linear("overview", overview, config.hidden)
    return choices + layers.linear("update", layers.relu(hidden), config.width)
