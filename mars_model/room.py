"""One live chat. A message is read once, when it arrives, and both models work from what is kept of it."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from threading import RLock
from typing import TYPE_CHECKING, Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.live import clean
from mars_corpus.messages import Message
from mars_model.chat.inputs import inputs_of
from mars_model.chat.messages import message_of
from mars_model.chat.turns import ChatReader, Turn
from mars_model.networks.layers import Layers
from mars_model.networks.links.answers import Answer, Answers
from mars_model.networks.links.model import LinkReader, ThreadsModel

if TYPE_CHECKING:
    from mars_model.runs import Run

LONGEST_CONTEXT = 100  # messages, as in a release


class Room:
    """Its memory does not grow, and several threads of a program may call it."""

    def __init__(
        self, threads: ThreadsModel | None, run: Callable[[], "Run"], participants: Sequence[str] = ()
    ) -> None:
        """Without `threads` it only ranks. `run` is first called when it does."""
        self.reader, self._run = ChatReader(participants), run
        self._links, self._answers = threads and LinkReader(threads), Answers()
        self._context: deque[Turn] = deque(maxlen=LONGEST_CONTEXT)
        self._has_ids, self._lock = False, RLock()

    def add(self, message: Mapping[str, Any]) -> dict[str, Any]:
        """The answers for the chat's next message. See docs/threads.md."""
        with self._lock:
            number = self.reader.count
            read = message_of(message, number, self._has_ids)
            self._has_ids |= bool(read.origin.id)
            (answer,) = self.extend([(read, ())])
            parent = self.reader.earlier.get(answer.reply_to)  # type: ignore[arg-type]
        return {
            "number": number,
            "reply_to": (parent and parent.origin.id) if self._has_ids else answer.reply_to,
            "addressee": answer.addressee,
            "thread": answer.thread,
            "probability": answer.probability,
            "link_probability": answer.link_probability,
            "addressees": [{"name": name, "probability": share} for name, share in answer.addressees.items()],
        }

    def extend(self, messages: Iterable[tuple[Message, Sequence[str]]]) -> list[Answer]:
        """Of messages with their speakers' other names. The answers are the same as one by one, and come faster."""
        turns = [self.reader.read(message, aliases) for message, aliases in messages]
        self._context.extend(turn for turn in turns if turn.text)
        return list(map(self._answers.add, turns, self._links(turns))) if self._links else []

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
            inputs = inputs_of(list(self._context), speaker, [reply.text for reply in replies], run.context, language)
        ((_, output),) = outputs(run.model, inputs, run.model.prepare(inputs))
        logits = output.pairs[0] if responses else output.addressees[0, :, None]
        candidates = [inputs.texts[name] for name in inputs.names[0, 1 : inputs.slots[0]]]
        typed = [None if reply.addressee == speaker else reply.addressee for reply in replies]
        return _ranked(*_possible_pairs(logits.astype(float), candidates, typed), responses)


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
