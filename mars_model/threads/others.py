"""Another system's reply links, for `score-threads --links`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import pydantic

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_model.evaluation.lines import name_some
from mars_model.threads.labels import LabelledChat
from mars_model.threads.sources import ANNOTATIONS, LOGS_BESIDE

SUFFIXES = (ANNOTATIONS, *LOGS_BESIDE, ".ascii.txt", ".txt")
ROW = re.compile(r"(?:(.+):)?\s*(\d{1,9})[\s,]+(\d{1,9})(?:[\s,].*)?")
FORM = 'A line is {"line": 1203, "reply_to": 1198 or null}, counted from 1, or a row such as `993 1000 -`, from 0.'
Parents = dict[int, int]  # the line that each line replies to, or itself


class Link(pydantic.BaseModel):
    line: pydantic.PositiveInt
    reply_to: pydantic.PositiveInt | None


def read_systems(paths: Sequence[Path], data: Path, chats: Sequence[LabelledChat]) -> dict[str, list[Parents]]:
    """By path, each system's links in the annotated ones among `chats`, which were read from `data`."""
    if paths and not (data.name.endswith(ANNOTATIONS) or any(data.glob(f"**/*{ANNOTATIONS}"))):
        raise MarsError(f"--links needs annotated logs, and {data} has no NAME{ANNOTATIONS}. See docs/scoring.md.")
    annotated = [chat for chat in chats if chat.is_annotated]
    return {f"links of {path}": read_links(path, annotated) for path in paths}


def read_links(path: Path, chats: Sequence[LabelledChat]) -> list[Parents]:
    """For each of these annotated chats. `path` is a folder with a file for each, or one file."""
    names = list(dict.fromkeys(chat.name for chat in chats))
    files = [file for file in sorted(path.rglob("*")) if _chat_of(file.name) in names] if path.is_dir() else [path]
    found: dict[str, Parents] = {}
    several = []
    for file in (file for file in files if file.is_file() and not file.name.endswith((".raw.txt", ".ascii.txt"))):
        own = names[0] if len(names) == 1 else _chat_of(file.name)
        for name, earlier, later in _links_in(file):
            parents = found.setdefault(_chat_of(name) if name else own, {})
            if parents.get(later, earlier) != earlier:
                several.append(f"{name or own}:{later}")
            parents[later] = max(earlier, parents.get(later, 0))
    if missing := [name for name in names if name not in found]:
        raise MarsError(
            f"{path} has no links for {name_some('chats', missing)}. Give a folder with NAME.jsonl or "
            f"NAME{ANNOTATIONS} for each, or one file whose rows start with `NAME:`."
        )
    for chat in chats:
        if found[chat.name].keys().isdisjoint(later for _, later in chat.links):
            raise MarsError(f"{path} links none of the annotated lines of {chat.name}. {FORM}")
    if several:
        note(f"{path} gives several parents to {len(set(several)):,} messages. The latest of each counts.")
    return [found[chat.name] for chat in chats]


def _chat_of(file: str) -> str:
    name = PurePosixPath(file).name
    return next((name.removesuffix(suffix) for suffix in SUFFIXES if name.endswith(suffix)), name)


def _links_in(file: Path) -> Iterator[tuple[str | None, int, int]]:
    """The chat that a row names, if any, and its earlier and its later line."""
    for number, row in enumerate(file.read_text("utf-8-sig", "replace").split("\n"), 1):
        if not row.strip() or (row.startswith("#") and not ROW.fullmatch(row)):
            continue
        if not row.lstrip().startswith("{") and (cells := ROW.fullmatch(row)):
            earlier, later = sorted(map(int, cells.group(2, 3)))
            yield cells[1], earlier + 1, later + 1
            continue
        try:
            link = Link.model_validate_json(row)
        except pydantic.ValidationError:
            raise MarsError(f"{file}, line {number}, is no link. {FORM}") from None
        if (link.reply_to or 0) > link.line:
            raise MarsError(f"{file}, line {number}, replies to a later line. {FORM}")
        yield None, link.reply_to or link.line, link.line
