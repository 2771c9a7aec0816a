"""The two tasks on a release's samples, and all in which they differ. No torch."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mars_corpus.errors import MarsError
from mars_model.evaluation.functions import Function, choices_by, replies_by
from mars_model.evaluation.generation import GeneratedReply, read_replies, reply_scores, write_replies
from mars_model.evaluation.metrics import Score
from mars_model.evaluation.predictions import Prediction, read_predictions, write_predictions
from mars_model.evaluation.splits import ScoredSplit


class Task(NamedTuple):
    """A system's answers are `Answers` in selection, and `Replies` in generation."""

    name: str
    ask: Callable[[Function, ScoredSplit], Any]
    read: Callable[[Path, ScoredSplit], Any]
    check_writable: Callable[[Path], None]
    write: Callable[[Path, ScoredSplit, Any], None]
    scores: Callable[[ScoredSplit, str, Any], list[Score]]


SELECT = Task("select", choices_by, read_predictions, Prediction.check_writable, write_predictions, ScoredSplit.scores)
GENERATE = Task("generate", replies_by, read_replies, GeneratedReply.check_writable, write_replies, reply_scores)


def task_named(name: str) -> Task:
    for task in (SELECT, GENERATE):
        if task.name == name:
            return task
    raise MarsError(f"Unknown task {name!r}. Choose {SELECT.name} or {GENERATE.name}.")


def holds_replies(path: Path) -> bool:
    """By its first line. A pipe is left unread."""
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as lines, suppress(ValueError, TypeError):
            first = json.loads(next(filter(str.strip, lines), ""))
            return "text" in first and "candidates" not in first
    return False
