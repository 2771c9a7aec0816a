"""What all files of a system's answers share: JSON Lines, with one line for each question. No torch."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import pydantic

from mars_corpus.errors import MarsError
from mars_corpus.support.files import check_replaceable, is_stream, written_aside
from mars_model.evaluation.conditions import Conditions, merged
from mars_model.evaluation.splits import ScoredSplit

NAMED_IDS = 5


class Line(pydantic.BaseModel):
    """Each task adds the keys of its answer."""

    FORM: ClassVar[str]  # for an error message
    NAME: ClassVar[str]  # of a file's content

    id: str
    subset: Any = None  # other people's files may mean something else by these two
    conditions: Any = None

    @property
    def question(self) -> tuple[str, int]:
        """The sample, and the number of candidate responses."""
        return self.id, 0

    @classmethod
    def check_writable(cls, path: Path) -> None:
        """Only an earlier file of this kind may be replaced."""
        check_replaceable(path, "", cls.NAME)
        if path.exists() and not is_stream(path):
            try:
                next(cls.read(path), None)
            except MarsError:
                raise MarsError(f"{path} holds something other than {cls.NAME}. Choose another file.") from None

    @staticmethod
    def write(path: Path, lines: Iterable[Mapping[str, Any]], subset: int | None, conditions: Conditions) -> None:
        with written_aside(path) as aside, aside.open("w", encoding="ascii") as file:
            file.writelines(json.dumps({**line, "subset": subset, "conditions": conditions}) + "\n" for line in lines)

    @classmethod
    def read(cls, path: Path) -> Iterator[Self]:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    yield cls.model_validate_json(line)
                except pydantic.ValidationError as error:
                    raise MarsError(f"{path}, line {number}: {fault_in(error)}. {cls.FORM}") from None

    @classmethod
    def answering(cls, path: Path, split: ScoredSplit) -> tuple[dict[tuple[str, int], Self], dict[str, Any]]:
        """The lines for these samples, by their `question`, and their conditions. Each needs exactly one line."""
        lines = list(cls.read(path))
        if not lines:
            raise MarsError(f"{path} is empty. {cls.FORM}")
        made_for = lines[-1].subset
        if isinstance(made_for, int) and (not split.subset or split.subset > made_for):
            raise MarsError(f"{path} answers a subset. Score it with --subset {made_for}, or a smaller one.")

        given, known = {one.question: one for one in lines}, split.all_ids()
        sizes = sorted({size for _, size in given})
        due = [(name, size) for samples in split.samples.values() for name in samples.ids for size in sizes]
        faults = {
            "missing": [name for name, size in due if (name, size) not in given],
            "repeated": [one.id for one in lines if given[one.question] is not one],
            "unknown": [one.id for one in lines if one.id not in known],
        }
        if found := [name_some(f"{kind} ids", names) for kind, names in faults.items() if names]:
            raise MarsError(
                f"{path} has {'; '.join(found)}. Answer each sample once, or see --languages, --split and --subset."
            )
        conditions = merged(given[key].conditions for key in due if isinstance(given[key].conditions, dict))
        return {key: given[key] for key in due}, conditions


def fault_in(error: pydantic.ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(map(str, [*first["loc"], first["msg"].removeprefix("Value error, ")]))


def name_some(kind: str, names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = names if len(names) <= NAMED_IDS else [*names[:NAMED_IDS], "..."]
    return f"{len(names):,} {kind} ({', '.join(shown)})"
