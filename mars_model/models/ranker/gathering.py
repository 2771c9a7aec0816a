"""The host's work for a batch: all that follows from its texts and speakers without any weights.

Shapes: B samples, C context messages, A slots, R responses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from mars_model.data.features import stack
from mars_model.data.overlap import length_and_rarity, share_found, unit_rows, weighed_ngrams
from mars_model.data.samples import NOBODY, Inputs
from mars_model.models.ranker import features
from mars_model.models.ranker.config import RankingConfig
from mars_model.models.ranker.coverage import coverage
from mars_model.models.ranker.features import Context, Naming
from mars_model.models.ranker.names import Names, nick_rarity, take_out_names
from mars_model.models.ranker.relations import related_texts
from mars_model.models.ranker.texts import Bag, bags_of

SAMPLES_AT_ONCE = 16
COUNT_SCALE = 0.5  # of a count's logarithm


class Gathered(NamedTuple):
    content: Any  # each text, as the model's pretrained part takes it
    bags: dict[str, Bag]
    sizes: np.ndarray  # [texts, 2 * KINDS]
    overlaps: np.ndarray  # [B, C + R, C, KINDS] cosines
    turns: np.ndarray  # [B, C, TURN_WIDTH]
    links: np.ndarray  # [B, C, C, LINK_WIDTH]
    roles: np.ndarray  # [B, A, C, ROLE_WIDTH]
    responses: np.ndarray  # [B, R, RESPONSE_WIDTH and any coverage]
    pairs: np.ndarray  # [B, A, R, PAIR_WIDTH and any coverage]
    related: dict[str, np.ndarray]
    names: Names | None


class Content(Protocol):
    def __call__(self, prepared: Any, numbers: np.ndarray, more: Sequence[str], language: str) -> Any:
        """Of the prepared texts with these `numbers`, and then of `more`."""


@dataclass(frozen=True)
class Gathering:
    config: RankingConfig
    idf: np.ndarray
    content: Content

    def __call__(self, inputs: Inputs, prepared: Any) -> tuple[Inputs, Gathered]:
        """The inputs come back over their own texts alone, with the names taken out of the responses."""
        config, names = self.config, None
        inputs, numbers = inputs.with_own_texts()
        if config.names:
            inputs, named = take_out_names(inputs)
            names = Names(named, nick_rarity(inputs, self.idf))
        ngrams = weighed_ngrams(inputs.texts, self.idf)
        units = {kind: unit_rows(matrix) for kind, matrix in ngrams.items()}

        texts = np.hstack([inputs.context, inputs.responses])
        overlaps = np.stack([_cosines(rows, texts, inputs.context) for rows in units.values()], 3)
        context, naming = self._naming(inputs, texts, units)
        responses, pairs = stack(features.response_features(naming)), stack(features.pair_features(naming))
        if config.coverage:
            responses, pairs = _with_coverage(responses, pairs, inputs, ngrams)

        return inputs, Gathered(
            content=self.content(prepared, numbers, inputs.texts[len(numbers) :], inputs.language),
            bags=bags_of(ngrams, config),
            sizes=np.hstack([length_and_rarity(matrix) for matrix in ngrams.values()]),
            overlaps=overlaps * config.overlap,
            turns=stack(features.turn_features(context)),
            links=stack(features.link_features(context)),
            roles=stack(features.role_features(context)),
            responses=responses,
            pairs=pairs,
            related=related_texts(inputs) if config.relations else {},
            names=names,
        )

    def _naming(self, inputs: Inputs, texts: np.ndarray, units: dict[str, sparse.csr_matrix]) -> tuple[Context, Naming]:
        """The context with whom it names, and whom the responses name."""
        nicks, with_nicks = _pairings(texts, inputs.names[:, : inputs.slots.max()])
        naming = Naming(*(share_found(units[kind], nicks).take(with_nicks) for kind in ("words", "letters")))
        addressees, length = inputs.addressees, inputs.context.shape[1]
        if not self.config.addresses:
            addressees, naming = np.full_like(addressees, NOBODY), naming.of_slots(False)
        in_responses = naming.of_texts(slice(length, None))
        if self.config.names:  # a candidate's name has its own way into the score
            in_responses = in_responses.of_slots(np.arange(inputs.slots.max()) == 0)
        return Context(inputs.speakers, addressees, inputs.minutes, naming.of_texts(slice(length))), in_responses


def _with_coverage(
    responses: np.ndarray, pairs: np.ndarray, inputs: Inputs, ngrams: dict[str, sparse.csr_matrix]
) -> tuple[np.ndarray, np.ndarray]:
    def joined(named: np.ndarray, counts: Sequence[np.ndarray]) -> np.ndarray:
        flat = np.concatenate([one.reshape(*named.shape[:-1], -1) for one in counts], -1, dtype=np.float32)
        return np.concatenate([named, COUNT_SCALE * np.log1p(flat)], -1)

    by_kind = [coverage(matrix, inputs.context, inputs.speakers, inputs.responses) for matrix in ngrams.values()]
    of_responses, of_pairs = zip(*by_kind, strict=True)
    return joined(responses, of_responses), joined(pairs, of_pairs)


def _cosines(units: sparse.csr_matrix, texts: np.ndarray, context: np.ndarray) -> np.ndarray:
    """[B, texts, C] A few samples at a time, since each needs only its own texts' products."""
    parts = []
    for start in range(0, len(texts), SAMPLES_AT_ONCE):
        rows = slice(start, start + SAMPLES_AT_ONCE)
        own, numbers = np.unique(texts[rows], return_inverse=True)
        said, with_context = _pairings(numbers.reshape(texts[rows].shape), context[rows])
        parts.append((units[own] @ units[said].T).toarray().take(with_context))
    return np.concatenate(parts)


def _pairings(texts: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct `others`, and [B, texts, others] places in a flattened matrix of all texts by those."""
    distinct, columns = np.unique(others, return_inverse=True)
    return distinct, texts[:, :, None].astype(np.int64) * len(distinct) + columns.reshape(others.shape)[:, None]
