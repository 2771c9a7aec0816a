"""A message as the threads model reads it."""

from collections import deque
from datetime import date
from math import nan
from typing import NamedTuple

from mars_corpus.messages import Message
from mars_model.data.ngrams import MAX_CHARACTERS
from mars_model.data.samples import MINUTES_A_DAY

WINDOW = 60  # earlier messages that one can reply to
LONGEST_SILENCE = 500  # messages; someone who has been silent for longer counts as new
LATE_ARRIVAL = 5  # minutes by which a message's time may be before that of the last
ENDING = 80  # characters that are kept of a long text's end


class Turn(NamedTuple):
    speaker: str
    addressee: str | None  # if it was typed or recorded
    text: str
    minute: float  # since the first message; nan if it has no time
    silence: int  # messages since the speaker's last


PADDING = Turn("", None, "", nan, LONGEST_SILENCE)


class TurnMaker:
    """Takes a chat's messages in order."""

    def __init__(self) -> None:
        self._speakers: deque[str] = deque(maxlen=LONGEST_SILENCE - 1)  # the latest first
        self._last_timed: Message | None = None
        self._minute = 0

    def __call__(self, message: Message) -> Turn:
        speakers = self._speakers
        silence = speakers.index(message.speaker) + 1 if message.speaker in speakers else LONGEST_SILENCE
        speakers.appendleft(message.speaker)
        if message.time:
            self._minute += minutes_between(self._last_timed or message, message)
            self._last_timed = message
        text = message.text
        if len(text) > MAX_CHARACTERS:
            text = text[: MAX_CHARACTERS - ENDING] + text[-ENDING:]
        return Turn(message.speaker, message.addressee, text, self._minute if message.time else nan, silence)


def minutes_between(earlier: Message, later: Message) -> int:
    """A clock that goes back may be one of 12 hours, as in old logs, or may have passed an unmarked midnight."""
    minutes = _since_midnight(later.time) - _since_midnight(earlier.time)
    if earlier.day and later.day and earlier.day != later.day:
        minutes += MINUTES_A_DAY * (date.fromisoformat(later.day) - date.fromisoformat(earlier.day)).days
    return max(minutes, 0) if minutes >= -LATE_ARRIVAL else minutes % (MINUTES_A_DAY // 2)


def _since_midnight(time: str) -> int:
    return 60 * int(time[:2]) + int(time[3:5])
