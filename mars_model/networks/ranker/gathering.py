"""The host's work for a batch: all that follows from its texts and speakers without any weights.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mars_model.chat.features import stack
from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.chat.ngrams import KINDS, LETTERS, WORDS
from mars_model.chat.overlap import Bag, Ngrams, cosines, share_found
from mars_model.chat.texts import Description, Rarity
from mars_model.networks.ranker import features
from mars_model.networks.ranker.config import BUCKETS, RankingConfig
from mars_model.networks.ranker.coverage import coverage
from mars_model.networks.ranker.features import Context, Naming
from mars_model.networks.ranker.names import Names, take_out_names
from mars_model.networks.ranker.relations import related_texts

SAMPLES_AT_ONCE = 4  # neighbours, which have most of their texts in common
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
        overlaps, naming = _overlaps(inputs, described)

        addressees, length = inputs.addressees, inputs.context.shape[1]
        if not config.addresses:
            addressees, naming = np.full_like(addressees, NOBODY), naming.of_slots(False)
        context = Context(inputs.speakers, addressees, inputs.minutes, naming.of_texts(slice(length)))
        naming = naming.of_texts(slice(length, None))
        if config.names:  # a candidate's name has its own way into the score
            naming = naming.of_slots(np.arange(inputs.slots.max()) == 0)
        responses, pairs = [stack(features.response_features(naming))], [stack(features.pair_features(naming))]
        if config.coverage:
            for group, counts in zip((responses, pairs), _coverage(inputs, described), strict=True):
                group.append(COUNT_SCALE * np.log1p(counts.reshape(*group[0].shape[:-1], -1), dtype=np.float32))

        return inputs, Gathered(
            content=self.content(prepared, numbers, inputs.texts[len(numbers) :], inputs.language),
            bags=self._bags(Ngrams.of(described)),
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


def _overlaps(inputs: Inputs, described: Sequence[Description]) -> tuple[np.ndarray, Naming]:
    """Of the messages and then the responses: their cosines with the messages, and whom they name."""

    def joined(numbers: np.ndarray) -> tuple[Ngrams, np.ndarray]:
        distinct, places = np.unique(numbers, return_inverse=True)
        return Ngrams.of([described[number] for number in distinct.tolist()]), places.reshape(numbers.shape)

    all_texts, all_nicks = np.hstack([inputs.context, inputs.responses]), inputs.names[:, : inputs.slots.max()]
    overlaps, shares = [], []
    for start in range(0, len(inputs), SAMPLES_AT_ONCE):
        (texts, text), (nicks, nick) = (joined(one[start : start + SAMPLES_AT_ONCE]) for one in (all_texts, all_nicks))
        overlaps.append(cosines(texts, texts)[:, text[..., None], text[:, None, : inputs.context.shape[1]]])
        shares.append(share_found(nicks, texts)[:, text[..., None], nick[:, None]])
    found = np.concatenate(shares, 1)
    return np.moveaxis(np.concatenate(overlaps, 1), 0, -1), Naming(found[WORDS], found[LETTERS])


def _coverage(inputs: Inputs, described: Sequence[Description]) -> list[np.ndarray]:
    slots, rows = int(inputs.slots.max()), []
    for messages, speakers, responses in zip(inputs.context, inputs.speakers, inputs.responses, strict=True):
        said, offered = (Ngrams.of([described[number] for number in one.tolist()]) for one in (messages, responses))
        rows.append(coverage(said, speakers, slots, offered))
    return list(map(np.array, zip(*rows, strict=True)))
