"""Gathering a stream of messages into logs, a bounded number at a time."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache

from mars_corpus.messages import Log
from mars_corpus.readers.times import EPOCH, UNDATED

HELD_MESSAGES = 50_000
CLOCKS = [[f"{hour:02}:{minute:02}" for minute in range(60)] for hour in range(24)]


class Days:
    """`log` gives the one to add to. A reader yields from `full` after each message, and from `rest` at the end.

    One that reads in runs needs only `rest`.
    """

    def __init__(self) -> None:
        self._logs: dict[tuple[str, str | None, str | None], Log] = {}
        self._held = 0

    def log(self, like: Log, day: str | None) -> Log:
        """Of the channel that the empty log `like` describes."""
        self._held += 1
        key = like.channel, like.home, day
        if key not in self._logs:
            self._logs[key] = Log(like.channel, day, [], access=like.access, home=like.home)
        return self._logs[key]

    def full(self) -> Iterable[Log]:
        return self.rest() if self._held >= HELD_MESSAGES else ()

    def rest(self) -> Iterator[Log]:
        logs, self._logs, self._held = self._logs, {}, 0
        return iter(logs.values())


def clock_of(time: datetime) -> str:
    return CLOCKS[time.hour][time.minute]


def day_of(time: datetime) -> str | None:
    return _iso_day(time.toordinal())


def instant_of(time: datetime) -> float:
    return (time - EPOCH).total_seconds()


def time_of(instant: float) -> datetime:
    """In UTC, from seconds since 1970."""
    return EPOCH + timedelta(0, instant)  # a keyword would double the time


def in_utc(time: datetime) -> datetime:
    offset = time.utcoffset()
    return time if offset is None else datetime.combine(time, time.time()) - offset  # `replace` is far slower


@lru_cache(maxsize=2**12)
def _iso_day(ordinal: int) -> str | None:
    return None if ordinal == UNDATED.toordinal() else UNDATED.fromordinal(ordinal).isoformat()
