"""A log's threads, each as a whole: its messages, whether it opens with a question, and whether anyone answered."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from mars_corpus.messages import Message
from mars_model.chat.turns import REMEMBERED
from mars_model.threads.questions import package_model
from mars_model.threads.transcript import Entry

SIGNATURE = '{"thread": 0, "channel": '  # how a file of them starts
OPENING_MESSAGES = 3
AT_ONCE = 256  # threads


class Conversation(NamedTuple):
    entries: list[Entry]
    question: int | None  # the first message of its opening that asks something

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(entry.answer.speaker for entry in self.entries))

    @property
    def answered(self) -> bool:
        return len(self.people) > 1

    def as_record(self) -> dict[str, Any]:
        """A missing time or id is "", since `datasets` takes each column's type from the first rows of a file."""
        places: dict[int | None, int] = {entry.position: at for at, entry in enumerate(self.entries)}
        messages: list[dict[str, Any]] = [
            {
                "id": message.origin.id or "",
                "line": message.line,
                "time": _time_of(message),
                "speaker": answer.speaker,
                "addressee": answer.addressee,
                "reply_to": places.get(answer.reply_to),
                "link_probability": round(answer.link_probability, 4),
                "text": message.text,
            }
            for _, _, message, answer, _ in self.entries
        ]
        return {
            "thread": self.entries[0].answer.thread,
            "channel": self.entries[0].channel,
            "start": messages[0]["time"],
            "end": messages[-1]["time"],
            "people": self.people,
            "question": self.question is not None,
            "answered": self.answered,
            "messages": messages,
            "text": "\n".join(f"{message['speaker']}: {message['text']}" for message in messages),
        }


def conversations_of(entries: Iterable[Entry]) -> Iterator[Conversation]:
    """In the order of their numbers."""
    threads = _whole_threads(entries)
    while some := list(islice(threads, AT_ONCE)):
        openings = list(map(opening_of, some))
        asks = iter(package_model().asks([entry.message.text for opening in openings for entry in opening]))
        for thread, opening in zip(some, openings, strict=True):
            questions = [at for at in range(len(opening)) if next(asks)]
            yield Conversation(thread, questions[0] if questions else None)


def opening_of(thread: Sequence[Entry]) -> list[Entry]:
    """What its first speaker says before anyone else joins, so that a greeting may come before the question."""
    return list(takewhile(lambda entry: entry.answer.speaker == thread[0].answer.speaker, thread[:OPENING_MESSAGES]))


def _whole_threads(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """A thread is let go once no reply can reach it, so a long log is never held whole."""
    threads: OrderedDict[int, list[Entry]] = OrderedDict()
    for entry in entries:
        threads.setdefault(entry.answer.thread, []).append(entry)
        while entry.position - next(iter(threads.values()))[-1].position > REMEMBERED:
            yield threads.popitem(last=False)[1]
    yield from threads.values()


def _time_of(message: Message) -> str:
    """With milliseconds, without which `datasets` would want a date in every row."""
    if not (message.day and message.time):
        return message.day or message.time
    second, millisecond = divmod(round(1000 * (message.origin.instant or 0)) % 60_000, 1000)
    return f"{message.day}T{message.time}:{second:02}.{millisecond:03}"
