"""Threading a whole log: what `mars-model threads` does, for Python too."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from mars_corpus.chats import Chats, open_chats
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.support.console import progress
from mars_corpus.support.files import check_distinct, check_replaceable, write_text, written_aside
from mars_corpus.support.workers import Workers
from mars_model.threader import Threader
from mars_model.threads import page
from mars_model.threads.conversations import SIGNATURE, Conversation, conversations_of
from mars_model.threads.stretches import stretch_size
from mars_model.threads.transcript import Entry, entries_of

Record = TypeVar("Record", Entry, Conversation)


@dataclass(frozen=True)
class Outputs:
    """The files to write. They are checked before any work starts."""

    out: Path | None = None
    conversations: Path | None = None
    html: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.out, self.conversations, self.html) if path]

    def check(self, log: Path) -> None:
        check_distinct(log, *self.paths)
        if self.out:
            check_replaceable(self.out, '"link_probability": ', "a list of answers")
        if self.conversations:
            check_replaceable(self.conversations, SIGNATURE, "a list of conversations")
        if self.html:
            check_replaceable(self.html, page.SIGNATURE, "a page")


@dataclass(frozen=True)
class ThreadedLog:
    path: Path
    chats: Chats
    channels: list[str]
    most_messages: int
    entries: Iterator[Entry]  # can be read once

    def notes(self) -> Iterable[str]:
        """On what was left out, once the entries have been read."""
        return self.chats.account.notes() if self.channels else [f"{self.path} has no messages."]

    def write(self, outputs: Outputs) -> None:
        total = self.most_messages
        if outputs.html and total > page.MOST_MESSAGES:
            raise MarsError(
                f"{self.path} has {total:,} messages, over a page's limit of {page.MOST_MESSAGES:,}. "
                "Choose a --channel or fewer days, or use --out or --conversations."
            )
        with ExitStack() as stack:
            entries = _counted(self.entries, stack.enter_context(progress("Reading messages", total)))
            entries = _written(entries, outputs.out, stack)
            threads = _written(conversations_of(entries), outputs.conversations, stack)
            if outputs.html:
                write_text(outputs.html, page.render_page(list(threads), self.path.resolve().name))
            for _ in threads if outputs.conversations else entries:
                pass


@contextmanager
def open_threads(
    log: str | Path,
    options: BuildOptions | None = None,
    *,
    channel: str | None = None,
    model: str | Path | None = None,
    participants: Sequence[str] = (),
    live: bool = False,
    workers: int = 1,
) -> Iterator[ThreadedLog]:
    """Of anything that `build` reads. `options` say how it is read, and the rest are those of `mars-model threads`."""
    threader = Threader.from_pretrained(model)
    with open_chats(log, options, for_own_use=True) as chats:
        channels = [chats.channel_named(channel)] if channel else list(chats.formats)
        total = sum(map(chats.most_messages, channels))
        stretch = stretch_size(total)
        with Workers(min(workers, ceil(total / stretch)), threader.model) as pool:
            entries = entries_of(pool, chats, channels, stretch, participants, live)
            yield ThreadedLog(Path(log), chats, channels, total, entries)


def read_conversations(log: str | Path, options: BuildOptions | None = None, **more: Any) -> Iterator[dict[str, Any]]:
    """The objects that `mars-model threads --conversations` writes. It takes the arguments of `open_threads`."""
    with open_threads(log, options, **more) as threaded:
        yield from map(Conversation.as_record, conversations_of(threaded.entries))


def _counted(entries: Iterator[Entry], advance: Callable[[int], None]) -> Iterator[Entry]:
    for entry in entries:
        advance(1)
        yield entry


def _written(records: Iterator[Record], path: Path | None, stack: ExitStack) -> Iterator[Record]:
    """Passes them on, and writes each as a line of `path`, which is complete when `stack` closes."""
    file = path and stack.enter_context(stack.enter_context(written_aside(path)).open("w", encoding="ascii"))
    for record in records:
        if file:
            file.write(json.dumps(record.as_record()) + "\n")
        yield record
