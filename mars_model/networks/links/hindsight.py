"""One more round for a whole log, in which each message's choices learn from the messages that come after it.

Shapes: N messages; K choices, as in choices.py, of which S are on the shortlist; L later messages of each, which are
called "the later one".
"""

import numpy as np

from mars_model.networks.layers import Array, Layers
from mars_model.networks.links.choices import CHOICES, DISTANCE
from mars_model.networks.links.network import Config, Reading, one_round

LATER = 24
AHEAD = np.arange(1, LATER + 1)
# [K, L] Where a message's choice stands among those of the later one. CHOICES stands for out of its sight.
AMONG_THEIRS = np.minimum(DISTANCE.T + AHEAD, CHOICES)
NEARNESS = (0.7 * AHEAD**-0.7).astype(np.float32)


def with_hindsight(layers: Layers, config: Config, reading: Reading, following: Reading | None = None) -> Array:
    """[N, K] Logits. The chat goes on with `following`, or else ends."""
    parts = [reading, following] if following else [reading]
    shortlist, listed, barred, among_listed, *_ = reading.scored
    count, size = sum(len(part.links) for part in parts), config.gathered
    later = np.minimum(np.arange(len(reading.links))[:, None] + AHEAD, count)  # [N, L]
    places = later[:, None] * (CHOICES + 1) + AMONG_THEIRS[shortlist.distances]

    def seen_from_later(values: list[np.ndarray]) -> np.ndarray:
        """[N, S, L] What the later one holds of each choice, from what each part's messages hold of their own."""
        padded = np.zeros((count + 1, CHOICES + 1), np.float32)
        padded[:count, :CHOICES] = np.concatenate(values)
        return padded.take(places)

    answers_it = seen_from_later([part.links for part in parts])
    by_its_speaker = seen_from_later([part.pairs.speakers == part.pairs.speakers[:, :1] for part in parts])
    answers_its_speaker = seen_from_later([_by_speaker(part.links, part.pairs.speakers) for part in parts])
    is_like_it = seen_from_later([part.pairs.features["any_words_shared"] for part in parts])
    answers_mine, is_mine = answers_it[:, :1], by_its_speaker[:, :1]
    relations = [
        by_its_speaker * NEARNESS,
        by_its_speaker * answers_mine,
        answers_it,
        answers_its_speaker * is_mine * NEARNESS,
        answers_its_speaker * answers_mine,
        is_like_it * (answers_mine + is_mine * NEARNESS),
    ]
    # The later one's choice of this message says how the two stand to each other.
    near_choices = layers.xp.concatenate([part.choices[:, 1 : LATER + 1] for part in parts]).reshape(count * LATER, -1)
    towards_mine = layers.rows(near_choices, later.clip(max=count - 1) * LATER + AHEAD - 1)
    towards_mine = layers.join([layers.normalised(towards_mine), layers.array(answers_mine.mT)])
    offers = layers.mlp("offer_later", towards_mine, config.width, (len(relations) + 2) * size)
    offered = layers.split(offers, size)
    gathered = [layers.array(relation) @ offer for relation, offer in zip(relations, offered, strict=False)]
    overview = [
        layers.array(answers_mine) @ offered[-2],
        layers.array(NEARNESS * (later < count))[:, None] @ offered[-1],
    ]

    listed = one_round(layers, config, listed, among_listed, barred, gathered, overview)
    changes = layers.mlp("score", layers.normalised(listed), config.width // 2, 1)[..., 0]
    return reading.logits + shortlist.put(layers, 0 * reading.logits, changes)


def _by_speaker(links: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """[N, K] The sum of the links to all the messages of each choice's speaker."""
    cells = speakers * len(speakers) + np.arange(len(speakers))[:, None]
    return np.bincount(cells.ravel(), links.ravel()).take(cells)
