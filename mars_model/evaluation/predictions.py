"""Any system's answers, as JSON Lines. No torch."""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import check_replaceable, is_stream, written_aside
from mars_model.data.samples import Samples
from mars_model.evaluation.conditions import UNCHECKED, Conditions, merged
from mars_model.evaluation.metrics import Choices
from mars_model.evaluation.splits import Answers, ScoredSplit

FORM = 'Each line is {"id": ..., "candidates": 2 or 10, "addressee": a nick or null, "response": a position or null}.'
NO_RESPONSE = -1
NAMED_IDS = 5


class Prediction(NamedTuple):
    id: str
    candidates: int
    addressee: str | None
    response: int | None
    offered: int | None = None  # a checksum of the candidates that it answers
    subset: int | None = None
    conditions: Conditions | None = None


def offered_marks(samples: Samples, size: int) -> list[int]:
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
    with written_aside(path) as aside, aside.open("w", encoding="ascii") as file:
        for language, samples in split.samples.items():
            for size, choices in answers.choices[language].items():
                for prediction in _as_predictions(samples, choices, size):
                    line = prediction._replace(subset=split.subset, conditions=answers.conditions)
                    file.write(json.dumps(line._asdict()) + "\n")


def read_predictions(path: Path, split: ScoredSplit) -> Answers:
    """Every sample needs exactly one answer for each number of candidates in the file. Others are passed over."""
    given: dict[int, dict[str, Prediction]] = {}
    repeated = []
    for prediction in _read_lines(path):
        by_id = given.setdefault(prediction.candidates, {})
        if prediction.id in by_id:
            repeated.append(prediction.id)
        by_id[prediction.id] = prediction
    if not given:
        raise MarsError(f"{path} is empty. {FORM}")

    made_for = prediction.subset
    if isinstance(made_for, int) and (not split.subset or split.subset > made_for):
        raise MarsError(f"{path} answers a subset. Score it with --subset {made_for}, or a smaller one.")
    due = dict.fromkeys(name for samples in split.samples.values() for name in samples.ids)
    ignored = split.other_ids()
    faults = {
        "missing": [name for name in due if any(name not in by_id for by_id in given.values())],
        "repeated": repeated,
        "unknown": [name for by_id in given.values() for name in by_id if name not in due and name not in ignored],
    }
    if found := [_name_some(f"{kind} ids", names) for kind, names in faults.items() if names]:
        raise MarsError(
            f"{path} has {'; '.join(found)}. Answer each sample once, or see --languages, --split and --subset."
        )

    choices: dict[str, dict[int, Choices]] = {language: {} for language in split.samples}
    for language, samples in split.samples.items():
        for size in sorted(given):
            predictions = [given[size][name] for name in samples.ids]
            _check_offered(path, predictions, offered_marks(samples, size))
            choices[language][size] = as_choices(samples, predictions)
    scored = [by_id[name] for by_id in given.values() for name in due]
    conditions = merged(one.conditions for one in scored if isinstance(one.conditions, dict))
    if any(one.offered is None for one in scored):
        conditions[UNCHECKED] = True
    return Answers(choices, conditions)


def _check_offered(path: Path, predictions: list[Prediction], marks: list[int]) -> None:
    others = [one.id for one, mark in zip(predictions, marks, strict=True) if one.offered not in (None, mark)]
    if others:
        raise MarsError(
            f"{path} answers other candidates than this release has, in {_name_some('samples', others)}. "
            "Score it on the release that it was made for, or predict again."
        )


def _name_some(kind: str, names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = names if len(names) <= NAMED_IDS else [*names[:NAMED_IDS], "..."]
    return f"{len(names):,} {kind} ({', '.join(shown)})"


def _as_predictions(samples: Samples, choices: Choices, size: int) -> Iterator[Prediction]:
    inputs = samples.inputs
    for row, mark in enumerate(offered_marks(samples, size)):
        slot, response = choices.addressee[row], int(choices.response[row])
        nick = inputs.texts[inputs.names[row, slot]] if slot > 0 else None
        yield Prediction(samples.ids[row], size, nick, None if response == NO_RESPONSE else response, mark)


def as_choices(samples: Samples, predictions: Sequence[Prediction]) -> Choices:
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
                yield _parse(line)
            except (json.JSONDecodeError, RecursionError):
                raise MarsError(f"{path}, line {number}, is not JSON in UTF-8. {FORM}") from None
            except ValueError as error:
                raise MarsError(f"{path}, line {number}: {error}. {FORM}") from None


def _parse(line: str) -> Prediction:
    record = json.loads(line)
    for key in ("id", "candidates", "addressee", "response"):
        if not isinstance(record, dict) or key not in record:
            raise ValueError(f"it has no {key}")
    prediction = Prediction(*map(record.get, Prediction._fields))
    if not isinstance(prediction.id, str) or not isinstance(prediction.addressee, str | None):
        raise ValueError("its id or its addressee is no string")
    if prediction.candidates not in SIZES:
        raise ValueError(f"it has {prediction.candidates!r:.20} candidates")
    size = int(prediction.candidates)
    if prediction.response is not None and prediction.response not in range(size):
        raise ValueError(f"its response {prediction.response!r:.20} is no position from 0 to {size - 1}")
    return prediction._replace(candidates=size)
