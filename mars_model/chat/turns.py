"""A chat's messages are read once, in order. Each becomes a Turn, which is all that the models get of it."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from datetime import date
from math import nan
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.live import LiveChat
from mars_corpus.messages import Message
from mars_model.chat.names import INSIDE, find_names, forms_of
from mars_model.chat.ngrams import MAX_CHARACTERS
from mars_model.chat.texts import Text

REMEMBERED = 10_000  # messages that a recorded reply can reach
LONGEST_SILENCE = 500  # messages; someone who has been silent for longer counts as new
ENDING = 80  # characters
MINUTES_A_DAY = 24 * 60
LATE_ARRIVAL = 180  # minutes by which a message's time may be before that of the last


class Turn(NamedTuple):
    speaker: str
    addressee: str | None  # if it was typed or recorded
    text: str  # masked, without the address, and at most MAX_CHARACTERS long
    ends: str  # the same, but a long text keeps its ENDING
    reply_to: int | None = None  # if it was recorded; counts the chat's messages from 0
    clock: int | None = None  # the minute that its day and time show
    minute: float = nan  # since the first message; it never goes back
    silence: int = LONGEST_SILENCE  # messages since the speaker's last
    in_thread_of: int | None = None  # an earlier message, where the platform records only the thread


class ChatReader:
    """`participants` can be addressed before they speak, and also by their bare name at a message's start or end."""

    def __init__(self, participants: Sequence[str] = ()) -> None:
        self.chat, self.count = LiveChat(participants), 0
        self.earlier: OrderedDict[int, Message] = OrderedDict()  # by number, without their texts
        self._numbers: dict[str | int, int] = {}  # by id, or else by line
        self._participants = [form for form in forms_of(self.chat.participants) if form.is_whole]
        self._speakers: deque[str] = deque(maxlen=LONGEST_SILENCE - 1)  # the latest first
        self._midnight, self._minute = 0, 0
        self._clock: int | None = None

    def read(self, message: Message, aliases: Sequence[str] = ()) -> Turn:
        """Of a message as it was typed. `aliases` are its speaker's other names."""
        parent = self.earlier.get(self._parent_of(message))  # type: ignore[arg-type]
        if parent and message.origin.reply_author is None:
            message = message._replace(origin=message.origin._replace(reply_author=parent.speaker))
        self.chat.meet(message.speaker, aliases)
        read, mentioned = self.chat.read(message)
        if not read.addressee:
            named = [
                name.form.person
                for name in find_names(read.text, self._participants)[0]
                if name.place != INSIDE and name.after[:1] not in ("'", "’", "-")
            ]
            invited = [person for person in mentioned if person in self.chat.participants]
            read = read._replace(addressee=next(iter(named + invited + mentioned), None))
        return self.turn_of(read._replace(addressee=None) if read.addressee == read.speaker else read)

    def turn_of(self, message: Message) -> Turn:
        """Of a message as a release stores it, with its masks and its addressee."""
        speakers = self._speakers
        silence = speakers.index(message.speaker) + 1 if message.speaker in speakers else LONGEST_SILENCE
        speakers.appendleft(message.speaker)
        text = ends = Text(message.text[:MAX_CHARACTERS])
        if len(message.text) > MAX_CHARACTERS:
            ends = Text(text[:-ENDING] + message.text[-ENDING:])
        parent = self._parent_of(message)
        self._remember(message)
        turn = Turn(message.speaker, message.addressee, text, ends, parent, *self._time_of(message), silence)
        return turn._replace(reply_to=None, in_thread_of=parent) if message.origin.reply_author == "" else turn

    def _parent_of(self, message: Message) -> int | None:
        wanted = message.origin.reply_id or message.reply_to
        return None if wanted is None else self._numbers.get(wanted)

    def _remember(self, message: Message) -> None:
        self.earlier[self.count] = message._replace(text="")
        self._numbers[message.origin.id or message.line] = self.count
        self.count += 1
        if len(self.earlier) > REMEMBERED:
            number, forgotten = self.earlier.popitem(last=False)
            if self._numbers.get(key := forgotten.origin.id or forgotten.line) == number:
                del self._numbers[key]

    def _time_of(self, message: Message) -> tuple[int | None, float]:
        if message.day:
            midnight = MINUTES_A_DAY * date.fromisoformat(message.day).toordinal()
            if self._clock is not None and not self._midnight:  # the times so far had no day
                self._clock += midnight
            self._midnight = midnight
        if not message.time:
            return None, nan
        clock = self._midnight + 60 * int(message.time[:2]) + int(message.time[3:5])
        waited = 0 if self._clock is None else int(minutes_passed(clock - self._clock))
        if waited or self._clock is None:
            self._clock = clock
        self._minute += waited
        return clock, self._minute


def minutes_passed(change: Any) -> np.ndarray:
    """From a change of the clock. A little back is a late message, and far back is midnight, or noon in old logs."""
    return np.where(change >= -LATE_ARRIVAL, np.maximum(change, 0), change % (MINUTES_A_DAY // 2))
