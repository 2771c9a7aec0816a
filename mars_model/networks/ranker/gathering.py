"""The host's work for a batch: all that follows from its texts and speakers without any weights.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mars_model.chat.features import stack
from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.chat.ngrams import KINDS
from mars_model.chat.overlap import Bag, Ngrams
from mars_model.chat.texts import Rarity
from mars_model.networks.ranker import features
from mars_model.networks.ranker.config import BUCKETS, RankingConfig
from mars_model.networks.ranker.features import Context, Naming
from mars_model.networks.ranker.names import Names, take_out_names
from mars_model.networks.ranker.relations import related_texts
from mars_model.networks.ranker.sharing import shared

SAMPLES_AT_ONCE = 8  # neighbours, which have most of their texts in common
COUNT_SCALE = 0.5  # of a count's logarithm

# What a model's pretrained part takes: of the prepared texts with some numbers, then of more texts, in a language.
Content = Callable[[Any, np.ndarray, Sequence[str], str], Any]


class Gathered(NamedTuple):
    content: Any
    bags: dict[str, Bag]
    texts: np.ndarray  # [texts, features]
    overlaps: np.ndarray  # [B, C + R, C, KINDS] cosines
    turns: np.ndarray  # [B, C, features]
    links: np.ndarray  # [B, C, C, features]
    roles: np.ndarray  # [B, A, C, features]
    responses: np.ndarray  # [B, R, features]
    pairs: np.ndarray  # [B, A, R, features]
    related: dict[str, np.ndarray]
    names: Names | None


@dataclass(frozen=True)
class Gathering:
    config: RankingConfig
    rarity: Rarity
    content: Content
    for_training: bool = True

    def __call__(self, inputs: Inputs, prepared: Any) -> tuple[Inputs, Gathered]:
        """The inputs come back over their own texts alone, with the names taken out of the responses."""
        config = self.config
        inputs, numbers = inputs.with_own_texts()
        inputs, names = take_out_names(inputs, self.rarity) if config.names else (inputs, None)
        described = self.rarity.describe(inputs.texts)
        slots, starts = int(inputs.slots.max()), range(0, len(inputs), SAMPLES_AT_ONCE)
        parts = [shared(inputs.take(slice(start, start + SAMPLES_AT_ONCE)), slots, described) for start in starts]
        overlaps, by_words, by_letters, *coverage = map(np.concatenate, zip(*parts, strict=True))
        naming = Naming(by_words, by_letters)

        addressees, length = inputs.addressees, inputs.context.shape[1]
        if not config.addresses:
            addressees, naming = np.full_like(addressees, NOBODY), naming.of_slots(False)
        context = Context(inputs.speakers, addressees, inputs.minutes, naming.of_texts(slice(length)))
        naming = naming.of_texts(slice(length, None))
        if config.names:  # a candidate's name has its own way into the score
            naming = naming.of_slots(np.arange(slots) == 0)
        responses, pairs = [stack(features.response_features(naming))], [stack(features.pair_features(naming))]
        if config.coverage:
            for group, counts in zip((responses, pairs), coverage, strict=True):
                group.append(COUNT_SCALE * np.log1p(counts.reshape(*group[0].shape[:-1], -1), dtype=np.float32))

        return inputs, Gathered(
            content=self.content(prepared, numbers, inputs.texts[len(numbers) :], inputs.language),
            bags=self._bags(Ngrams(described)),
            texts=np.array([text.features for text in described]),
            overlaps=overlaps * config.overlap,
            turns=stack(features.turn_features(context)),
            links=stack(features.link_features(context)),
            roles=stack(features.role_features(context)),
            responses=np.concatenate(responses, -1),
            pairs=np.concatenate(pairs, -1),
            related=related_texts(inputs) if config.relations and self.for_training else {},
            names=names,
        )

    def _bags(self, texts: Ngrams) -> dict[str, Bag]:
        bags, kinds = {}, texts.kinds
        for kind, buckets in BUCKETS.items():
            is_of_kind = kinds == KINDS.index(kind)
            bag = texts.bag(is_of_kind, texts.ngrams & (buckets - 1))
            is_learnt = (texts.idfs[is_of_kind] < self.config.rare) & self.config.ngrams
            bags[kind] = bag._replace(weights=bag.weights * is_learnt)
        return bags
