"""One network: who said what to whom, each response against each message, and a score for each pair.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from mars_model.data.samples import NOBODY, Inputs
from mars_model.models.base import IMPOSSIBLE, Output, Send
from mars_model.models.ranker.blocks import AgentReader, ContextReader, Matcher, PairScorer
from mars_model.models.ranker.config import RankingConfig
from mars_model.models.ranker.gathering import Gathered
from mars_model.models.ranker.names import NameEvidence
from mars_model.models.ranker.relations import LOSS_WEIGHTS, Relations
from mars_model.models.ranker.texts import TextEncoder

# From the messages [B, C, width], to what each response gains [B, R, width] and to evidence [B, C, R, any].
Meet = Callable[[Tensor], tuple[Tensor, Tensor]]


@dataclass(kw_only=True)
class Opinion(Output):
    features: Tensor
    unnamed_pairs: Tensor  # [B, A, R] as if no response named anyone
    bonuses: Tensor | None = None  # [B, A, PLACES]
    relation_loss: Tensor | None = None


class PairNetwork(nn.Module):
    def __init__(self, config: RankingConfig, meaning_width: int, more_evidence: int) -> None:
        super().__init__()
        self.config = config
        self.texts = TextEncoder(meaning_width, config)
        self.context = ContextReader(config.width, config.layers)
        self.agents = AgentReader(config.width)
        self.matcher = Matcher(config, more_evidence + config.relations * len(LOSS_WEIGHTS))
        self.scorer = PairScorer(config)
        self.relations = Relations(config.width) if config.relations else None
        self.names = NameEvidence() if config.names else None

    def forward(
        self, inputs: Inputs, gathered: Gathered, meaning: Tensor, cosines: Tensor, meet: Meet | None, send: Send
    ) -> Opinion:
        """From `meaning` [texts, meaning width] and `cosines` [B, C + R, C, SIMILARITIES]."""
        lengths = [inputs.context.shape[1], inputs.responses.shape[1]]
        vectors = self.texts(meaning, gathered.bags, gathered.sizes, send)
        context, responses = embedding(send(np.hstack([inputs.context, inputs.responses])), vectors).split(lengths, 1)
        among_context, with_responses = cosines.split(lengths, 1)

        padding, links = send(inputs.speakers == NOBODY), torch.cat([send(gathered.links), among_context], 3)
        turns = self.context(context, send(gathered.turns), links, padding)
        agents = self.agents(turns, send(gathered.roles), padding)
        evidence = [self.relations(context, responses)] if self.relations else []
        if meet:
            gains, found = meet(turns)
            responses, evidence = responses + gains, [*evidence, found]
        matches = self.matcher(turns, responses, with_responses.transpose(1, 2), evidence)
        fit = self.scorer(agents, matches, responses, send(gathered.responses), send(gathered.pairs))

        prior = agents.prior.masked_fill(send(inputs.unused_slots), IMPOSSIBLE)
        pairs = prior[..., None] + (fit if self.config.joint else fit[:, :1])
        opinion = Opinion(pairs, prior, features=agents.vectors[:, 0], unnamed_pairs=pairs)
        if self.names and gathered.names:
            named, rarity = map(send, gathered.names)
            opinion.pairs, opinion.bonuses = self.names(pairs, rarity, named), self.names.bonuses(rarity)
        if self.relations and self.training:
            opinion.relation_loss = self.relations.loss(vectors, gathered.related, send)
        return opinion
