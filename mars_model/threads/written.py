"""Chats that were written to teach or test a model, in which every message says whom it is for. See docs/threads.md."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_model.chat.messages import message_of
from mars_model.chat.reader import ChatReader
from mars_model.threads.labels import LabelledChat

WRITTEN = ".chats.txt"
SHAPE = "A chat starts with `# LANGUAGE|BOT|ALIAS, ALIAS`, and each message is `SECONDS|SPEAKER|BACK|ADDRESSEE|TEXT`."
START = datetime(2026, 1, 1, 9, 0, 7, tzinfo=UTC)


def read_written(path: Path) -> Iterator[LabelledChat]:
    for number, block in enumerate(("\n" + path.read_text("utf-8-sig", "replace")).split("\n# ")[1:], 1):
        header, *rows = ([cell.strip() for cell in line.split("|", 4)] for line in block.splitlines() if line.strip())
        try:
            yield _chat(f"{path.name}, chat {number}", header, rows)
        except (ValueError, OverflowError):
            raise MarsError(f"{path}, chat {number}, has a line of another shape. {SHAPE}") from None


def _chat(name: str, header: list[str], rows: list[list[str]]) -> LabelledChat:
    _, bot, aliases = header
    reader = ChatReader(bot=bot or None, aliases=[alias.strip() for alias in aliases.split(",") if alias.strip()])
    turns, links, stated = [], set(), {}
    for at, (seconds, speaker, back, addressee, text) in enumerate(rows):
        message = {"speaker": speaker, "text": text, "time": START + timedelta(seconds=int(seconds))}
        turns.append(reader.read(message_of(message, at, has_ids=False)))
        links.add((max(at - abs(int(back)), 0), at))
        stated[at] = None if addressee == "-" else addressee
    return LabelledChat(name, "written", turns, lines=range(len(turns)), links=links, stated=stated)
