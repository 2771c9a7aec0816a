"""One self-contained web page on which to search and read a log's threads. Its scripts draw each view from the data."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

from mars_corpus.support.console import printable
from mars_corpus.support.pages import printable_lines, render
from mars_model.networks.links.answers import SURE
from mars_model.threads.conversations import Conversation

SIGNATURE = '<meta name="generator" content="mars-model threads">'
MOST_MESSAGES = 100_000
HERE = Path(__file__).parent
SCRIPTS = "chat words route search select parts activity people threads messages overview controls main"


def render_page(conversations: Sequence[Conversation], title: str) -> str:
    """Of all the conversations of a log."""
    scripts = [HERE / f"{name}.js" for name in SCRIPTS.split()]
    return render(HERE / "page.html", [HERE / "page.css"], scripts, title=title, chat=_data_of(conversations))


def _data_of(conversations: Sequence[Conversation]) -> dict[str, Any]:
    """As chat.js reads it. A name, a channel or a day is stored once, and is referred to by its place in `labels`."""
    labels: dict[str | None, int] = defaultdict(count().__next__)
    entries = sorted((entry for one in conversations for entry in one.entries), key=attrgetter("position"))
    threads = [
        [labels[thread[0].channel], None if question is None else thread[question].position]
        for thread, question in conversations
    ]
    messages = [
        [
            answer.thread,
            answer.reply_to if parent else None,
            labels[answer.speaker],
            labels[answer.addressee],
            int(answer.probability >= SURE),
            labels[message.day],
            message.time,
            printable_lines(message.text),
        ]
        for _, _, message, answer, parent in entries
    ]
    return {
        "labels": [label and printable(label) for label in labels],
        "bots": sorted({labels[entry.answer.speaker] for entry in entries if entry.message.bot}),
        "threads": threads,
        "messages": messages,
    }
