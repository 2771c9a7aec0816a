"""From a user's plain dicts to a model's Inputs, by the rules that built its training data. No torch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from mars_corpus.chats import as_stored, clean, day_and_time
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message
from mars_corpus.release.numbers import TextNumbers
from mars_corpus.release.schema import SAMPLE_SCHEMA
from mars_model.data.samples import INPUT_COLUMNS, Inputs, input_arrays

SHAPE = 'A conversation is {"context": [{"speaker": ..., "text": ...}, ...], "speaker": ..., "responses": [...]}.'


class Conversation(NamedTuple):
    row: dict[str, Any]  # of INPUT_COLUMNS, as a release would hold it: addresses cut and personal data masked
    responses: Sequence[str]  # as they were given
    typed_addressees: list[str | None]  # of each response
    language: str


def read_conversation(conversation: Any, width: int) -> Conversation:
    """Keeps the last `width` messages."""
    context = [read_message(turn, SHAPE) for turn in _field(conversation, "context", list | tuple, None, SHAPE)]
    responses = _field(conversation, "responses", list | tuple, [], SHAPE)
    speaker = _field(conversation, "speaker", str, None, SHAPE)
    if not clean(speaker) or not all(isinstance(text, str) and clean(text) for text in responses):
        raise MarsError("The speaker and every candidate response must be text that is not empty.")

    # The responder gets a message in any case, so that an address to them is understood even if they have not spoken.
    own = [Message(0, "", speaker, text) for text in ("-", *responses)]
    messages = as_stored(context + own)
    turns = _with_times(messages[: -len(own)][-width:])
    responder, *replies = messages[-len(own) :]
    others = dict.fromkeys(turn.speaker for turn in reversed(turns) if turn.speaker != responder.speaker)
    row = {
        "context": [turn._asdict() for turn in turns],
        "speaker": responder.speaker,
        "addressee_candidates": list(others),
        "responses_10": [reply.text for reply in replies],
    }
    typed = [None if reply.addressee == responder.speaker else reply.addressee for reply in replies]
    return Conversation(row, responses, typed, str(conversation.get("language", "")))


def read_message(turn: Any, shape: str) -> Message:
    """`time` is empty if the dict has none. `shape` tells the user what is expected."""
    day, time = day_and_time(f"{_field(turn, 'day', object, '', shape)} {_field(turn, 'time', object, '', shape)}")
    return Message(
        line=0,
        time=time,
        speaker=_field(turn, "speaker", str, None, shape),
        text=_field(turn, "text", str, None, shape),
        addressee=_field(turn, "addressee", str, "", shape) or None,
        day=day,
    )


def as_inputs(conversations: Sequence[Conversation], width: int) -> Inputs:
    """Of conversations with one language and equally many responses. Where that is none, there is an empty one."""
    number = TextNumbers()
    schema = pa.schema(map(SAMPLE_SCHEMA.field, INPUT_COLUMNS))
    table = pa.Table.from_pylist([conversation.row for conversation in conversations], schema)
    arrays = input_arrays(table, number, width, max(len(conversations[0].responses), 1))
    return Inputs(conversations[0].language, list(number.numbers), **arrays)


def _field(record: Any, key: str, kind: Any, default: Any, shape: str) -> Any:
    value = record.get(key) if isinstance(record, Mapping) else None
    if value is None:
        value = default
    if not isinstance(value, kind):
        raise MarsError(f"{key!r} is missing or of the wrong type in {record!r:.80}. {shape}")
    return value


def _with_times(turns: list[Message]) -> list[Message]:
    """A message without a time or a day takes that of the one before it, or else the first that is known."""
    time = next((turn.time for turn in turns if turn.time), "00:00")
    day = next((turn.day for turn in turns if turn.day), None)
    timed = []
    for turn in turns:
        time, day = turn.time or time, turn.day or day
        timed.append(turn._replace(time=time, day=day))
    return timed
