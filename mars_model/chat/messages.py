"""From a user's plain dicts to messages."""

from collections.abc import Mapping
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.live import clean, when
from mars_corpus.messages import Message, Origin

LONGEST_NAME = 300  # characters, also of an id
SHAPE = 'A message is {"speaker": ..., "text": ...}, and may have a "time", an "id", an "addressee" and a "reply_to".'


def message_of(record: Any, number: int, has_ids: bool) -> Message:
    """The chat's message of that `number`. Its `reply_to` is an id once messages have ids, or else a number."""
    if not isinstance(record, Mapping) or "text" not in record:
        raise MarsError(f"{record!r:.80} is not a message. {SHAPE}")
    speaker, addressee, own_id = (_name(record, key) for key in ("speaker", "addressee", "id"))
    if not speaker or not isinstance(record["text"], str | None):
        raise MarsError(f"{record!r:.80} needs a speaker, and a text that is a string or None. {SHAPE}")
    day, time, instant = when(" ".join(str(record[key]) for key in ("day", "time") if record.get(key) is not None))

    reply_to, reply_id = record.get("reply_to"), None
    if has_ids or own_id:
        reply_to, reply_id = None, _name(record, "reply_to")
    elif reply_to is not None and (isinstance(reply_to, bool) or reply_to not in range(number)):
        raise MarsError(f"reply_to {reply_to!r:.40} is no earlier message. Count them from 0, or give each an id.")
    origin = Origin(instant, own_id, reply_id)
    return Message(number, time, speaker, record["text"] or "", addressee, reply_to, day, origin=origin)


def _name(record: Mapping[str, Any], key: str) -> str | None:
    """Platforms give people and messages numbers as often as names."""
    value = record.get(key)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise MarsError(f"{key!r} must be a string or a whole number in {record!r:.80}. {SHAPE}")
    if len(str(value)) > LONGEST_NAME:
        raise MarsError(f"{key!r} is over the limit of {LONGEST_NAME} characters in {record!r:.80}. Shorten it.")
    return None if value is None else clean(str(value)) or None
