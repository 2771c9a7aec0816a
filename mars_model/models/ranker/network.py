"""The network of `ranker` and `encoder`: who said what to whom, each response against each message, and the pairs.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from mars_model.data.samples import NOBODY, Inputs
from mars_model.models.base import IMPOSSIBLE, Model, Output
from mars_model.models.ranker.blocks import AgentReader, ContextReader, Matcher, PairScorer
from mars_model.models.ranker.config import RankingConfig
from mars_model.models.ranker.gathering import Gathered
from mars_model.models.ranker.names import NameEvidence, loss_if_named
from mars_model.models.ranker.relations import LOSS_WEIGHTS, Relations
from mars_model.models.ranker.texts import TextEncoder
from mars_model.models.settings import Settings

NGRAM_RATE = 5  # times the learning rate, since a step has few of the n-grams
NARROWEST_MATRIX = 8  # for Muon
# From the messages [B, C, width], to what each response gains [B, R, width] and to evidence [B, C, R, any].
Meet = Callable[[Tensor], tuple[Tensor, Tensor]]


@dataclass(kw_only=True)
class RankedOutput(Output):
    unnamed_pairs: Tensor  # [B, A, R] as if no response named anyone
    bonuses: Tensor | None = None  # [B, A, PLACES]
    relation_loss: Tensor | None = None


class Ranking(Model):
    def __init__(self, embeddings: Any, config: RankingConfig, meaning_width: int, more_evidence: int = 0) -> None:
        super().__init__(embeddings, config)
        self.feature_width = config.width
        self.texts = TextEncoder(meaning_width, config)
        self.context = ContextReader(config.width, config.layers)
        self.agents = AgentReader(config.width)
        self.matcher = Matcher(config, more_evidence + config.relations * len(LOSS_WEIGHTS))
        self.scorer = PairScorer(config)
        self.relations = Relations(config.width) if config.relations else None
        self.names = NameEvidence() if config.names else None

    def parameter_groups(self, rate: float, settings: Settings) -> list[dict[str, Any]]:
        if not settings.muon:
            return super().parameter_groups(rate, settings)
        ngrams, matrices, others = [], [], []
        for name, weights in self.named_parameters():
            if name.startswith("texts.bags."):
                ngrams.append(weights)
            elif weights.ndim == 2 and min(weights.shape) >= NARROWEST_MATRIX:
                matrices.append(weights)
            else:
                others.append(weights)
        return [
            {"params": others, "lr": rate},
            {"params": ngrams, "lr": NGRAM_RATE * rate},
            {"params": matrices, "lr": rate, "muon": True},
        ]

    def fit(self, training: Sequence[Inputs]) -> None:
        self.texts.rarity.count([inputs.texts for inputs in training])

    def rank(self, inputs: Inputs, gathered: Gathered, meaning: Tensor, meet: Meet | None = None) -> RankedOutput:
        """`meaning` [texts, meaning width] has a vector of length 1 or 0 for each of `inputs.texts`."""
        send, meaning = self.tensor, meaning * self.config.encoder
        vectors = self.texts(meaning, gathered.bags, gathered.sizes, send)
        texts, lengths = send(np.hstack([inputs.context, inputs.responses])), _lengths(inputs)
        context, responses = embedding(texts, vectors).split(lengths, 1)
        meanings = embedding(texts, meaning)
        closeness = meanings @ meanings[:, : lengths[0]].mT
        among_context, with_responses = torch.cat([send(gathered.overlaps), closeness[..., None]], 3).split(lengths, 1)

        padding = send(inputs.speakers == NOBODY)
        turns = self.context(
            context, send(gathered.turns), torch.cat([send(gathered.links), among_context], 3), padding
        )
        agents = self.agents(turns, send(gathered.roles), padding)
        evidence = [self.relations(context, responses)] if self.relations else []
        if meet:
            gains, found = meet(turns)
            responses, evidence = responses + gains, [*evidence, found]
        matches = self.matcher(turns, responses, with_responses.transpose(1, 2), evidence)
        fit = self.scorer(agents, matches, responses, send(gathered.responses), send(gathered.pairs))

        prior = agents.prior.masked_fill(send(inputs.unused_slots), IMPOSSIBLE)
        pairs = prior[..., None] + (fit if self.config.joint else fit[:, :1])
        output = RankedOutput(pairs, prior, agents.vectors[:, 0], unnamed_pairs=pairs)
        if self.names and gathered.names:
            named, rarity = map(send, gathered.names)
            output.pairs, output.bonuses = self.names(pairs, rarity, named), self.names.bonuses(rarity)
        if self.relations and self.training:
            output.relation_loss = self.relations.loss(vectors, gathered.related, send)
        return output

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        assert isinstance(output, RankedOutput)
        loss = super().loss(output, addressee)
        if output.bonuses is not None:
            loss = loss + loss_if_named(output.unnamed_pairs[..., 0], output.bonuses, addressee.clamp(min=0))
        return loss if output.relation_loss is None else loss + output.relation_loss


def _lengths(inputs: Inputs) -> list[int]:
    return [inputs.context.shape[1], inputs.responses.shape[1]]
