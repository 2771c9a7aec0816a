"""The ranker's network: who said what to whom, each response against each message, and a score for each pair.

Shapes: B samples, C context messages, A slots, R responses. S counts the slots that the samples use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mars_model.chat.inputs import NOBODY, Inputs, Output
from mars_model.networks.layers import IMPOSSIBLE, Array, Layers
from mars_model.networks.ranker.config import BUCKETS, RankingConfig
from mars_model.networks.ranker.gathering import Gathered
from mars_model.networks.ranker.names import name_bonuses, with_names
from mars_model.networks.ranker.relations import relation_evidence
from mars_model.networks.ranker.topic import topic_scores

NGRAM_WIDTH, ROLE_WIDTH = 32, 32
HEADS = 4
POOLS = 8  # ways in which a slot weighs the messages
STRONGEST = 12  # logit of a match
# These bring the inputs to about the same range. Cosines are mostly small, so one copy saturates at the least overlap.
MEANING_SCALE, LINK_SCALE, PRODUCT_SCALE, COSINE_SCALE, ANY_OVERLAP_SCALE = 4, 4, 1 / 4, 3, 20

# From the messages [B, C, width], to what each response gains [B, R, width] and to evidence [B, C, R, any].
CrossAttention = Callable[[Array], tuple[Array, Array]]


@dataclass(kw_only=True)
class NetworkOutput(Output):
    unnamed_pairs: Array  # [B, A, R] as if no response named anyone
    bonuses: Array | None  # [B, A, PLACES] for being named
    texts: Array  # [texts, width]


@dataclass(kw_only=True)
class MeanOutput(Output):
    networks: list[NetworkOutput]  # each is trained apart from the other
    related: dict[str, np.ndarray]  # for the loss of the relations


class Slots(NamedTuple):
    """A batch pads its samples to the most slots of any, so the costly layers run on the used ones alone."""

    samples: np.ndarray  # [S] whose each is
    used: np.ndarray  # [S] their places among the B * A
    places: np.ndarray  # [B, A] each one's place among the S. An unused one has that of the last used one.

    @classmethod
    def of(cls, inputs: Inputs) -> "Slots":
        is_used = ~inputs.unused_slots
        return cls(is_used.nonzero()[0], np.flatnonzero(is_used), is_used.cumsum().reshape(is_used.shape) - 1)

    def take(self, padded: np.ndarray) -> np.ndarray:
        return padded[np.divmod(self.used, self.places.shape[1])]


class Agents(NamedTuple):
    slots: Slots
    weights: Array  # [B, A * POOLS, C] of the messages, padded again, so that a sample takes one product
    vectors: Array  # [S, width]


def rank(
    layers: Layers,
    config: RankingConfig,
    inputs: Inputs,
    gathered: Gathered,
    meaning: Array,
    attend: CrossAttention | None = None,
) -> MeanOutput:
    """`meaning` [texts, any] has a vector of length 1 or 0 for each of `inputs.texts`."""
    meaning = meaning * config.encoder
    in_rows = layers.rows(meaning, np.hstack([inputs.context, inputs.responses]))
    closeness = in_rows @ in_rows[:, : inputs.context.shape[1]].mT
    cosines = layers.join([layers.array(gathered.overlaps), closeness[..., None]])
    # The relations teach much, but soon learn a small language by heart. A network without them errs elsewhere.
    configs = [config, replace(config, relations=False, letters=False)] if config.second_network else [config]
    outputs = [
        _network(layers[f"networks.{number}"], one, inputs, gathered, meaning, cosines, attend)
        for number, one in enumerate(configs)
    ]
    uses_topic = config.topic_weight and config.encoder and not layers.training
    topic = config.topic_weight * layers.array(topic_scores(inputs)) if uses_topic else 0
    return MeanOutput(
        pairs=sum(output.pairs for output in outputs) / len(outputs) + topic,
        addressees=sum(output.addressees for output in outputs) / len(outputs),
        features=layers.join([output.features for output in outputs]),
        networks=outputs,
        related=gathered.related,
    )


def _network(
    layers: Layers,
    config: RankingConfig,
    inputs: Inputs,
    gathered: Gathered,
    meaning: Array,
    cosines: Array,
    attend: CrossAttention | None,
) -> NetworkOutput:
    """`cosines` [B, C + R, C, any] compare the messages, and then the responses, with the messages."""
    length, padding = inputs.context.shape[1], layers.array(IMPOSSIBLE * (inputs.speakers == NOBODY))[:, None, None]
    texts = _texts(layers["texts"], config, gathered, meaning)
    context, responses = layers.rows(texts, inputs.context), layers.rows(texts, inputs.responses)
    kept = layers.dropout(layers.xp.ones_like(context[..., :1]), config.message_dropout)
    turns = kept * context + layers.linear("context.turn", layers.array(gathered.turns), config.width)
    links = layers.join([layers.array(gathered.links), cosines[:, :length]])
    for number in range(config.layers):
        turns = _linked_attention(layers[f"context.layers.{number}"], turns, links, padding)
    turns = layers.layer_norm("context.norm", turns)
    slots = Slots.of(inputs)
    agents = _agents(layers["agents"], slots, turns, layers.array(slots.take(gathered.roles)), padding)

    evidence = [relation_evidence(layers, context, responses)] if config.relations else []
    if attend:
        gains, found = attend(turns)
        responses, evidence = responses + gains, [*evidence, found]
    matches = _matches(layers["matcher"], config, turns, responses, cosines[:, length:].swapaxes(1, 2), evidence)
    fit = layers.rows(_fit(layers["scorer"], config, agents, matches, responses, gathered), slots.places)

    prior = layers.rows(layers.linear("agents.prior", agents.vectors, 1), slots.places)
    prior = prior + layers.array(IMPOSSIBLE * inputs.unused_slots)[..., None]
    pairs = unnamed = prior + (fit if config.joint else fit[:, :1])
    bonuses = None
    if gathered.names:
        bonuses = name_bonuses(layers, gathered.names)
        pairs = with_names(layers, unnamed, gathered.names, bonuses)
    features = layers.rows(agents.vectors, slots.places[:, 0])
    return NetworkOutput(pairs, prior[..., 0], features, unnamed_pairs=unnamed, bonuses=bonuses, texts=texts)


def _texts(layers: Layers, config: RankingConfig, gathered: Gathered, meaning: Array) -> Array:
    """[texts, width] From each one's pretrained meaning, and from learnt vectors of its n-grams."""
    sums = [
        layers.sums(layers.table(f"bags.{kind}", buckets, NGRAM_WIDTH), gathered.bags[kind], config.dropout)
        for kind, buckets in BUCKETS.items()
        if config.letters or kind != "letters"
    ]
    meaning = MEANING_SCALE * layers.dropout(meaning, config.meaning_dropout)
    hidden = layers.linear("rest", layers.join([*sums, layers.array(gathered.texts)]), config.width)
    hidden = hidden + layers.linear("frozen", meaning, config.width, bias=False)
    return hidden + layers.linear("out.2", layers.dropout(hidden.clip(min=0), config.dropout), config.width)


def _linked_attention(layers: Layers, turns: Array, links: Array, padding: Array) -> Array:
    """A transformer layer over `turns` [B, C, width], whose attention also heeds their `links` [B, C, C, any]."""
    width = turns.shape[-1]
    bias = LINK_SCALE * layers.xp.moveaxis(layers.linear("bias", links, HEADS, bias=False), -1, 1) + padding
    mixed = layers.linear("mix.1", layers.layer_norm("mix.0", turns), 3 * width)
    query, key, value = (heads(mixed[..., at * width : (at + 1) * width], HEADS) for at in range(3))
    found = layers.softmax(query @ key.mT * (width / HEADS) ** -0.5 + bias) @ value
    turns = turns + layers.linear("out", found.swapaxes(1, 2).reshape(turns.shape), width)
    return turns + layers.mlp("feed.1", layers.layer_norm("feed.0", turns), 2 * width, width)


def _agents(layers: Layers, slots: Slots, turns: Array, role_features: Array, padding: Array) -> Agents:
    """Each slot weighs the messages in several ways, by their roles for it. `role_features` is [S, C, any]."""
    of_turns = layers.rows(layers.linear("role_of_turn", turns, ROLE_WIDTH), slots.samples)
    roles = layers.relu(layers.linear("role", role_features, ROLE_WIDTH) + of_turns)
    logits = layers.linear("attention", roles, POOLS).mT + layers.rows(padding[:, 0], slots.samples)
    no_such_message = layers.xp.zeros_like(logits[..., :1])
    weights = layers.softmax(layers.join([logits, no_such_message]))[..., :-1]
    pooled = layers.join([(weights @ roles).reshape(len(roles), -1), weights.sum(2)])
    padded = layers.rows(weights, slots.places).reshape(len(turns), -1, turns.shape[1])
    return Agents(slots, padded, layers.mlp("agent", pooled, turns.shape[-1], turns.shape[-1]))


def _matches(
    layers: Layers, config: RankingConfig, turns: Array, responses: Array, cosines: Array, more: Sequence[Array]
) -> Array:
    """[B, C, R, match] Each response against each message, from `cosines` [B, C, R, any] and `more` evidence."""
    keys = heads(layers.linear("key", turns, config.width), config.products)
    queries = heads(layers.linear("query", responses, config.width), config.products)
    products = layers.xp.moveaxis(PRODUCT_SCALE * keys @ queries.mT, 1, -1)
    evidence = layers.join([COSINE_SCALE * cosines, layers.xp.tanh(ANY_OVERLAP_SCALE * cosines), products, *more])
    matches = layers.relu(
        layers.linear("match", evidence, config.match)
        + layers.linear("match_of_turn", turns, config.match)[:, :, None]
        + layers.linear("match_of_response", responses, config.match)[:, None]
    )
    return matches + layers.relu(layers.linear("second", matches, config.match))


def _fit(
    layers: Layers, config: RankingConfig, agents: Agents, matches: Array, responses: Array, gathered: Gathered
) -> Array:
    """[S, R] How well each response fits each slot's view of the context."""
    pooled = _focused(layers, agents, matches) if config.focus else _pooled(layers, agents, matches)
    pooled = pooled.swapaxes(1, 2).reshape(len(pooled), responses.shape[1], -1)
    slots, agent, width = agents.slots, agents.vectors[:, None], config.width
    of_response = layers.linear("pair_of_response", layers.join([responses, layers.array(gathered.responses)]), width)
    factor = layers.rows(layers.linear("factors.1", responses, width), slots.samples)
    hidden = (
        layers.linear("pair", layers.join([pooled, layers.array(slots.take(gathered.pairs))]), width)
        + layers.linear("pair_of_agent", agent, width)
        + layers.rows(of_response, slots.samples)
        + layers.linear("factors.0", agent, width) * factor
    )
    return layers.mlp("score", layers.relu(hidden), width // 2, 1)[..., 0]


def _pooled(layers: Layers, agents: Agents, values: Array) -> Array:
    """[S, POOLS, R, any] of `values` [B, C, R, any]."""
    samples, length, count, width = values.shape
    pooled = agents.weights @ values.reshape(samples, length, -1)
    return layers.rows(pooled.reshape(-1, POOLS, count, width), agents.slots.used)


def _focused(layers: Layers, agents: Agents, matches: Array) -> Array:
    """A mean dilutes the one message that a response answers, so half of the matches are weighted by their strength."""
    half = matches.shape[-1] // 2
    strengths = layers.xp.exp(layers.linear("strength", matches, 2).clip(max=STRONGEST))
    plain, weighted, totals = (
        _pooled(layers, agents, values)
        for values in (matches[..., :half], matches[..., half:] * strengths[..., :1], strengths)
    )
    return layers.join([plain, weighted / (0.5 + totals[..., :1]), layers.xp.log1p(totals)])


def heads(vectors: Array, count: int) -> Array:
    """[B, N, width] to [B, count, N, width / count]."""
    return vectors.reshape(*vectors.shape[:2], count, -1).swapaxes(1, 2)
