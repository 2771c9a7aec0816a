"""Made-up chats whose reply links are known."""

from pathlib import Path

from mars_model.chat.messages import message_of
from mars_model.chat.reader import ChatReader
from tests.support.logs import conversation, site_lines, write


def turns_of(messages):
    """Of the dicts that `room.add` takes."""
    reader = ChatReader()
    return [reader.read(message_of(message, at, has_ids=False)) for at, message in enumerate(messages)]


def links_of(turns):
    """Each message replies to the last one on its topic, which is its first word."""
    last = {}
    for at, (*_, text) in enumerate(turns):
        yield last.get(text.split()[0], at), at
        last[text.split()[0]] = at


def write_annotated(folder, seeds, length=60):
    for seed in seeds:
        turns = conversation(length=length, seed=seed)
        write(Path(folder, f"chat{seed}.raw.txt"), ["=== zed has joined #lab", *site_lines(turns)])
        write(
            Path(folder, f"chat{seed}.annotation.txt"), [f"{one + 1} {other + 1} -" for one, other in links_of(turns)]
        )
    return Path(folder)
