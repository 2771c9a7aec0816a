"""The default model. It reads who said what to whom, compares each response with each message, and scores pairs.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from mars_model.data.features import Features, stack
from mars_model.data.samples import NOBODY, Inputs
from mars_model.embeddings.pieces import InputVectors
from mars_model.embeddings.vectors import Bags, Vectors
from mars_model.models.base import IMPOSSIBLE, Output
from mars_model.models.frozen import FrozenVectorModel
from mars_model.models.ranker import features
from mars_model.models.ranker.blocks import AgentReader, ContextReader, Matcher, PairScorer
from mars_model.models.ranker.features import Context
from mars_model.models.ranker.names import NameEvidence, loss_if_named, short_form, take_out_names
from mars_model.models.ranker.texts import RARE, Reading, TextEncoder
from mars_model.models.settings import Settings

FEWEST_EPOCHS, MOST_EPOCHS = 5, 30
FEWEST_SAMPLES_SEEN = 40_000


@dataclass(kw_only=True)
class NamedOutput(Output):
    unnamed_pairs: Tensor  # [B, A, R] as if no response named anyone
    bonuses: Tensor  # [B, A, PLACES]


class Ranker(FrozenVectorModel):
    pieces = InputVectors
    default_encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    settings = Settings(
        batch_size=64,
        learning_rate=2e-3,
        weight_decay=0.05,
        transfer_rate=5e-4,
        max_epochs=None,
        neighbours=4,
        anneal=True,
        rebalance=True,
    )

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
        names: bool = True  # a name in a response counts for that person; see names.py

    format_1_config: ClassVar[dict[str, Any]] = {"names": False}

    def __init__(self, embeddings: Vectors, config: Config) -> None:
        super().__init__(embeddings, config)
        self.feature_width = config.width
        self.texts = TextEncoder(embeddings.width, config)
        self.context = ContextReader(config.width, config.layers)
        self.agents = AgentReader(config.width)
        self.matcher = Matcher(config.width)
        self.scorer = PairScorer(config.width)
        self.names = NameEvidence() if config.names else None

    @classmethod
    def epochs_for(cls, samples: int) -> int:
        """Five passes suit a few weeks of a busy server. Fewer samples need more, to take enough steps."""
        return min(max(FEWEST_EPOCHS, FEWEST_SAMPLES_SEEN // samples), MOST_EPOCHS)

    def fit(self, training: Sequence[Inputs]) -> None:
        self.texts.rarity.count([inputs.texts for inputs in training])

    def prepare(self, inputs: Inputs) -> Bags:
        return self.embeddings.bags(inputs.texts, inputs.language)

    def forward(self, inputs: Inputs, prepared: Bags) -> Output:
        inputs, numbers = inputs.with_own_texts()
        meaning = prepared.vectors(numbers)
        if not self.names:
            return self._score(inputs, self.texts(inputs, self.tensor(meaning), self.tensor))

        inputs, named = take_out_names(inputs)
        shortened = self.embeddings.bags(inputs.texts[len(numbers) :], inputs.language).vectors(slice(None))
        reading = self.texts(inputs, self.tensor(np.vstack([meaning, shortened])), self.tensor)
        is_responder = np.arange(named.shape[1]) == 0
        unnamed = self._score(inputs, reading._replace(response_naming=reading.response_naming.of_slots(is_responder)))
        rarity = self.tensor(self._nick_rarity(inputs))
        pairs, bonuses = self.names(unnamed.pairs, rarity, self.tensor(named)), self.names.bonuses(rarity)
        return NamedOutput(pairs, unnamed.addressees, unnamed.features, unnamed_pairs=unnamed.pairs, bonuses=bonuses)

    def loss(self, output: Output, addressee: Tensor) -> Tensor:
        loss = super().loss(output, addressee)
        if isinstance(output, NamedOutput):
            return loss + loss_if_named(output.unnamed_pairs[..., 0], output.bonuses, addressee.clamp(min=0))
        return loss

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Run format 1 names each layer without its block."""
        blocks = {layer: name for name in ("context", "agents", "matcher", "scorer") for layer in self._layers(name)}
        renamed = {}
        for key, weights in state_dict.items():
            block = blocks.get(key.partition(".")[0])
            renamed[f"{block}.{key}" if block else key] = weights
        return super().load_state_dict(renamed, *args, **kwargs)

    def _layers(self, block: str) -> list[str]:
        return [name for name, _ in self.get_submodule(block).named_children()]

    def _score(self, inputs: Inputs, reading: Reading) -> Output:
        context = Context(inputs.speakers, inputs.addressees, inputs.minutes, reading.context_naming)
        naming = reading.response_naming
        if not self.config.addresses:
            nobody = np.full_like(inputs.addressees, NOBODY)
            context = context._replace(addressees=nobody, naming=context.naming.of_slots(False))
            naming = naming.of_slots(False)
        padding = self.tensor(inputs.speakers == NOBODY)

        links = torch.cat([self._stack(features.link_features(context)), reading.among_context], 3)
        turns = self.context(reading.context, self._stack(features.turn_features(context)), links, padding)
        agents = self.agents(turns, self._stack(features.role_features(context)), padding)
        matches = self.matcher(turns, reading.responses, reading.with_responses)
        responses = torch.cat([reading.responses, self._stack(features.response_features(naming))], 2)
        fit = self.scorer(agents, matches, responses, self._stack(features.pair_features(naming)))
        if not self.config.joint:
            fit = fit[:, :1]

        prior = agents.prior.masked_fill(self.tensor(inputs.unused_slots), IMPOSSIBLE)
        return Output(pairs=prior[..., None] + fit, addressees=prior, features=agents.vectors[:, 0])

    def _stack(self, named: Features) -> Tensor:
        return self.tensor(stack(named))

    def _nick_rarity(self, inputs: Inputs) -> np.ndarray:
        """[B, A] From -1, for a nick that is the commonest word, to 0 for one that is no word."""
        numbers, places = np.unique(inputs.names[:, : inputs.slots.max()], return_inverse=True)
        nicks = [inputs.texts[number] for number in numbers]
        idf = self.texts.rarity([short_form(nick) or nick for nick in nicks])["words"].max(1).toarray()[:, 0]
        return (np.minimum(idf / RARE, 1) - 1)[places].reshape(len(inputs), -1)
