"""Samples from the messages that address no one, which are most of a chat. They are cut from a split's contexts."""

from dataclasses import replace

import numpy as np

from mars_model.chat.inputs import NOBODY, OUTSIDER, Inputs
from mars_model.data.samples import Samples


class Unaddressed:
    """Each distinct text of a document counts once, in the context that has most messages before it."""

    def __init__(self, samples: Samples) -> None:
        self.inputs = inputs = samples.inputs
        follows_another = inputs.speakers[:, :-1] != NOBODY
        rows, before = np.nonzero(follows_another & (inputs.addressees[:, 1:] == NOBODY))
        texts, documents = inputs.context[rows, before + 1], samples.documents[rows].astype(np.int64)
        first = np.sort(np.unique(documents * len(inputs.texts) + texts, return_index=True)[1])
        self.rows, self.columns, self.texts, documents = rows[first], before[first] + 1, texts[first], documents[first]
        self.starts, self.stops = (documents.searchsorted(documents, side) for side in ("left", "right"))

    def __len__(self) -> int:
        return len(self.rows)

    def draw(self, numbers: np.ndarray, uniform: np.ndarray) -> Inputs:
        """Each one's own text is its first response. `uniform` [numbers, count] picks others from its document."""
        inputs = _before(self.inputs.take(self.rows[numbers]), self.columns[numbers])
        start, stop = self.starts[numbers, None], self.stops[numbers, None]
        true, false = self.texts[numbers, None], self.texts[start + (uniform * (stop - start)).astype(np.int64)]
        is_barred = (false[:, :, None] == np.hstack([true, inputs.context])[:, None]).any(2)
        return replace(inputs, responses=np.hstack([true, np.where(is_barred, 0, false)]))


def _before(inputs: Inputs, columns: np.ndarray) -> Inputs:
    """The chat as it stood before the message in each row's column, with that message's speaker as the responder."""
    length, rows = inputs.context.shape[1], np.arange(len(inputs))[:, None]
    earlier = np.arange(length) - length + columns[:, None]
    present = (earlier >= 0) & (inputs.speakers[rows, earlier] != NOBODY)
    speakers, addressees = inputs.speakers[rows, earlier], inputs.addressees[rows, earlier]

    speaks = (speakers[:, None] == np.arange(length + 1)[:, None]) & present[:, None]  # [rows, old slots, messages]
    latest = (speaks * np.arange(1, length + 1)).max(2)
    latest[rows, inputs.speakers[rows, columns[:, None]]] = length + 1
    old_slots = np.argsort(-latest, 1, kind="stable")
    new_slots = np.where(latest > 0, old_slots.argsort(1), OUTSIDER).astype(speakers.dtype)
    return replace(
        inputs,
        context=inputs.context[rows, earlier] * present,
        speakers=np.where(present, new_slots[rows, speakers], NOBODY),
        addressees=np.where(present, np.where(addressees < 0, addressees, new_slots[rows, addressees]), NOBODY),
        minutes=inputs.minutes[rows, earlier] * present,
        names=inputs.names[rows, old_slots] * (latest[rows, old_slots] > 0),
    )
