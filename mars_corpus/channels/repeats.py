"""Messages that a log holds twice."""

import re
from collections import Counter
from collections.abc import Hashable

from msgspec import structs

from mars_corpus.messages import Message

REPEATED = "second copy of a message"
BOUNCER = "***"
BOUNCER_MODULE = re.compile(r"\*\w+")
PLAYED_BACK_TIME = re.compile(r"^\[(\d\d:\d\d)(?::\d\d)?\] | \[(\d\d:\d\d)(?::\d\d)?\]$")


def in_playback_after(marker: str, in_playback: bool) -> bool:
    """A bouncer's markers come in pairs, in the user's language."""
    if re.search("complete|end", marker, re.IGNORECASE):
        return False
    return "playback" in marker.lower() or not in_playback


def without_playback(messages: list[Message], dropped: Counter[str]) -> list[Message]:
    """Less a bouncer's own lines, and those that it plays back which the log already has."""
    if not any(speaker.startswith("*") for speaker in {message.speaker for message in messages}):
        return messages
    kept: list[Message] = []
    said: set[tuple[str, str]] = set()
    in_playback = False
    for message in messages:
        if message.speaker == BOUNCER or BOUNCER_MODULE.fullmatch(message.speaker):
            if message.speaker == BOUNCER:
                in_playback = in_playback_after(message.text, in_playback)
                said.update((earlier.speaker, earlier.text) for earlier in kept[-2_000:])
            dropped["system line"] += 1
            continue
        if in_playback and (stamp := PLAYED_BACK_TIME.search(message.text)):
            text = PLAYED_BACK_TIME.sub("", message.text, 1)
            message = structs.replace(message, time=stamp[1] or stamp[2], text=text)
        if in_playback and (message.speaker, message.text) in said:
            dropped[REPEATED] += 1
        else:
            kept.append(message)
    return kept


def without_copies(messages: list[Message], dropped: Counter[str]) -> list[Message]:
    """One day's messages, each once.

    An id or a time to the second settles what is a copy. With times to the minute, someone may well say `ok` twice,
    so a message is a copy only if its neighbour is repeated too. With no time, only an id tells.
    """
    if len({message.origin.id for message in messages}) == len(messages):
        return messages
    keys = list(map(_identity, messages))
    counts = Counter(keys)
    if len(counts) == len(messages):
        return messages
    distinct = list(counts)
    is_repeated = [False, *(counts[key] > 1 for key in distinct), False]
    in_a_run = {key for at, key in enumerate(distinct) if is_repeated[at] or is_repeated[at + 2]}

    kept, seen = [], set()
    for message, key in zip(messages, keys, strict=True):
        is_exact = message.origin.id or (message.origin.instant or 0) % 60
        if key in seen and (message.time or message.origin.id) and (is_exact or key in in_a_run):
            dropped[REPEATED] += 1
        else:
            kept.append(message)
            seen.add(key)
    return kept


def _identity(message: Message) -> Hashable:
    return message.origin.id, message.origin.instant, message.time, message.speaker, message.text
