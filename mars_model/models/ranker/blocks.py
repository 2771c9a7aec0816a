"""The ranker's blocks, in the order in which they run.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu, scaled_dot_product_attention

from mars_model.data.ngrams import KINDS
from mars_model.models.base import IMPOSSIBLE
from mars_model.models.ranker import coverage, features
from mars_model.models.ranker.config import RankingConfig

SIMILARITIES = (*KINDS, "meaning")
HEADS = 4
POOLS = 8  # ways in which a slot weighs the messages
ROLE = 32  # width
# Cosines are mostly small. One copy is stretched, and one saturates at the least overlap.
COSINE_SCALE, ANY_OVERLAP_SCALE = 3, 20
LINK_SCALE = 4
PRODUCT_SCALE = 1 / 4


class ContextReader(nn.Module):
    """Each message in the light of the others."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.turn = nn.Linear(features.TURN_WIDTH, width)
        self.layers = nn.ModuleList(_LinkedAttention(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, texts: Tensor, turn_features: Tensor, links: Tensor, padding: Tensor) -> Tensor:
        """[B, C, width], from `links` [B, C, C, LINK_WIDTH + SIMILARITIES] and `padding` [B, C]."""
        turns = texts + self.turn(turn_features)
        for layer in self.layers:
            turns = layer(turns, links, padding)
        return self.norm(turns)


class Agents(NamedTuple):
    weights: Tensor  # [B, A, POOLS, C] of the messages
    vectors: Tensor  # [B, A, width]
    prior: Tensor  # [B, A] logits of being addressed, whatever is said


class AgentReader(nn.Module):
    """Each slot weighs the messages in several ways, by their roles for it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.role = nn.Linear(features.ROLE_WIDTH, ROLE)
        self.role_of_turn = nn.Linear(width, ROLE)
        self.attention = nn.Linear(ROLE, POOLS)
        self.agent = mlp(POOLS * ROLE + POOLS, width, width)
        self.prior = nn.Linear(width, 1)

    def forward(self, turns: Tensor, role_features: Tensor, padding: Tensor) -> Agents:
        roles = relu(self.role(role_features) + self.role_of_turn(turns)[:, None])
        logits = self.attention(roles).masked_fill(padding[:, None, :, None], IMPOSSIBLE).transpose(2, 3)
        weights = pad(logits, (0, 1)).softmax(3)[..., :-1]  # the extra column is "no such message"
        vectors = self.agent(torch.cat([(weights @ roles).flatten(2), weights.sum(3)], 2))
        return Agents(weights, vectors, self.prior(vectors)[..., 0].float())


class Matcher(nn.Module):
    """Each response against each message."""

    def __init__(self, config: RankingConfig, more_evidence: int) -> None:
        super().__init__()
        width, match, self.products = config.width, config.match, config.products
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.match = nn.Linear(2 * len(SIMILARITIES) + self.products + more_evidence, match)
        self.match_of_turn, self.match_of_response = nn.Linear(width, match), nn.Linear(width, match)
        self.second = nn.Linear(match, match) if config.deep else None

    def forward(self, turns: Tensor, responses: Tensor, cosines: Tensor, more: Sequence[Tensor]) -> Tensor:
        """[B, C, R, match], from `cosines` [B, C, R, SIMILARITIES] and `more` evidence of like shapes."""
        keys, queries = heads(self.key(turns), self.products), heads(self.query(responses), self.products)
        products = torch.einsum("bhcd,bhrd->bcrh", keys, queries)
        evidence = [COSINE_SCALE * cosines, (ANY_OVERLAP_SCALE * cosines).tanh(), PRODUCT_SCALE * products, *more]
        matches = relu(
            self.match(torch.cat(evidence, 3))
            + self.match_of_turn(turns)[:, :, None]
            + self.match_of_response(responses)[:, None]
        )
        return matches + relu(self.second(matches)) if self.second else matches


class PairScorer(nn.Module):
    """How well each response fits each slot's view of the context."""

    def __init__(self, config: RankingConfig) -> None:
        super().__init__()
        width = config.width
        pair_features = features.PAIR_WIDTH + config.coverage * coverage.PAIR_WIDTH
        response_features = features.RESPONSE_WIDTH + config.coverage * coverage.RESPONSE_WIDTH
        self.pair = nn.Linear(POOLS * config.match + pair_features, width)
        self.pair_of_agent = nn.Linear(width, width)
        self.pair_of_response = nn.Linear(width + response_features, width)
        self.factors = nn.ModuleList(nn.Linear(width, width) for _ in range(2)) if config.deep else None
        self.score = mlp(width, width // 2, 1)

    def forward(
        self, agents: Agents, matches: Tensor, responses: Tensor, response_features: Tensor, pair_features: Tensor
    ) -> Tensor:
        """[B, A, R], from `responses` [B, R, width]."""
        pooled = torch.einsum("bapc,bcrm->barpm", agents.weights, matches).flatten(3)
        hidden = (
            self.pair(torch.cat([pooled, pair_features], 3))
            + self.pair_of_agent(agents.vectors)[:, :, None]
            + self.pair_of_response(torch.cat([responses, response_features], 2))[:, None]
        )
        if self.factors:
            of_agent, of_response = self.factors
            hidden = hidden + of_agent(agents.vectors)[:, :, None] * of_response(responses)[:, None]
        return self.score(relu(hidden))[..., 0].float()


class _LinkedAttention(nn.Module):
    """A transformer layer whose attention also heeds how two messages are linked."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bias = nn.Linear(features.LINK_WIDTH + len(SIMILARITIES), HEADS, bias=False)
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, turns: Tensor, links: Tensor, padding: Tensor) -> Tensor:
        bias = (LINK_SCALE * self.bias(links)).permute(0, 3, 1, 2).masked_fill(padding[:, None, None], IMPOSSIBLE)
        query, key, value = (heads(part, HEADS) for part in self.mix(turns).chunk(3, 2))
        mixed = scaled_dot_product_attention(query, key, value, attn_mask=bias)
        turns = turns + self.out(mixed.transpose(1, 2).flatten(2))
        return turns + self.feed(turns)


def mlp(width: int, hidden: int, out: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, out))


def heads(vectors: Tensor, count: int) -> Tensor:
    """[B, N, width] to [B, count, N, width / count]."""
    return vectors.unflatten(2, (count, -1)).transpose(1, 2)
