"""Attention from each response's tokens to those of the context.

Shapes: B samples, C context messages, R responses, K tokens of a context, Q tokens of a sample's responses.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from mars_model.models.base import IMPOSSIBLE, Send
from mars_model.networks.ranker.network import heads

HEADS = 4
EVIDENCE_SCALE = 4  # a message gets a small share of a response's attention


class TokenRow(NamedTuple):
    """The tokens of each sample's texts, one text after another."""

    tokens: np.ndarray  # [B, tokens] places among the batch's
    members: np.ndarray  # [B, tokens, texts] 1 at each token's text. Padding has none.


def in_a_row(texts: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> TokenRow:
    """Of `texts` [B, texts], whose tokens have these `starts` and `lengths` among the batch's."""
    stops = lengths[texts].cumsum(1)
    firsts = stops - lengths[texts]
    column = np.arange(max(stops.max(), 1))[:, None]
    members = (firsts[:, None] <= column) & (column < stops[:, None])
    tokens = (members * (starts[texts] - firsts)[:, None]).sum(2) + column.T * members.any(2)
    return TokenRow(tokens, members.astype(np.float32))


class CrossAttention(nn.Module):
    """A response's tokens attend to the context's and never to another response's, so all can stand in one row."""

    def __init__(self, encoder_width: int, width: int, turn_width: int, layers: int) -> None:
        super().__init__()
        self.token = nn.Sequential(nn.Linear(encoder_width, width), nn.LayerNorm(width))
        self.turn = nn.Linear(turn_width, width)
        nn.init.zeros_(self.turn.weight)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.out = nn.Linear(width, turn_width)

    def forward(
        self, tokens: Tensor, context: TokenRow, responses: TokenRow, send: Send, turns: Tensor
    ) -> tuple[Tensor, Tensor]:
        """[B, R, turn width] what each response found, and [B, C, R, evidence width] its attention to each message.

        A token of the context also has its message's `turns`, which know who spoke to whom.
        """
        tokens, of_messages = self.token(tokens), send(context.members)
        said = embedding(send(context.tokens), tokens) + of_messages @ self.turn(turns)
        asked = embedding(send(responses.tokens), tokens)
        means = send(responses.members / np.maximum(responses.members.sum(1, keepdims=True), 1))
        padding, shares = send(context.members.sum(2) == 0), []
        for layer in self.layers:
            asked, attention = layer(asked, said, padding)
            by_response = means.mT[:, None] @ attention  # [B, HEADS, R, K]
            shares.append(torch.einsum("bhrk,bkc->bcrh", by_response, of_messages))
        return self.out(means.mT @ asked), EVIDENCE_SCALE * torch.cat(shares, 3)


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        for layer in (self.query, self.key):  # so that like tokens find each other from the first step
            nn.init.eye_(layer.weight)
        self.compare = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, asked: Tensor, said: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """The new `asked` [B, Q, width], and the attention [B, HEADS, Q, K]. A token may attend to nothing."""
        queries, keys = heads(self.query(asked), HEADS), heads(self.key(said), HEADS)
        logits = (queries * queries.shape[3] ** -0.5) @ keys.mT + IMPOSSIBLE * padding[:, None, None]
        attention = pad(logits, (0, 1)).softmax(3)[..., :-1]
        found = (attention @ heads(said, HEADS)).transpose(1, 2).flatten(2)
        return self.norm(asked + self.compare(torch.cat([found, asked * found], 2))), attention
