"""Any mix of baselines, runs and prediction files on one split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name
from mars_model import DEFAULT_RUN
from mars_model.baselines import BASELINES, CHANCE, baseline_answers, chance_scores
from mars_model.evaluation import answers_of, differences, open_run
from mars_model.evaluation.metrics import MACRO, Choices, Score, hits
from mars_model.evaluation.predictions import read_predictions
from mars_model.evaluation.splits import Answers, ScoredSplit, facts_of
from mars_model.extras import require_torch


class System(NamedTuple):
    name: str
    scores: list[Score]
    answers: Answers | None  # `chance` has none

    def answers_at(self, size: int) -> bool:
        return self.answers is not None and all(size in by_size for by_size in self.answers.choices.values())


class Line(NamedTuple):
    system: System
    score: Score
    difference: Score | None  # from the reference, where that has the same number of candidates


@dataclass(frozen=True)
class Comparison:
    split: ScoredSplit
    systems: list[System]
    reference: System

    @classmethod
    def of(
        cls,
        split: ScoredSplit,
        given: Sequence[str],
        against: str | None = None,
        device: str = "auto",
        allow_seen: bool = False,
    ) -> "Comparison":
        """Each system is SOURCE or NAME=SOURCE. The reference is the one named `against`, or else the first."""
        sources = _sources(given, split.release.manifest["options"]["protocol"])
        if against not in (None, *sources):
            raise MarsError(f"--against {against} names none of the systems: {', '.join(sources)}.")
        known = baseline_answers(split, list(sources.values()))
        systems = {}
        for name, source in sources.items():
            if source == CHANCE:
                systems[name] = System(name, [replace(one, method=name) for one in chance_scores(split)], None)
            else:
                answers = known.get(source) or _answers(source, split, device, allow_seen)
                systems[name] = System(name, split.scores(name, answers), answers)
        return cls(split, list(systems.values()), systems[against or next(iter(systems))])

    @property
    def facts(self) -> dict[str, Any]:
        return facts_of(self.split.release, self.split.name, self.split.subset, self.split.context)

    def lines(self) -> Iterator[Line]:
        for system in self.systems:
            for score in system.scores:
                paired = [] if system is self.reference else differences([score], self.reference.scores)
                yield Line(system, score, paired[0] if paired else None)

    def macro_lines(self) -> list[Line]:
        lines = [line for line in self.lines() if line.score.language == MACRO]
        return sorted(lines, key=lambda line: line.score.candidates)

    @property
    def sizes(self) -> list[int]:
        """Those at which some system has answers."""
        return sorted({score.candidates for system in self.systems if system.answers for score in system.scores})

    @property
    def detailed_sizes(self) -> list[int]:
        """For the breakdowns: the largest that all systems share or, if they share none, each."""
        answering = [system for system in self.systems if system.answers]
        shared = [size for size in self.sizes if all(system.answers_at(size) for system in answering)]
        return shared[-1:] or self.sizes

    def labels(self, size: int) -> list[str]:
        return [system.scores[0].label for system in self.systems if system.answers_at(size)]

    def choices(self, size: int) -> dict[str, Choices]:
        """By system, with all the languages' samples in a row."""
        pooled = {}
        for system in self.systems:
            if system.answers and system.answers_at(size):
                parts = [by_size[size] for by_size in system.answers.choices.values()]
                addressee, response = zip(*((part.addressee, part.response) for part in parts), strict=True)
                pooled[system.name] = Choices(np.concatenate(addressee), np.concatenate(response))
        return pooled

    def hits(self, size: int) -> dict[str, np.ndarray]:
        """Likewise, [N, METRICS]."""
        samples = self.split.samples
        return {
            system.name: np.vstack([hits(samples[one], system.answers.choices[one][size], size) for one in samples])
            for system in self.systems
            if system.answers and system.answers_at(size)
        }


def _sources(given: Sequence[str], protocol: str) -> dict[str, str]:
    """By name."""
    sources: dict[str, str] = {}
    for one in given:
        name, _, source = one.partition("=") if "=" in one and not Path(one).exists() else ("", "", one)
        source = source.replace("{protocol}", protocol)
        path = Path(source)
        if (
            source not in (CHANCE, *BASELINES, DEFAULT_RUN)
            and not path.exists()
            and (path.suffix == ".jsonl" or not is_hub_name(source))
        ):
            raise MarsError(
                f"{source} is no file, run or baseline. The baselines are: {', '.join([CHANCE, *BASELINES])}."
            )
        name = name or (path.stem if path.is_file() else path.resolve().name)
        if name in sources:
            raise MarsError(f"Two systems are called {name}. Give one another name, as in NAME={source}.")
        sources[name] = source
    return sources


def _answers(source: str, split: ScoredSplit, device: str, allow_seen: bool) -> Answers:
    if Path(source).is_file():
        return read_predictions(Path(source), split)
    require_torch()
    return answers_of(open_run(source, device), split, allow_seen)
