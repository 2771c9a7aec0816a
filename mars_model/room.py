"""One live chat. A message is read once, when it arrives, and both models work from what is kept of it."""

import json
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import structs

from mars_corpus.errors import MarsError
from mars_corpus.live import clean
from mars_corpus.messages import Message
from mars_corpus.support.files import check_replaceable, write_text
from mars_model.chat.inputs import inputs_of
from mars_model.chat.messages import message_of
from mars_model.chat.reader import ChatReader
from mars_model.chat.turns import Turn
from mars_model.networks.layers import Layers
from mars_model.networks.links.answers import Answers
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.model import LinkReader, ThreadsModel

if TYPE_CHECKING:
    from mars_model.runs import Run

FORMAT, FORMAT_VERSION = "m-ars room", 1
LONGEST_CONTEXT = 100  # messages, as in a release


class Room:
    """Its memory does not grow, and several threads of a program may call it. See docs/bots.md."""

    def __init__(self, threads: ThreadsModel | None, run: Callable[[], "Run"], reader: ChatReader) -> None:
        """Without `threads` it only ranks. `run` is first called when it does."""
        self.reader, self._run = reader, run
        self._links, self._answers = threads and LinkReader(threads), Answers()
        self._turns: deque[Turn] = deque(maxlen=LONGEST_CONTEXT)
        self._has_ids, self._lock = False, RLock()

    def add(self, message: Mapping[str, Any]) -> dict[str, Any]:
        """The answers for the chat's next message. One whose `id` the room knows is not added again."""
        with self._lock:
            read = message_of(message, self.reader.count, self._has_ids)
            number = self.reader.numbers.get(read.origin.id or "", self.reader.count)
            if number == self.reader.count:
                self._has_ids |= bool(read.origin.id)
                self.extend([read])
            return self._answer(number)

    def extend(self, messages: Iterable[Message]) -> None:
        turns = list(map(self.reader.read, messages))
        self._turns.extend(turns)
        for turn, odds in zip(turns, self._links.odds(turns) if self._links else (), strict=False):
            self._answers.add(turn, odds)
        for turn in list(self._turns)[-WINDOW - len(turns) : -WINDOW]:  # their descriptions are a fifth of a room
            for text in (turn.text, turn.ends):
                getattr(text, "known", {}).clear()

    def edit(self, id: str | int, text: str | None) -> bool:
        """Later answers go by the new text. Returns whether the room knows that message."""
        edited = message_of({"id": id, "speaker": "anyone", "text": text}, 0, has_ids=True)
        with self._lock:
            number = self.reader.numbers.get((edited.origin.id or "") if self._has_ids else id)
            if number is not None and (place := number - self.reader.count) >= -len(self._turns):
                turn = self._turns[place]
                read = self.reader.addressed(structs.replace(edited, speaker=turn.speaker))
                turn = turn._replace(addressee=read.addressee or turn.addressee)
                self._turns[place] = self.reader.with_text(turn, read.text)
                if self._links:
                    self._links.model.lexicon.pieces.forget()
                    self._links.recall(list(self._turns))
            return number is not None

    def delete(self, id: str | int) -> bool:
        """Forgets the message's text. Its speaker, time and thread stay, since replies to it may still come."""
        return self.edit(id, None)

    def state(self) -> dict[str, Any]:
        """As plain data, which `Threader.restore_room` takes."""
        with self._lock:
            links = self._links.memory.links.astype("<f4").tobytes() if self._links else b""
            return {
                "format": FORMAT,
                "format_version": FORMAT_VERSION,
                "has_ids": self._has_ids,
                "reader": self.reader.state(),
                "answers": self._answers.state(),
                "turns": [turn.state() for turn in self._turns],
                "links": b64encode(links).decode(),
            }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], threads: ThreadsModel, run: Callable[[], "Run"]) -> "Room":
        room = cls(threads, run, ChatReader.from_state(state["reader"]))
        speakers = {number: message.speaker for number, message in room.reader.earlier.items()}
        room._has_ids, room._answers = state["has_ids"], Answers.from_state(state["answers"], speakers)
        room._turns.extend(map(Turn.from_state, state["turns"]))
        assert room._links
        room._links.recall(list(room._turns), np.frombuffer(b64decode(state["links"]), "<f4"))
        return room

    def save(self, path: str | Path) -> None:
        """Into one JSON file, which `Threader.load_room` reads."""
        check_replaceable(Path(path), f'"{FORMAT}"', "a saved room")
        with self._lock:
            write_text(Path(path), json.dumps(self.state(), ensure_ascii=False, separators=(",", ":")))

    def rank(self, speaker: str, responses: Sequence[str] = (), language: str = "") -> dict[str, Any]:
        """Whom `speaker` would address next, and with which of the `responses`. See docs/using-a-model.md."""
        from mars_model.runs import outputs

        speaker = message_of({"speaker": speaker, "text": ""}, 0, has_ids=False).speaker
        if not isinstance(responses, list | tuple) or not all(map(_is_text, responses)):
            raise MarsError("The responses must be a list of texts that are not empty.")
        run = self._run()
        with self._lock:
            speaker = self.reader.chat.spelling(speaker)
            replies = [self.reader.chat.read(Message(0, "", speaker, text))[0] for text in responses]
            inputs = inputs_of(list(self._turns), speaker, [reply.text for reply in replies], run.context, language)
        ((_, output),) = outputs(run.model, inputs, run.model.prepare(inputs))
        logits = output.pairs[0] if responses else output.addressees[0, :, None]
        candidates = [inputs.texts[name] for name in inputs.names[0, 1 : inputs.slots[0]]]
        typed = [None if reply.addressee == speaker else reply.addressee for reply in replies]
        return _ranked(*_possible_pairs(logits.astype(float), candidates, typed), responses)

    def _answer(self, number: int) -> dict[str, Any]:
        answer, bot = self._answers.of(number), self.reader.bot
        parent = None if answer.reply_to is None else self.reader.earlier.get(answer.reply_to)
        parent_id = parent.key if parent and isinstance(parent.key, str) else None
        return {
            "number": number,
            "reply_to": parent_id if self._has_ids else answer.reply_to,
            "addressee": answer.addressee,
            "thread": answer.thread,
            "probability": answer.probability,
            "link_probability": answer.link_probability,
            "addressees": [{"name": name, "probability": share} for name, share in answer.addressees.items()],
            **({"for_bot": answer.is_for(bot), "bot_probability": answer.addressees.get(bot, 0.0)} if bot else {}),
        }


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(clean(value))


def _possible_pairs(logits: np.ndarray, candidates: list[str], typed: list[str | None]) -> tuple[list[str], np.ndarray]:
    """The addressees, and their logits with each response. A response's `typed` address rules out everyone else."""
    outsiders = [name for name in dict.fromkeys(typed) if name and name not in candidates]
    names = [*candidates, *outsiders]
    if not names:
        return names, logits[:1]
    pairs = logits[[*range(1, len(candidates) + 1), *(0 for _ in outsiders)]]
    for column, addressee in enumerate(typed):
        possible = [addressee] if addressee else candidates or outsiders
        pairs[[name not in possible for name in names], column] = -np.inf
    return names, pairs


def _ranked(names: list[str], logits: np.ndarray, texts: Sequence[str]) -> dict[str, Any]:
    """The answer is the likeliest pair, and the lists hold the pairs' marginals."""
    shares = Layers({}).softmax(logits.ravel()).reshape(logits.shape)
    row, column = np.unravel_index(shares.argmax(), shares.shape)
    addressees = [{"name": name, "probability": float(shares[at].sum())} for at, name in enumerate(names)]
    responses = [
        {"text": text, "index": at, "probability": float(shares[:, at].sum())} for at, text in enumerate(texts)
    ]
    return {
        "addressee": names[row] if names else None,
        "response": texts[column] if texts else None,
        "addressees": sorted(addressees, key=itemgetter("probability"), reverse=True),
        "responses": sorted(responses, key=itemgetter("probability"), reverse=True),
    }
