"""What a model for addressee and response selection is given, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mars_model.chat.turns import MINUTES_A_DAY, Turn

NOBODY, OUTSIDER = -1, -2  # in place of a slot: no one, and someone who does not speak in the context
INPUT_ARRAYS = ("context", "speakers", "addressees", "minutes", "names", "responses")


@dataclass
class Inputs:
    """All that a model may see. Slot 0 is the responder, and slot k the k-th addressee candidate.

    Contexts end in the last column. Text 0 is empty, and pads.
    """

    language: str
    texts: list[str]
    context: np.ndarray  # [N, C] texts
    speakers: np.ndarray  # [N, C] slots; NOBODY where padded
    addressees: np.ndarray  # [N, C] slots, NOBODY or OUTSIDER
    minutes: np.ndarray  # [N, C] since the midnight before the context's first day
    names: np.ndarray  # [N, C + 1] texts: each slot's nick
    responses: np.ndarray  # [N, R] texts
    is_for_nobody: np.ndarray | bool = False  # [N] Training sets it, and then needs the logits of slot 0 alone.

    def __len__(self) -> int:
        return len(self.context)

    def take(self, rows: np.ndarray | slice, responses: np.ndarray | None = None) -> "Inputs":
        arrays = {name: getattr(self, name)[rows] for name in INPUT_ARRAYS}
        if responses is not None:
            arrays["responses"] = responses
        return Inputs(self.language, self.texts, **arrays)

    def followed_by(self, other: "Inputs") -> "Inputs":
        """With the rows of `other`, which is over the same texts."""
        arrays = {name: np.vstack([getattr(self, name), getattr(other, name)]) for name in INPUT_ARRAYS}
        return Inputs(self.language, self.texts, **arrays)

    def latest(self, count: int) -> "Inputs":
        """With only the last `count` messages, and as candidates only their speakers, who keep their slots."""
        speakers, addressees, names = self.speakers[:, -count:], self.addressees[:, -count:], self.names[:, : count + 1]
        last_slot = speakers.max(1, keepdims=True, initial=0)
        return replace(
            self,
            context=self.context[:, -count:],
            speakers=speakers,
            addressees=np.where(addressees > last_slot, OUTSIDER, addressees),
            minutes=self.minutes[:, -count:],
            names=names * (np.arange(names.shape[1]) <= last_slot),
        )

    def with_own_texts(self) -> tuple["Inputs", np.ndarray]:
        """The same rows over a list of their own texts alone, and those texts' present numbers."""
        numbers = np.unique(np.append(0, np.hstack([self.context, self.names, self.responses])))
        renumbered = replace(
            self,
            texts=[self.texts[number] for number in numbers.tolist()],
            context=numbers.searchsorted(self.context),
            names=numbers.searchsorted(self.names),
            responses=numbers.searchsorted(self.responses),
        )
        return renumbered, numbers

    @property
    def slots(self) -> np.ndarray:
        """[N] How many slots each row uses."""
        return np.maximum(self.speakers.max(1), 0).astype(np.int64) + 1

    @property
    def unused_slots(self) -> np.ndarray:
        """[N, A] where A is the most slots of any row."""
        return np.arange(self.slots.max()) >= np.where(self.is_for_nobody, 1, self.slots)[:, None]


@dataclass
class Output:
    """Logits for B samples, A slots and R responses. Slot 0 stands for "someone who is not in the context"."""

    pairs: Any  # [B, A, R]
    addressees: Any  # [B, A] without regard to the responses
    features: Any = None  # [B, feature_width] what the critics of `wgan` see


def inputs_of(turns: Sequence[Turn], speaker: str, responses: Sequence[str], length: int, language: str = "") -> Inputs:
    """One row, as a release with contexts of `length` would hold it. Without responses, it has an empty one."""
    turns = [turn for turn in turns if turn.text][-length:]
    names = list(dict.fromkeys([speaker, *(turn.speaker for turn in reversed(turns))]))
    slots: dict[str | None, int] = {None: NOBODY, **{name: slot for slot, name in enumerate(names)}}
    numbers, padding = {"": 0}, length - len(turns)

    def numbered(texts: Sequence[str]) -> list[int]:
        return [numbers.setdefault(text, len(numbers)) for text in texts]

    rows = {
        "context": [0] * padding + numbered([turn.text for turn in turns]),
        "speakers": [NOBODY] * padding + [slots[turn.speaker] for turn in turns],
        "addressees": [NOBODY] * padding + [slots.get(turn.addressee, OUTSIDER) for turn in turns],
        "minutes": [0] * padding + _minutes(turns),
        "names": numbered(names) + [0] * (length + 1 - len(names)),
        "responses": numbered(responses or [""]),
    }
    return Inputs(language, list(numbers), **{name: np.array([row]) for name, row in rows.items()})


def _minutes(turns: Sequence[Turn]) -> list[int]:
    """A message without a time takes that of the one before it, or else the first that is known."""
    minutes = [next((turn.clock for turn in turns if turn.clock is not None), 0)]
    for turn in turns:
        minutes.append(minutes[-1] if turn.clock is None else turn.clock)
    midnight = min(minutes) // MINUTES_A_DAY * MINUTES_A_DAY
    return [minute - midnight for minute in minutes[1:]]


def spread(size: int, most: int, run: int = 8) -> np.ndarray:
    """At most `most` of `size` rows, in evenly spaced runs."""
    if size <= most:
        return np.arange(size)
    starts = np.linspace(0, size - run, max(most // run, 1)).astype(np.int64)
    return np.unique(np.maximum(starts[:, None] + np.arange(run), 0))
