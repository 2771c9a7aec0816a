"""Any system's choices of addressee and response, as JSON Lines. No torch."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydantic

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_model.data.samples import Samples
from mars_model.evaluation.conditions import UNCHECKED
from mars_model.evaluation.lines import Line, name_some
from mars_model.evaluation.metrics import Choices
from mars_model.evaluation.splits import Answers, ScoredSplit

NO_RESPONSE = -1


class Prediction(Line):
    FORM = (
        'Each line is {"id": ..., "candidates": 2 or 10, "addressee": a nick or null, "response": a position or null}, '
        "in UTF-8."
    )
    NAME = "predictions"

    candidates: Literal[2, 10]
    addressee: str | None
    response: pydantic.NonNegativeInt | None = None
    scores: list[float] | None = None  # of the responses
    offered: int | None = None  # a checksum of the candidates that it answers

    @pydantic.model_validator(mode="after")
    def _fits_its_candidates(self) -> "Prediction":
        if self.scores is not None and (len(self.scores) != self.candidates or np.isnan(self.scores).any()):
            raise ValueError(f"scores must be {self.candidates} numbers, one for each response, and none NaN")
        if self.scores and self.response is None:
            self.response = int(np.argmax(self.scores))
        if "response" not in self.model_fields_set:
            raise ValueError("there is neither a response nor scores")
        if (self.response or 0) >= self.candidates:
            raise ValueError("the response is past the last candidate. Count from 0")
        return self

    @property
    def question(self) -> tuple[str, int]:
        return self.id, self.candidates


def offered_checksums(samples: Samples, size: int) -> list[int]:
    """For each sample, the CRC-32 of its candidates in order, with a line feed between them."""
    texts = samples.inputs.texts
    candidates = np.take_along_axis(samples.inputs.responses, samples.columns(size), 1)
    return [zlib.crc32("\n".join([texts[number] for number in row.tolist()]).encode()) for row in candidates]


def write_predictions(path: Path, split: ScoredSplit, answers: Answers) -> None:
    lines = (
        line
        for language, samples in split.samples.items()
        for size, choices in answers.choices[language].items()
        for line in _lines_of(samples, choices, size)
    )
    Prediction.write(path, lines, split.subset, answers.conditions)


def read_predictions(path: Path, split: ScoredSplit) -> Answers:
    """Every sample needs exactly one answer for each number of candidates in the file. Others are passed over."""
    given, conditions = Prediction.answering(path, split)
    for samples in split.samples.values():
        for size in {size for _, size in given}:
            _check_offered(path, [given[name, size] for name in samples.ids], offered_checksums(samples, size))
    if any(one.offered is None for one in given.values()):
        conditions[UNCHECKED] = True
    return Answers(choices_of(split, given), conditions)


def choices_of(split: ScoredSplit, given: Mapping[tuple[str, int], Prediction]) -> dict[str, dict[int, Choices]]:
    """From predictions by id and number of candidates. Scores count only if every prediction has them."""
    unscored = [one.id for one in given.values() if one.scores is None]
    if 0 < len(unscored) < len(given):
        note(f"Recall and MRR are left out, since there are no scores for {name_some('samples', unscored)}.")
    sizes = sorted({size for _, size in given})
    return {
        language: {
            size: _as_choices(samples, [given[name, size] for name in samples.ids], not unscored) for size in sizes
        }
        for language, samples in split.samples.items()
    }


def _check_offered(path: Path, predictions: list[Prediction], checksums: list[int]) -> None:
    others = [
        one.id for one, checksum in zip(predictions, checksums, strict=True) if one.offered not in (None, checksum)
    ]
    if others:
        raise MarsError(
            f"{path} answers other candidates than this release has, in {name_some('samples', others)}. "
            "Score it on the release that it was made for, or predict again."
        )


def _lines_of(samples: Samples, choices: Choices, size: int) -> Iterator[dict[str, Any]]:
    for row, checksum in enumerate(offered_checksums(samples, size)):
        slot, position = choices.addressee[row], int(choices.response[row])
        nick = samples.inputs.texts[samples.inputs.names[row, slot]] if slot > 0 else None
        answer = {"addressee": nick, "response": None if position == NO_RESPONSE else position}
        if choices.scores is not None:
            answer["scores"] = np.nan_to_num(choices.scores[row]).tolist()  # JSON has no infinity
        yield {"id": samples.ids[row], "candidates": size, **answer, "offered": checksum}


def _as_choices(samples: Samples, predictions: Sequence[Prediction], with_scores: bool) -> Choices:
    """Letter case aside, a nick that is no candidate is a wrong answer."""
    slots, responses = [], []
    for prediction, numbers in zip(predictions, samples.inputs.names, strict=True):
        nicks = [samples.inputs.texts[number].lower() for number in numbers.tolist() if number]
        nick = (prediction.addressee or "").lower()
        slots.append(nicks.index(nick) if nick in nicks else 0)
        responses.append(NO_RESPONSE if prediction.response is None else prediction.response)
    scores = np.array([one.scores for one in predictions]) if with_scores else None
    return Choices(np.array(slots), np.array(responses, np.int64), scores)
