"""A Turn is all that the models get of a message."""

from dataclasses import dataclass
from datetime import date
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from mars_model.chat.names import Form, FoundName
from mars_model.chat.texts import Text

REMEMBERED = 10_000  # messages that a recorded reply can reach
LONGEST_SILENCE = 500  # messages; someone who has been silent for longer counts as new
MINUTES_A_DAY = 24 * 60
LATE_ARRIVAL = 180  # minutes by which a message's time may be before that of the last


class Turn(NamedTuple):
    speaker: str
    addressee: str | None  # if it was typed or recorded
    text: str = ""  # masked, without the address, and at most MAX_CHARACTERS long
    ends: str = ""  # the same, but a long text keeps its ending
    reply_to: int | None = None  # if it was recorded; counts the chat's messages from 0
    clock: int | None = None  # the minute that its day and time show
    minute: float = nan  # since the first message; it never goes back
    silence: int = LONGEST_SILENCE  # messages since the speaker's last
    in_thread_of: int | None = None  # an earlier message, where the platform records only the thread
    steps_back: int = 0  # to the message of `reply_to`
    second: float = nan  # since 1970, if its time has seconds
    names: tuple[FoundName, ...] = ()  # of the other people, where they stand in `ends`
    bot: str | None = None  # the room's

    def state(self) -> dict[str, Any]:
        """As plain data. A name is its form and its span in `ends`."""
        names = [[*name.form, len(name.before), len(name.before) + len(name.typed)] for name in self.names]
        known = {key: value for key, value in self._asdict().items() if not (isinstance(value, float) and isnan(value))}
        return known | {
            "text": str(self.text),
            "ends": "" if self.ends == self.text else str(self.ends),
            "names": names,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Turn":
        text = Text(state["text"])
        ends = Text(state["ends"]) or text
        names = [
            FoundName(Form(*form), ends[:start], ends[end:], ends[start:end]) for *form, start, end in state["names"]
        ]
        return cls(**state)._replace(text=text, ends=ends, names=tuple(names))


@dataclass
class Clock:
    """A chat's time, in minutes."""

    midnight: int = 0  # of the latest day that a message gave
    latest: int | None = None
    elapsed: int = 0

    def read(self, day: str | None, time: str) -> tuple[int | None, float]:
        """The next turn's `clock` and `minute`."""
        if day:
            midnight = MINUTES_A_DAY * date.fromisoformat(day).toordinal()
            if self.latest is not None and not self.midnight:  # the times so far had no day
                self.latest += midnight
            self.midnight = midnight
        if not time:
            return None, nan
        clock = self.midnight + 60 * int(time[:2]) + int(time[3:5])
        change = 0 if self.latest is None else clock - self.latest
        waited = change if change >= 0 else int(minutes_passed(change))
        if waited or self.latest is None:
            self.latest = clock
        self.elapsed += waited
        return clock, self.elapsed


def minutes_passed(change: Any) -> np.ndarray:
    """From a change of the clock. A little back is a late message, and far back is midnight, or noon in old logs."""
    return np.where(change >= -LATE_ARRIVAL, np.maximum(change, 0), change % (MINUTES_A_DAY // 2))
