"""The default model. It reads who said what to whom, compares each response with each message, and scores pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, relu

from mars_model.data.samples import Inputs
from mars_model.embeddings.pieces import InputVectors
from mars_model.embeddings.vectors import Bags, Vectors
from mars_model.models.base import IMPOSSIBLE, Model, Output
from mars_model.models.ranker import features as structure
from mars_model.models.ranker.texts import SIMILARITIES, TextEncoder

HEADS, POOLS, MATCH = 4, 8, 16
PRIOR_WEIGHT = 0.3


class Ranker(Model):
    false_responses = 9
    pieces = InputVectors
    encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    @dataclass(frozen=True)
    class Config:
        width: int = 64
        layers: int = 1
        dropout: float = 0.2
        # Each of these can be turned off, to measure what it contributes.
        addresses: bool = True  # who addressed or named whom in the context
        overlap: bool = True  # words, letters and typing shapes that a response shares with a message
        ngrams: bool = True  # learnt vectors of words and typing shapes
        encoder: bool = True  # the frozen multilingual vectors
        joint: bool = True  # a response's score depends on the addressee

    def __init__(self, vectors: Vectors, config: Config) -> None:
        super().__init__(vectors, config)
        width = self.feature_width = config.width
        self.texts = TextEncoder(vectors.width, config)
        self.turn = nn.Linear(structure.TURN_FACTS, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(config.layers))
        self.norm = nn.LayerNorm(width)

        self.role = nn.Linear(structure.ROLE_FACTS, 2 * MATCH)
        self.role_of_turn = nn.Linear(width, 2 * MATCH)
        self.attention = nn.Linear(2 * MATCH, POOLS)
        self.agent = _mlp(POOLS * 2 * MATCH + POOLS, width, width)
        self.prior = nn.Linear(width, 1)

        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.match = nn.Linear(2 * SIMILARITIES + HEADS, MATCH)
        self.match_of_turn, self.match_of_response = nn.Linear(width, MATCH), nn.Linear(width, MATCH)
        self.pair = nn.Linear(POOLS * MATCH + 4, width)
        self.pair_of_agent, self.pair_of_response = nn.Linear(width, width), nn.Linear(width + 2, width)
        self.score = _mlp(width, width // 2, 1)

    def fit(self, training: Sequence[Inputs]) -> None:
        self.texts.rarity.count([inputs.texts for inputs in training])

    def prepare(self, inputs: Inputs) -> Bags:
        return self.vectors.bags(inputs.texts, inputs.language)

    def forward(self, inputs: Inputs, prepared: Bags) -> Output:
        """Shapes: B samples, C context messages, A slots, R responses."""
        send, config = self.tensor, self.config
        read = self.texts(inputs, prepared, send)
        if not config.addresses:
            inputs, read = structure.without_addresses(inputs), read._replace(named=read.named * 0)
        named, response_names = np.split(read.named, [inputs.context.shape[1]], 1)
        among, across = read.similar.split([inputs.context.shape[1], inputs.responses.shape[1]], 1)
        padding = send(inputs.speakers < 0)

        # Each message in the light of the others: [B, C, width]
        turns = read.context + self.turn(send(structure.turn_facts(inputs, named)))
        links = torch.cat([send(structure.link_facts(inputs, named)).float(), among], 3)
        for layer in self.layers:
            turns = layer(turns, links, padding)
        turns = self.norm(turns)

        # Each slot weighs the messages in several ways, by their roles for it: [B, A, POOLS, C]
        roles = relu(self.role(send(structure.role_facts(inputs, named))) + self.role_of_turn(turns)[:, None])
        logits = self.attention(roles).masked_fill(padding[:, None, :, None], IMPOSSIBLE).transpose(2, 3)
        weights = nn.functional.pad(logits, (0, 1)).softmax(3)[..., :-1]  # the extra column is "no such message"
        agents = self.agent(torch.cat([(weights @ roles).flatten(2), weights.sum(3)], 2))
        absent = send(np.arange(agents.shape[1]) >= inputs.slots[:, None])
        prior = self.prior(agents)[..., 0].float().masked_fill(absent, IMPOSSIBLE)

        # Each response against each message: [B, C, R, MATCH]
        learnt = (_heads(self.key(turns)) @ _heads(self.query(read.responses)).transpose(2, 3)).permute(0, 2, 3, 1)
        across = across.transpose(1, 2)
        evidence = torch.cat([3 * across, (20 * across).tanh(), learnt / 4], 3)
        matches = relu(
            self.match(evidence)
            + self.match_of_turn(turns)[:, :, None]
            + self.match_of_response(read.responses)[:, None]
        )

        # Each slot's view of those matches: [B, A, R, width]
        size, slots, _, _ = weights.shape
        pooled = (weights.flatten(1, 2) @ matches.flatten(2)).view(size, slots, POOLS, -1, MATCH).transpose(2, 3)
        mentions = send(structure.mention_facts(response_names))
        hidden = self.pair(torch.cat([pooled.flatten(3), mentions], 3))
        response = self.pair_of_response(torch.cat([read.responses, mentions[:, 0, :, :2]], 2))
        fit = self.score(relu(hidden + self.pair_of_agent(agents)[:, :, None] + response[:, None]))[..., 0].float()
        pairs = prior[..., None] + (fit if config.joint else fit[:, :1])
        return Output(pairs, prior, agents[:, 0])

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        """A softmax over all pairs, and one over the addressees for when no response is given."""
        slot = addressee.clamp(min=0)
        joint = cross_entropy(output.pairs.flatten(1), slot * output.pairs.shape[2])
        return joint + PRIOR_WEIGHT * cross_entropy(output.addressees, slot)


class _Layer(nn.Module):
    """A transformer layer whose attention also heeds how two messages are linked."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bias = nn.Linear(structure.LINK_FACTS + SIMILARITIES, HEADS, bias=False)
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), _mlp(width, 2 * width, width))

    def forward(self, turns: Tensor, links: Tensor, padding: Tensor) -> Tensor:
        bias = (4 * self.bias(links)).permute(0, 3, 1, 2).masked_fill(padding[:, None, None], IMPOSSIBLE)
        query, key, value = map(_heads, self.mix(turns).chunk(3, 2))
        mixed = (query @ key.transpose(2, 3) * query.shape[3] ** -0.5 + bias).softmax(3) @ value
        turns = turns + self.out(mixed.transpose(1, 2).flatten(2))
        return turns + self.feed(turns)


def _heads(vectors: Tensor) -> Tensor:
    return vectors.unflatten(2, (HEADS, -1)).transpose(1, 2)


def _mlp(width: int, hidden: int, out: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, out))
