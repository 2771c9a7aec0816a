"""Reading labelled chats: from logs, from a release, from annotated logs, or from chats written for a bot."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from mars_corpus.chats import open_chats
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message
from mars_corpus.options import BuildOptions
from mars_corpus.release import MANIFEST, Release
from mars_corpus.release.schema import CORPUS_SUFFIX, from_arrow
from mars_model.chat.reader import ChatReader
from mars_model.threads.labels import LabelledChat
from mars_model.threads.written import WRITTEN, read_written

ANNOTATIONS, LOGS_BESIDE = ".annotation.txt", (".raw.txt", ".jsonl")
UNKNOWN_LANGUAGE = "all"


def read_labelled(
    path: Path, options: BuildOptions, split: str = "train", complete: bool = False
) -> list[LabelledChat]:
    """With `complete`, the logs record every reply, so a message without a link starts a thread."""
    if annotations := _files(path, ANNOTATIONS):
        return [chat for file in annotations for chat in _annotated(file, options)]
    if written := _files(path, WRITTEN):
        return [chat for file in written for chat in read_written(file)]
    chats = _from_release(Release(path), split) if is_release(path) else _from_logs(path, options)
    if complete and not is_release(path):
        chats = (_completely_linked(chat) for chat in chats if any(turn.steps_back for turn in chat.turns))
    if labelled := [chat for chat in chats if chat.has_labels]:
        return labelled
    raise MarsError(f"{path} has no reply links and no addresses. See how it is read with `mars-corpus preview`.")


def is_release(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def _files(path: Path, suffix: str) -> list[Path]:
    return [path] if path.name.endswith(suffix) else sorted(path.glob(f"**/*{suffix}"))


def _from_release(release: Release, split: str) -> Iterator[LabelledChat]:
    for language in release.require((), split):
        for table in release.tables(language + CORPUS_SUFFIX, split):
            for name, messages in zip(table["document"].to_pylist(), table["messages"], strict=True):
                turns = list(map(ChatReader().turn_of, from_arrow(messages.values)))
                unlinked = {"addressee": None, "reply_to": None, "steps_back": 0}
                unrecorded = {at: turn._replace(**unlinked) for at, turn in enumerate(turns) if turn.steps_back}  # type: ignore[arg-type]
                yield LabelledChat(name, language, turns, unrecorded)


def _from_logs(path: Path, options: BuildOptions) -> Iterator[LabelledChat]:
    with open_chats(path, options, for_own_use=True) as chats:
        for channel in chats.formats:
            yield _as_typed(channel, list(chats.as_typed(channel)))


def _as_typed(name: str, messages: Sequence[tuple[Message, Sequence[str]]]) -> LabelledChat:
    reader = ChatReader()
    turns, unrecorded = [], {}
    for at, (message, aliases) in enumerate(messages):
        turns.append(turn := reader.read(message, aliases, is_masked=True))
        if turn.steps_back or message.addressee:
            origin = structs.replace(message.origin, reply_id=None, reply_author=None)
            bare = reader.addressed(structs.replace(message, addressee=None, reply_to=None, origin=origin))
            unrecorded[at] = turn._replace(addressee=bare.addressee, reply_to=None, steps_back=0)
            if bare.text[: len(turn.text)] != turn.text:  # a mention stays in the text unless it is the addressee's
                unrecorded[at] = reader.with_text(unrecorded[at], bare.text)
    return LabelledChat(name, UNKNOWN_LANGUAGE, turns, unrecorded, [message.line for message, _ in messages])


def _completely_linked(chat: LabelledChat) -> LabelledChat:
    links = {(at - turn.steps_back, at) for at, turn in enumerate(chat.turns)}
    turns = [chat.unrecorded.get(at, turn) for at, turn in enumerate(chat.turns)]
    return LabelledChat(chat.name, chat.language, turns, lines=range(len(turns)), links=links)


def _annotated(annotations: Path, options: BuildOptions) -> list[LabelledChat]:
    name = annotations.name.removesuffix(ANNOTATIONS)
    log = next((path for suffix in LOGS_BESIDE if (path := annotations.with_name(name + suffix)).is_file()), None)
    if not log:
        raise MarsError(f"{annotations} has no log beside it. Put that in {name}{' or '.join(LOGS_BESIDE)}.")
    links, annotated = set(_read_links(annotations)), list(_from_logs(log, replace(options, include_private=True)))
    for at, chat in enumerate(annotated):  # a lone channel also keeps the links of its joins and notices
        lines = set(chat.lines)
        own = {link for link in links if link[1] in lines or len(annotated) == 1}
        annotated[at] = replace(chat, name=name, language=name if log.suffix == ".jsonl" else chat.language, links=own)
    if not any(chat.is_annotated for chat in annotated):
        raise MarsError(f"{annotations} links no messages of {log.name}. A row is two line numbers, counted from 0.")
    return [chat for chat in annotated if chat.has_labels]


def _read_links(path: Path) -> Iterable[tuple[int, int]]:
    """The file counts lines from 0."""
    for number, row in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        cells = row.replace(",", " ").split()[:2]
        if len(cells) == 2 and all(map(str.isdecimal, cells)):
            yield min(map(int, cells)) + 1, max(map(int, cells)) + 1
        elif cells:
            raise MarsError(f"{path}, line {number}, is not two line numbers, as in `993 1000 -`. Fix or remove it.")
