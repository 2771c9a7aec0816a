"""Whom each message of a live chat is for. No torch."""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mars_corpus.chats import LiveChat, clean
from mars_corpus.errors import MarsError
from mars_model.data.conversations import read_message
from mars_model.threads.answers import REMEMBERED, Answer, Answers
from mars_model.threads.logs import Arrival
from mars_model.threads.model import LinkReader, ThreadsModel, find_model
from mars_model.threads.turns import Turn, TurnMaker

SHAPE = 'A message is {"speaker": ..., "text": ...}, and may have a "time", an "addressee" and a "reply_to".'


class Threader:
    def __init__(self, model: ThreadsModel) -> None:
        self.model = model

    @classmethod
    def from_pretrained(cls, name: str | Path | None = None) -> "Threader":
        """The model in the package, or else a folder or NAMESPACE/NAME on the Hub."""
        return cls(ThreadsModel.load(find_model(name)))

    def room(self, participants: Sequence[str] = ()) -> "Room":
        """`participants` can be addressed before they have spoken, as a bot is."""
        names = [participants] if isinstance(participants, str) else list(participants)
        if not all(isinstance(name, str) and clean(name) for name in names):
            raise MarsError(f"The participants must be names, and not {names!r:.80}.")
        return Room(self.model, names)


class Room:
    """One chat. Its memory does not grow, and it is for one thread of a program at a time."""

    def __init__(self, model: ThreadsModel, participants: Sequence[str]) -> None:
        self._chat, self._turns = LiveChat(participants), TurnMaker()
        self._links, self._answers = LinkReader(model), Answers()
        self._speakers: deque[str] = deque(maxlen=REMEMBERED)  # the latest first
        self._count = 0

    def add(self, message: Mapping[str, Any]) -> dict[str, Any]:
        """The answers for the chat's next message. See docs/threads.md."""
        read, reply_to = read_message(message, SHAPE), message.get("reply_to")
        if not clean(read.speaker):
            raise MarsError(f"The message has an empty speaker. {SHAPE}")
        if reply_to is not None and (isinstance(reply_to, bool) or reply_to not in range(self._count)):
            raise MarsError(f"reply_to {reply_to!r:.40} is no earlier message. Count the room's messages from 0.")
        (answer,) = self.extend([Arrival(read, None if reply_to is None else int(reply_to))])
        return {
            "number": self._count - 1,
            "reply_to": answer.reply_to,
            "addressee": answer.addressee,
            "thread": answer.thread,
            "probability": answer.probability,
            "link_probability": answer.link_probability,
            "addressees": [
                {"name": name, "probability": min(share, 1.0)}
                for name, share in sorted(answer.addressees.items(), key=lambda pair: -pair[1])
            ],
        }

    def extend(self, arrivals: Sequence[Arrival]) -> list[Answer]:
        """The same answers as one by one, several times as fast."""
        turns = list(map(self._turn, arrivals))
        return [
            self._answers.add(turn, probabilities, arrival.reply_to)
            for turn, probabilities, arrival in zip(turns, self._links(turns), arrivals, strict=True)
        ]

    def _turn(self, arrival: Arrival) -> Turn:
        message, reply_to, aliases = arrival
        if reply_to is not None and message.origin.reply_author is None:
            distance = self._count - reply_to
            author = self._speakers[distance - 1] if distance <= len(self._speakers) else None
            message = message._replace(origin=message.origin._replace(reply_author=author))
        turn = self._turns(self._chat.add(message, aliases))
        self._speakers.appendleft(turn.speaker)
        self._count += 1
        return turn
