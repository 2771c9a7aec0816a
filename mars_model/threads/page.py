"""One self-contained web page on which a reader can follow a thread, or see who talks to whom."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from mars_corpus.support.console import printable
from mars_model.threads.transcript import Entry

SIGNATURE = '<meta name="generator" content="mars-model threads">'
MOST_MESSAGES = 100_000
LISTED_PAIRS = 300


class ShownMessage(NamedTuple):
    entry: Entry
    thread: int  # over all channels
    pair: int | None
    parent: int | None  # a row's position


def render_page(entries: Sequence[Entry], title: str) -> str:
    threads: dict[tuple[str, int], int] = {}
    pairs: dict[tuple[str, ...], int] = {}
    first_of_channel: dict[str, int] = {}
    rows = []
    for at, entry in enumerate(entries):
        answer, start = entry.answer, first_of_channel.setdefault(entry.channel, at)
        thread = threads.setdefault((entry.channel, answer.thread), len(threads))
        pair = (
            pairs.setdefault(tuple(sorted([answer.speaker, answer.addressee])), len(pairs))
            if answer.addressee
            else None
        )
        rows.append(ShownMessage(entry, thread, pair, None if answer.reply_to is None else start + answer.reply_to))

    sizes, openings = Counter(row.thread for row in rows), {row.thread: row for row in reversed(rows)}
    talk, names = Counter(row.pair for row in rows if row.pair is not None), list(pairs)
    script = Path(__file__).with_name("page.js").read_text("utf-8")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mars_model", "threads"), autoescape=True, trim_blocks=True
    )
    environment.filters["printable"] = lambda text: "\n".join(map(printable, text.split("\n")))
    return environment.get_template("page.html").render(
        title=title,
        rows=rows,
        threads=[(openings[thread], size) for thread, size in sizes.items() if size > 1],
        pairs=[(pair, names[pair], count) for pair, count in talk.most_common(LISTED_PAIRS)],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
