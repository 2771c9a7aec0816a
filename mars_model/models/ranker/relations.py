"""What a context teaches by itself: which message answers, continues or follows which.

A release has far more such pairs than samples, and they include the messages that address no one. For each relation,
every later message of a batch must be told from all the others by the earlier one. The same scores then compare each
response with each message.

Shapes: B samples, C context messages, R responses.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from mars_model.data.samples import NOBODY, Inputs
from mars_model.models.base import Send

LOSS_WEIGHTS = {"answers": 0.3, "continues": 0.3, "follows": 0.2}
LOGIT_SCALE, EVIDENCE_SCALE = 1 / 4, 1 / 8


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


class Relations(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.as_earlier = nn.ModuleDict({name: nn.Linear(width, width // 2) for name in LOSS_WEIGHTS})
        self.as_later = nn.ModuleDict({name: nn.Linear(width, width // 2) for name in LOSS_WEIGHTS})

    def forward(self, context: Tensor, responses: Tensor) -> Tensor:
        """[B, C, R, relations]"""
        scores = [self.as_earlier[name](context) @ self.as_later[name](responses).mT for name in LOSS_WEIGHTS]
        return EVIDENCE_SCALE * torch.stack(scores, 3)

    def loss(self, vectors: Tensor, related: Mapping[str, np.ndarray], send: Send) -> Tensor:
        """From `vectors` [texts, width]. A relation with no pair in the batch adds 0."""
        losses = []
        for name, pairs in related.items():
            earlier, later = embedding(send(pairs), vectors).unbind(1)
            logits = LOGIT_SCALE * self.as_earlier[name](earlier) @ self.as_later[name](later).T
            summed = cross_entropy(logits.float(), send(np.arange(len(pairs))), reduction="sum")
            losses.append(LOSS_WEIGHTS[name] * summed / max(len(pairs), 1))
        return torch.stack(losses).sum()
