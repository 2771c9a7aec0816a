"""Any system's answers, as JSON Lines. No torch."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import written_aside
from mars_model.data.samples import Samples
from mars_model.evaluation.metrics import Choices

Answers = Mapping[str, dict[int, Choices]]  # by language, then |R|
FORM = 'Each line is {"id": ..., "candidates": 2 or 10, "addressee": a nick or null, "response": a position from 0}.'


def check_writable(path: Path) -> None:
    """Only an earlier predictions file may be replaced."""
    if not path.parent.is_dir():
        raise MarsError(f"There is no folder {path.parent}. Make it, or choose another file.")
    if path.exists():
        try:
            next(_records(path), None)
        except MarsError:
            raise MarsError(f"{path} holds something other than predictions. Choose another file.") from None


def write_predictions(path: Path, split: Mapping[str, Samples], answers: Answers) -> None:
    with written_aside(path) as aside, aside.open("w", encoding="ascii") as file:
        for language, samples in split.items():
            for size, choices in answers[language].items():
                for row, (slot, response) in enumerate(zip(choices.addressee, choices.response.tolist(), strict=True)):
                    nick = samples.inputs.texts[samples.inputs.names[row, slot]] if slot > 0 else None
                    record = {"id": samples.ids[row], "candidates": size, "addressee": nick, "response": response}
                    file.write(json.dumps(record) + "\n")


def read_predictions(path: Path, split: Mapping[str, Samples], ignored: Collection[str] = ()) -> Answers:
    """Every sample needs exactly one answer at each |R| that the file uses. `ignored` ids are passed over."""
    given: dict[int, dict[str, tuple[str | None, int]]] = {}
    repeated = []
    for name, size, nick, response in _records(path):
        if name in given.setdefault(size, {}):
            repeated.append(name)
        given[size][name] = nick, response
    if not given:
        raise MarsError(f"{path} is empty. {FORM}")

    due = dict.fromkeys(name for samples in split.values() for name in samples.ids)
    faults = {
        "missing": [name for name in due if any(name not in answers for answers in given.values())],
        "repeated": repeated,
        "unknown": [name for answers in given.values() for name in answers if name not in due and name not in ignored],
    }
    if found := [_name_some(kind, list(dict.fromkeys(names))) for kind, names in faults.items() if names]:
        raise MarsError(f"{path} has {'; '.join(found)}. Answer each sample once, or see --languages and --split.")
    return {
        language: {size: _choices(samples, given[size]) for size in sorted(given)}
        for language, samples in split.items()
    }


def _name_some(kind: str, names: list[str]) -> str:
    return f"{len(names):,} {kind} ids ({', '.join(names[:5])}{', ...' * (len(names) > 5)})"


def _choices(samples: Samples, answers: Mapping[str, tuple[str | None, int]]) -> Choices:
    """Letter case aside, a nick that is no candidate is a wrong answer."""
    slots = []
    for name, numbers in zip(samples.ids, samples.inputs.names.tolist(), strict=True):
        nicks, nick = [samples.inputs.texts[number].lower() for number in numbers if number], answers[name][0]
        slots.append(nicks.index(nick.lower()) if nick and nick.lower() in nicks else 0)
    return Choices(np.array(slots), np.array([answers[name][1] for name in samples.ids]))


def _records(path: Path) -> Iterator[tuple[str, int, str | None, int]]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                name, size, nick, response = (record[key] for key in ("id", "candidates", "addressee", "response"))
                if not (
                    isinstance(name, str)
                    and isinstance(nick, str | None)
                    and size in SIZES
                    and response in range(int(size))
                ):
                    raise ValueError
            except (ValueError, KeyError, TypeError, RecursionError):
                raise MarsError(f"{path}, line {number}, is not a prediction in UTF-8. {FORM}") from None
            yield name, int(size), nick, int(response)
