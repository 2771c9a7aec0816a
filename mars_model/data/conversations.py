"""From a user's plain dicts to a model's Inputs, by the rules that built its training data. No torch."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from mars_corpus.documents.document import clean, make_document
from mars_corpus.documents.masks import mask_all
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers.sources import Source
from mars_corpus.release.schema import SAMPLE_SCHEMA
from mars_model.data.samples import INPUT_COLUMNS, Inputs, Numbering, input_arrays

CLOCK = re.compile(r"(?:^|[T ])(\d\d?):(\d\d)")
SHAPE = 'A conversation is {"context": [{"speaker": ..., "text": ...}, ...], "speaker": ..., "responses": [...]}.'


def as_row(conversation: Any, width: int) -> dict[str, Any]:
    """The conversation as a release would hold it: addresses cut, personal data masked, `width` messages."""
    context, responses = _list(conversation, "context"), _list(conversation, "responses", [])
    speaker = _text(conversation, "speaker")
    if not clean(speaker) or not all(isinstance(text, str) and clean(text) for text in responses):
        raise MarsError("The speaker and every candidate response must be text that is not empty.")

    # The responder's own lines go last, so that an address to them is understood even if they have not spoken.
    messages = [
        Message(0, _time(turn), _text(turn, "speaker"), _text(turn, "text"), _text(turn, "addressee", ""))
        for turn in context
    ]
    messages += [Message(0, "", speaker, text) for text in ("-", *responses)]
    document = make_document(Log("", None, messages), Source(), Counter())
    texts, end = mask_all(document.texts), len(document) - len(responses) - 1

    turns: list[dict[str, Any]] = []
    time = next(filter(None, document.times[max(end - width, 0) :]), "00:00")
    for at in range(max(end - width, 0), end):
        time = document.times[at] or time
        turns.append(
            {"time": time, "speaker": document.speakers[at], "addressee": document.addressees[at], "text": texts[at]}
        )
    others = dict.fromkeys(turn["speaker"] for turn in reversed(turns) if turn["speaker"] != document.speakers[end])
    return dict(zip(INPUT_COLUMNS, (turns, document.speakers[end], list(others), texts[end + 1 :]), strict=True))


def as_inputs(rows: Sequence[dict[str, Any]], language: str, width: int) -> Inputs:
    """Of rows with equally many responses. Where that is none, there is one empty response."""
    number = Numbering()
    table = pa.Table.from_pylist(rows, pa.schema(map(SAMPLE_SCHEMA.field, INPUT_COLUMNS)))
    arrays = input_arrays(table, number, width, max(len(rows[0]["responses_10"]), 1))
    return Inputs(language, list(number.numbers), **arrays)


def _field(record: Any, key: str, kind: Any, default: Any) -> Any:
    value = record.get(key) if isinstance(record, Mapping) else None
    if not isinstance(value := default if value is None else value, kind):
        raise MarsError(f"{key!r} is missing or of the wrong type in {record!r:.80}. {SHAPE}")
    return value


def _text(record: Any, key: str, default: str | None = None) -> str:
    return _field(record, key, str, default)


def _list(record: Any, key: str, default: list[Any] | None = None) -> Sequence[Any]:
    return _field(record, key, list | tuple, default)


def _time(turn: Any) -> str:
    if not (time := str(_field(turn, "time", object, ""))):
        return ""
    if not (match := CLOCK.search(time)):
        raise MarsError(f"The time {time!r:.40} has no HH:MM. Write it so, or leave it out.")
    return f"{match[1]:0>2}:{match[2]}"
