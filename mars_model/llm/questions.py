"""What every task gives `score_llm`: its questions, how a reply is read, and how the answers are scored."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.metrics import Score

MAX_TOKENS = 512  # of a reply, by default
CHARACTERS_A_TOKEN = 3.3  # roughly, in chat
Messages = list[dict[str, str]]


class Question(NamedTuple):
    id: str
    language: str
    candidates: int  # of responses, if any are offered
    messages: Messages
    names: list[str]  # the people that an answer may name, as the prompt calls them
    right_reply: str = ""


class Questions(ABC):
    key: list[str]  # tells this job's replies from others in the cache
    facts: Conditions
    sample_count: int
    reads_cut_off = False  # whether the start of a reply is worth anything

    def __len__(self) -> int:
        return self.sample_count

    @abstractmethod
    def __iter__(self) -> Iterator[Question]: ...

    @abstractmethod
    def read(self, question: Question, reply: str) -> tuple[Any, bool]:
        """The answer in a reply, and whether it could be read whole."""

    @abstractmethod
    def check_writable(self, predictions: Path) -> None: ...

    @abstractmethod
    def scores(self, model: str, answers: Sequence[Any], conditions: Conditions, out: Path | None) -> list[Score]:
        """Of the answers to all questions, in their order. They are also written to `out`, if given."""

    @abstractmethod
    def print(self, scores: Sequence[Score], as_json: bool, **more: Any) -> None:
        """`more` goes into each object of the JSON."""

    def preview(self) -> str:
        """The first question, and the size of the whole job."""
        first = "".join(f"--- {message['role']}\n{message['content']}\n" for message in next(iter(self)).messages)
        characters = sum(len(message["content"]) for question in self for message in question.messages)
        return (
            f"{first}\nWould send {len(self):,} requests for {self.sample_count:,} samples: {characters:,} characters, "
            f"or roughly {characters / CHARACTERS_A_TOKEN:,.0f} tokens."
        )
