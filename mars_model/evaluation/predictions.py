"""Any system's answers, as JSON Lines. No torch."""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydantic

from mars_corpus.errors import MarsError
from mars_corpus.support.files import check_replaceable, is_stream, written_aside
from mars_model.data.samples import Samples
from mars_model.evaluation.conditions import UNCHECKED, merged
from mars_model.evaluation.metrics import Choices
from mars_model.evaluation.splits import Answers, ScoredSplit

FORM = (
    'Each line is {"id": ..., "candidates": 2 or 10, "addressee": a nick or null, "response": a position or null}, '
    "in UTF-8."
)
NO_RESPONSE = -1
NAMED_IDS = 5


class Prediction(pydantic.BaseModel):
    id: str
    candidates: Literal[2, 10]
    addressee: str | None
    response: pydantic.NonNegativeInt | None
    offered: int | None = None  # a checksum of the candidates that it answers
    subset: Any = None  # other people's files may mean something else by these two
    conditions: Any = None


def offered_checksums(samples: Samples, size: int) -> list[int]:
    """For each sample, the CRC-32 of its candidates in order, with a line feed between them."""
    texts = samples.inputs.texts
    candidates = np.take_along_axis(samples.inputs.responses, samples.columns(size), 1)
    return [zlib.crc32("\n".join([texts[number] for number in row.tolist()]).encode()) for row in candidates]


def check_writable(path: Path) -> None:
    """Only an earlier predictions file may be replaced."""
    check_replaceable(path, "", "predictions")
    if path.exists() and not is_stream(path):
        try:
            next(_read_lines(path), None)
        except MarsError:
            raise MarsError(f"{path} holds something other than predictions. Choose another file.") from None


def write_predictions(path: Path, split: ScoredSplit, answers: Answers) -> None:
    about = {"subset": split.subset, "conditions": answers.conditions}
    with written_aside(path) as aside, aside.open("w", encoding="ascii") as file:
        for language, samples in split.samples.items():
            for size, choices in answers.choices[language].items():
                file.writelines(json.dumps(line | about) + "\n" for line in _lines_of(samples, choices, size))


def read_predictions(path: Path, split: ScoredSplit) -> Answers:
    """Every sample needs exactly one answer for each number of candidates in the file. Others are passed over."""
    lines = list(_read_lines(path))
    if not lines:
        raise MarsError(f"{path} is empty. {FORM}")
    made_for = lines[-1].subset
    if isinstance(made_for, int) and (not split.subset or split.subset > made_for):
        raise MarsError(f"{path} answers a subset. Score it with --subset {made_for}, or a smaller one.")

    given, sizes = {(one.id, one.candidates): one for one in lines}, sorted({one.candidates for one in lines})
    due, known = [(name, size) for one in split.samples.values() for name in one.ids for size in sizes], split.all_ids()
    faults = {
        "missing": [name for name, size in due if (name, size) not in given],
        "repeated": [one.id for one in lines if given[one.id, one.candidates] is not one],
        "unknown": [one.id for one in lines if one.id not in known],
    }
    if found := [_name_some(f"{kind} ids", names) for kind, names in faults.items() if names]:
        raise MarsError(
            f"{path} has {'; '.join(found)}. Answer each sample once, or see --languages, --split and --subset."
        )

    choices: dict[str, dict[int, Choices]] = {language: {} for language in split.samples}
    for language, samples in split.samples.items():
        for size in sizes:
            predictions = [given[name, size] for name in samples.ids]
            _check_offered(path, predictions, offered_checksums(samples, size))
            choices[language][size] = _as_choices(samples, predictions)
    conditions = merged(given[key].conditions for key in due if isinstance(given[key].conditions, dict))
    if any(given[key].offered is None for key in due):
        conditions[UNCHECKED] = True
    return Answers(choices, conditions)


def _check_offered(path: Path, predictions: list[Prediction], checksums: list[int]) -> None:
    others = [
        one.id for one, checksum in zip(predictions, checksums, strict=True) if one.offered not in (None, checksum)
    ]
    if others:
        raise MarsError(
            f"{path} answers other candidates than this release has, in {_name_some('samples', others)}. "
            "Score it on the release that it was made for, or predict again."
        )


def _name_some(kind: str, names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = names if len(names) <= NAMED_IDS else [*names[:NAMED_IDS], "..."]
    return f"{len(names):,} {kind} ({', '.join(shown)})"


def _lines_of(samples: Samples, choices: Choices, size: int) -> Iterator[dict[str, Any]]:
    for row, checksum in enumerate(offered_checksums(samples, size)):
        slot, position = choices.addressee[row], int(choices.response[row])
        nick = samples.inputs.texts[samples.inputs.names[row, slot]] if slot > 0 else None
        response = None if position == NO_RESPONSE else position
        yield {"id": samples.ids[row], "candidates": size, "addressee": nick, "response": response, "offered": checksum}


def _as_choices(samples: Samples, predictions: Sequence[Prediction]) -> Choices:
    """Letter case aside, a nick that is no candidate is a wrong answer."""
    slots, responses = [], []
    for prediction, numbers in zip(predictions, samples.inputs.names, strict=True):
        nicks = [samples.inputs.texts[number].lower() for number in numbers.tolist() if number]
        nick = (prediction.addressee or "").lower()
        slots.append(nicks.index(nick) if nick in nicks else 0)
        responses.append(NO_RESPONSE if prediction.response is None else prediction.response)
    return Choices(np.array(slots), np.array(responses, np.int64))


def _read_lines(path: Path) -> Iterator[Prediction]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                prediction = Prediction.model_validate_json(line)
            except pydantic.ValidationError as error:
                fault = ": ".join(map(str, [*error.errors()[0]["loc"], error.errors()[0]["msg"]]))
                raise MarsError(f"{path}, line {number}: {fault}. {FORM}") from None
            if (prediction.response or 0) >= prediction.candidates:
                raise MarsError(f"{path}, line {number}: the response is past the last candidate. Count from 0.")
            yield prediction
