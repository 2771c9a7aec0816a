"""What a context teaches by itself: which message answers, continues or follows which.

A release has far more such pairs than samples, and they include the messages that address no one. For each relation,
every later message of a batch must be told from all the others by the earlier one. The same scores then compare each
response with each message.

Shapes: B samples, C context messages, R responses.
"""

import numpy as np

from mars_model.chat.inputs import NOBODY, Inputs
from mars_model.networks.layers import Array, Layers

LOSS_WEIGHTS = {"answers": 0.3, "continues": 0.3, "follows": 0.2}
EVIDENCE_SCALE = 1 / 8


def related_texts(inputs: Inputs) -> dict[str, np.ndarray]:
    """For each relation, [pairs, 2] distinct pairs of an earlier and a later text."""
    speakers, positions = inputs.speakers, np.arange(inputs.speakers.shape[1])
    distance = positions[:, None] - positions
    is_earlier = (distance > 0) & (speakers[:, None] != NOBODY)
    same_speaker = speakers[:, :, None] == speakers[:, None]
    links = {
        "answers": inputs.addressees[:, :, None] == speakers[:, None],
        "continues": same_speaker,
        "follows": ~same_speaker & (distance == 1),
    }
    return {name: _latest_pairs(inputs.context, linked & is_earlier) for name, linked in links.items()}


def _latest_pairs(context: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """Each message with the latest that it is `linked` [B, C, C] to."""
    sample, later = np.nonzero(linked.any(2))
    earlier = context.shape[1] - 1 - linked[sample, later, ::-1].argmax(1)
    return np.unique(np.column_stack([context[sample, earlier], context[sample, later]]), axis=0)


def relation_scores(layers: Layers, name: str, earlier: Array, later: Array) -> Array:
    """[..., earlier, later] From the texts' vectors."""
    width = earlier.shape[-1] // 2
    as_earlier = layers.linear(f"relations.as_earlier.{name}", earlier, width)
    return as_earlier @ layers.linear(f"relations.as_later.{name}", later, width).mT


def relation_evidence(layers: Layers, context: Array, responses: Array) -> Array:
    """[B, C, R, relations]"""
    scores = [relation_scores(layers, name, context, responses) for name in LOSS_WEIGHTS]
    return EVIDENCE_SCALE * layers.xp.stack(scores, 3)
