"""Rooms by name. Each is stored as a snapshot and the messages since, so it can leave memory at any moment."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.live import LiveChat, clean
from mars_corpus.messages import Message
from mars_model.room import Room
from mars_model.selector import Selector
from mars_model.service.database import Database
from mars_model.service.limits import RoomLimits
from mars_model.threader import Threader

SNAPSHOT_EVERY = 50  # messages


class NotFound(MarsError):
    pass


class TooManyRooms(MarsError):
    pass


class DamagedRoom(MarsError):
    pass


@dataclass
class OpenRoom:
    room: Room
    since_snapshot: int = 0  # messages
    last_used: float = 0


class Rooms:
    """For one thread. A change is stored before its method returns."""

    def __init__(
        self, threader: Threader, database: Database, limits: RoomLimits, selector: Selector | None = None
    ) -> None:
        self._threader, self._database, self._limits, self._selector = threader, database, limits, selector
        self._open: OrderedDict[str, OpenRoom] = OrderedDict()  # the latest used last

    def counts(self) -> dict[str, int]:
        return {"rooms": len(self._database), "rooms_in_memory": len(self._open)}

    def get(self, name: str) -> Room:
        """Only to read. An unknown room is empty."""
        return self._opened(name).room

    def configure(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The room keeps its messages, whether or not these arguments of `Threader.room` are new."""
        people = self._threader.room(**settings).reader.people
        with self._changing(name) as opened:
            if name not in self._database or opened.room.reader.people != people:
                state = opened.room.state()
                state["reader"] |= people
                opened.room = self._threader.restore_room(state, selector=self._selector)
                self._snapshot(name, opened)
            return people | {"messages": opened.room.reader.count}

    def add(self, name: str, message: Mapping[str, Any]) -> dict[str, Any]:
        with self._changing(name) as opened:
            count = opened.room.reader.count
            answer = opened.room.add(message)
            if answer["number"] < count:
                return answer
            opened.since_snapshot += 1
            # A snapshot holds masked text alone.
            if name not in self._database or opened.since_snapshot >= SNAPSHOT_EVERY or _needs_masks(message["text"]):
                self._snapshot(name, opened)
            else:
                self._database.append(name, message)
            return answer

    def edit(self, name: str, id: str, text: str | None) -> None:
        """Without a `text` it deletes. Where messages have no ids, `id` is a message's number."""
        self._check_known(name)
        keys: list[str | int] = [id, int(id)] if id.isdecimal() and id == str(int(id)) else [id]
        with self._changing(name) as opened:
            if not any(opened.room.edit(key, text) for key in keys):
                raise NotFound("The room has no message with that id. It remembers the ids of its latest messages.")
            self._snapshot(name, opened)
        self._database.erase_old_records()

    def delete(self, name: str) -> None:
        self._check_known(name)
        self._open.pop(name, None)
        self._threader.model.lexicon.pieces.forget()
        self._database.delete(name)
        self._database.erase_old_records()

    def close_idle(self) -> None:
        oldest = monotonic() - 60 * self._limits.idle_minutes
        for name in [name for name, opened in self._open.items() if opened.last_used < oldest]:
            del self._open[name]

    def _check_known(self, name: str) -> None:
        if name not in self._database:
            raise NotFound("There is no room of that name. A room begins with its PUT or its first message.")

    @contextmanager
    def _changing(self, name: str) -> Iterator[OpenRoom]:
        """A room refuses bad input before it changes. After any other failure, it goes back to what is stored."""
        if len(self._database) >= self._limits.max_rooms and name not in self._database:
            raise TooManyRooms(
                f"The server has its limit of {self._limits.max_rooms:,} rooms. Delete one, or raise --max-rooms."
            )
        try:
            yield self._opened(name)
        except Exception as error:
            if not isinstance(error, MarsError):
                self._open.pop(name, None)
            raise

    def _opened(self, name: str) -> OpenRoom:
        if name not in self._database:
            return OpenRoom(self._threader.room(selector=self._selector))
        return self._kept_open(name, self._open.get(name) or self._restored(name))

    def _restored(self, name: str) -> OpenRoom:
        try:
            snapshot, *messages = self._database.read(name)
            room = self._threader.restore_room(snapshot, selector=self._selector)
            for message in messages:
                room.add(message)
        except (MarsError, ValueError):
            raise DamagedRoom("The stored room is damaged, or from a newer M-ARS. Delete it, or upgrade.") from None
        return OpenRoom(room, len(messages))

    def _kept_open(self, name: str, opened: OpenRoom) -> OpenRoom:
        opened.last_used, self._open[name] = monotonic(), opened
        self._open.move_to_end(name)
        if len(self._open) > self._limits.rooms_in_memory:
            self._open.popitem(last=False)
        return opened

    def _snapshot(self, name: str, opened: OpenRoom) -> None:
        self._database.replace(name, opened.room.state())
        self._kept_open(name, opened).since_snapshot = 0


def _needs_masks(text: str | None) -> bool:
    masked, _ = LiveChat().read(Message(0, "", "anyone", text or ""))
    return masked.text != clean(text or "")
