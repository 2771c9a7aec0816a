"""A Python function as a system. It gets plain questions, which hold no answer. No torch."""

import importlib.util
import re
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pydantic

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import SIZES
from mars_corpus.support.console import progress
from mars_corpus.support.files import digest_of
from mars_model.evaluation.generation import Replies, replies_of
from mars_model.evaluation.lines import fault_in
from mars_model.evaluation.predictions import Prediction, choices_of
from mars_model.evaluation.splits import Answers, Sample, ScoredSplit

Function = Callable[[Any], Any]
IN_A_FILE = re.compile(r"(.+\.py)(?::(\w*))?")
ANSWER_KEYS = ("addressee", "response", "scores")
CHOICE = 'Return {"addressee": a nick or None, "response": a position from 0}, or "scores" in place of "response".'
REPLY = 'Return the reply as a string, or as {"text": ...}.'
BATCHES_AT_ONCE = 64


@dataclass(frozen=True)
class Batched:
    function: Function
    size: int

    def __call__(self, questions: Sequence[Mapping[str, Any]]) -> Any:
        return self.function(questions)


def batched(function: Function | None = None, *, size: int = 32) -> Any:
    """Marks a function that takes a list of up to `size` questions, and returns a list of their answers."""
    if size < 1 or not (function is None or callable(function)):
        raise MarsError("Write @batched, or @batched(size=N) with N of at least 1.")
    return partial(batched, size=size) if function is None else Batched(function, size)


def name_of(function: Function) -> str:
    function = function.function if isinstance(function, Batched) else function
    return getattr(function, "__name__", type(function).__name__)


def is_function(source: str) -> bool:
    return bool(IN_A_FILE.fullmatch(source))


def load_function(source: str) -> Function:
    """From FILE.py:NAME. The file can import its neighbours, as it could if it were run."""
    file, name = IN_A_FILE.findall(source)[0]
    path = Path(file).resolve()
    if not path.is_file():
        raise MarsError(f"There is no file {file}. A function is named as FILE.py:NAME.")
    if not name:
        raise MarsError(f"Name the function in {file}, as in {file}:choose.")
    spec = importlib.util.spec_from_file_location(f"system_{digest_of(str(path))[:16]}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    with _their_code(f"Loading {file}"):
        spec.loader.exec_module(module)
    if not callable(function := getattr(module, name, None)):
        raise MarsError(f"{file} has no function called {name}. Check the name after the colon.")
    return function


def choices_by(function: Function, split: ScoredSplit) -> Answers:
    """The ten candidates are offered before the two, which would give away that the other eight are false."""
    given = {}
    for language, rows in _in_turn(function, split):
        for size in sorted(SIZES, reverse=True):
            questions = [
                _question(row, language)
                | {"addressee_candidates": [*row["addressee_candidates"]], "responses": [*row[f"responses_{size}"]]}
                for row in rows
            ]
            for row, answer in zip(rows, _ask(function, questions, rows), strict=True):
                given[row["id"], size] = _prediction(function, answer, row, size)
    return Answers(choices_of(split, given), {"context": split.context_length})


def replies_by(function: Function, split: ScoredSplit) -> Replies:
    texts = {}
    for language, rows in _in_turn(function, split):
        questions = [_question(row, language) | {"addressee": row["addressee"]} for row in rows]
        for row, answer in zip(rows, _ask(function, questions, rows), strict=True):
            text = answer.get("text") if isinstance(answer, Mapping) else answer
            if not isinstance(text, str):
                raise _malformed(function, answer, row, "that is no text", REPLY)
            texts[row["id"]] = text
    return replies_of(split, texts, {"context": split.context_length})


def batches(rows: Iterable[Sample], size: int) -> Iterator[list[Sample]]:
    """A sample's answer stands in the contexts of the next ones, so those go into other batches."""
    rows = iter(rows)
    while some := list(islice(rows, size * BATCHES_AT_ONCE)):
        made: list[tuple[list[Sample], set[Any], set[Any]]] = []  # each with its contexts' messages and its answers
        for row in some:
            context = {(turn["speaker"], turn["text"]) for turn in row["context"]}
            answer = row["speaker"], row["responses_2"][row["label_2"]]
            for batch, contexts, answers in made:
                if len(batch) < size and answer not in contexts and answers.isdisjoint(context):
                    batch.append(row)
                    contexts |= context
                    answers.add(answer)
                    break
            else:
                made.append(([row], context, {answer}))
        yield from (batch for batch, *_ in made)


def _in_turn(function: Function, split: ScoredSplit) -> Iterator[tuple[str, list[Sample]]]:
    with progress(f"Asking {name_of(function)}", len(split)) as advance:
        for language in split.samples:
            for rows in batches(split.rows(language), function.size if isinstance(function, Batched) else 1):
                yield language, rows
                advance(len(rows))


def _question(row: Sample, language: str) -> dict[str, Any]:
    """A copy, which the function may change."""
    return {"language": language, "context": list(map(dict, row["context"])), "speaker": row["speaker"]}


def _ask(function: Function, questions: list[dict[str, Any]], rows: Sequence[Sample]) -> list[Any]:
    name = name_of(function)
    if not isinstance(function, Batched):
        with _their_code(f"For the sample {rows[0]['id']}, {name}"):
            return [function(questions[0])]
    with _their_code(f"For the batch that starts with {rows[0]['id']}, {name}"):
        answers = function(questions)
        answers = list(answers) if isinstance(answers, Iterable) and not isinstance(answers, Mapping | str) else answers
    if not isinstance(answers, list) or len(answers) != len(rows):
        raise MarsError(
            f"{name} got {len(rows)} questions and returned {reprlib.repr(answers)}. "
            "Return a list with one answer for each, in their order."
        )
    return answers


def _prediction(function: Function, answer: Any, row: Sample, size: int) -> Prediction:
    if not isinstance(answer, Mapping):
        raise _malformed(function, answer, row, "that is no dict", CHOICE)
    plain = {key: _plain(answer[key]) for key in ANSWER_KEYS if key in answer}
    try:
        return Prediction.model_validate({"id": row["id"], "candidates": size, **plain}, strict=True)
    except pydantic.ValidationError as error:
        raise _malformed(function, answer, row, fault_in(error), CHOICE) from None


def _plain(value: Any) -> Any:
    """The numbers and arrays of numpy and torch become Python's own."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _malformed(function: Function, answer: Any, row: Sample, fault: str, remedy: str) -> MarsError:
    returned = f"For the sample {row['id']}, {name_of(function)} returned {reprlib.repr(answer)}"
    return MarsError(f"{returned} ({fault}). {remedy}")


@contextmanager
def _their_code(what: str) -> Iterator[None]:
    """What it prints stays out of our results, and what it raises becomes one line that says where."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [one for one in frames if one.filename != __file__ and not one.filename.startswith("<frozen")]
        own = [one for one in theirs if one.filename == theirs[0].filename]  # and not the libraries that it calls
        where = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
        raise MarsError(f"{what} raised {type(error).__name__}{where}: {error}. Nothing is scored.") from error
