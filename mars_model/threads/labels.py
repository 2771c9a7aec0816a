"""Chats with what is known of their replies: people's annotations, recorded reply links, or typed addresses."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mars_corpus.chats import open_chats
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message
from mars_corpus.options import BuildOptions
from mars_corpus.release import MANIFEST, Release
from mars_corpus.release.schema import CORPUS_SUFFIX, from_arrow
from mars_model.chat.turns import ChatReader, Turn
from mars_model.threads.measures import threads_of

ANNOTATIONS, RAW = ".annotation.txt", ".raw.txt"
UNKNOWN_LANGUAGE = "all"
MARKED_TURNS = 20


@dataclass(frozen=True)
class LabelledChat:
    name: str
    language: str
    turns: list[Turn]
    lines: list[int]  # of each turn; they need be distinct only where there are links
    links: set[tuple[int, int]] = field(default_factory=set)  # (earlier, later) lines; equal where a thread starts
    is_annotated: bool = False  # if not, nothing is known of a message without a link

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        """For each labelled turn, the turns that it replies to, or itself."""
        place = {line: at for at, line in enumerate(self.lines)}
        parents = defaultdict(list)
        for earlier, later in sorted(self.links):
            if earlier in place and later in place:
                parents[place[later]].append(place[earlier])
        return dict(parents)

    @cached_property
    def threads(self) -> np.ndarray:
        """[turns] Equal for turns that the links connect."""
        return threads_of(self.links, self.lines)

    @property
    def mark(self) -> int:
        """A checksum of how it starts, by which a model knows the chats that it was trained on."""
        return zlib.crc32("\n".join(turn.text for turn in self.turns[:MARKED_TURNS]).encode())

    @property
    def has_labels(self) -> bool:
        return bool(self.parents) or (not self.is_annotated and any(turn.addressee for turn in self.turns))

    def part(self, places: slice) -> "LabelledChat":
        lines = self.lines[places]
        kept = set(lines)
        links = {(earlier, later) for earlier, later in self.links if later in kept}
        return replace(self, turns=self.turns[places], lines=lines, links=links)

    def addressees(self) -> dict[int, set[str | None]]:
        """For each labelled turn, whom it is for. None is the room. One with several parents may have several."""
        found: dict[int, set[str | None]] = {}
        for at, parents in sorted(self.parents.items()):
            turn, people = self.turns[at], set[str | None]()
            for parent in parents:
                if parent == at:
                    people.add(None)
                elif self.turns[parent].speaker != turn.speaker:
                    people.add(self.turns[parent].speaker)
                elif parent in found or self.turns[parent].addressee:
                    people |= found.get(parent) or {self.turns[parent].addressee}
            if turn.addressee or people:
                found[at] = {turn.addressee} if turn.addressee else people
        return found


def read_labelled(
    path: Path, options: BuildOptions, split: str = "train", complete: bool = False
) -> list[LabelledChat]:
    """From annotated files, from the `split` of a release, or from any logs.

    With `complete`, the logs record every reply, so a message without a link starts a thread.
    """
    annotations = [path] if path.name.endswith(ANNOTATIONS) else sorted(path.glob(f"**/*{ANNOTATIONS}"))
    if annotations:
        return [_annotated(file, options) for file in annotations]
    if is_release(path):
        chats = _from_release(Release(path), split)
    else:
        chats = _completely_linked(path, options) if complete else _from_logs(path, options)
    if labelled := [chat for chat in chats if chat.has_labels]:
        return labelled
    raise MarsError(f"{path} has no reply links and no addresses. See how it is read with `mars-corpus preview`.")


def marks_of(chats: Sequence[LabelledChat]) -> np.ndarray:
    return np.array([chat.mark for chat in chats], np.uint32)


def is_release(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def _from_release(release: Release, split: str) -> Iterator[LabelledChat]:
    for language in release.require((), split):
        for table in release.tables(language + CORPUS_SUFFIX, split):
            for name, messages in zip(table["document"].to_pylist(), table["messages"], strict=True):
                yield _with_recorded_links(name, language, from_arrow(messages.values))


def _from_logs(path: Path, options: BuildOptions) -> Iterator[LabelledChat]:
    with open_chats(path, options, for_own_use=True) as chats:
        for document in chats.documents():
            yield _with_recorded_links(document.name, UNKNOWN_LANGUAGE, document.messages)


def _with_recorded_links(name: str, language: str, messages: Sequence[Message]) -> LabelledChat:
    turns = list(map(ChatReader().turn_of, messages))
    links = {(turn.reply_to, at) for at, turn in enumerate(turns) if turn.reply_to is not None}
    return LabelledChat(name, language, _unlinked(turns), list(range(len(turns))), links)


def _completely_linked(path: Path, options: BuildOptions) -> Iterator[LabelledChat]:
    with open_chats(path, options, for_own_use=True) as chats:
        for channel in chats.formats:
            turns = _as_typed(chats.as_typed(channel))
            links = {(at if turn.in_thread_of is None else turn.in_thread_of, at) for at, turn in enumerate(turns)}
            if any(earlier != later for earlier, later in links):
                lines = list(range(len(turns)))
                yield LabelledChat(channel, UNKNOWN_LANGUAGE, _unlinked(turns), lines, links, is_annotated=True)


def _as_typed(messages: Iterable[tuple[Message, Sequence[str]]]) -> list[Turn]:
    """As a room would read them if a link gave no addressee."""
    reader = ChatReader()
    return [reader.read(one._replace(origin=one.origin._replace(reply_author="")), names) for one, names in messages]


def _unlinked(turns: Sequence[Turn]) -> list[Turn]:
    return [turn._replace(reply_to=None, in_thread_of=None) for turn in turns]


def _annotated(annotations: Path, options: BuildOptions) -> LabelledChat:
    name = annotations.name.removesuffix(ANNOTATIONS)
    log = annotations.with_name(name + RAW)
    if not log.is_file():
        raise MarsError(f"{annotations} has no log beside it. Put that in {log.name}.")
    with open_chats(log, replace(options, include_private=True)) as chats:
        messages = list(chats.as_typed(chats.channel_named(None)))
    lines, links = [message.line for message, _ in messages], set(_read_links(annotations))
    chat = LabelledChat(name, UNKNOWN_LANGUAGE, _as_typed(messages), lines, links, is_annotated=True)
    if not chat.parents:
        raise MarsError(f"{annotations} links no messages of {log.name}. A row is two line numbers, counted from 0.")
    return chat


def _read_links(path: Path) -> Iterable[tuple[int, int]]:
    """The file counts lines from 0."""
    for number, row in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        cells = row.replace(",", " ").split()[:2]
        if len(cells) == 2 and all(map(str.isdecimal, cells)):
            yield min(map(int, cells)) + 1, max(map(int, cells)) + 1
        elif cells:
            raise MarsError(f"{path}, line {number}, is not two line numbers, as in `993 1000 -`. Fix or remove it.")
