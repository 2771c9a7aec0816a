"""Any mix of baselines, runs and prediction files on one split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name
from mars_model import PACKAGE_MODEL
from mars_model.baselines import BASELINES, CHANCE, baseline_answers, chance_scores
from mars_model.evaluation import answers_of, differences
from mars_model.evaluation.metrics import MACRO, Score, hits
from mars_model.evaluation.predictions import read_predictions
from mars_model.evaluation.splits import Answers, ScoredSplit
from mars_model.runs import Run
from mars_model.store import RUN


class Pooled(NamedTuple):
    """A system's answers for one number of candidates, with the samples of all languages in a row."""

    label: str
    addressee: np.ndarray
    response: np.ndarray
    hits: np.ndarray  # [N, METRICS]


class System(NamedTuple):
    name: str
    scores: list[Score]
    pooled: dict[int, Pooled]  # `chance` has no answers

    @classmethod
    def of(cls, name: str, split: ScoredSplit, answers: Answers) -> "System":
        scores, pooled = split.scores(name, answers), {}
        for size in {score.candidates for score in scores}:
            parts = []
            for language, samples in split.samples.items():
                choices = answers.choices[language][size]
                parts.append((choices.addressee, choices.response, hits(samples, choices, size)))
            pooled[size] = Pooled(scores[0].label, *map(np.concatenate, zip(*parts, strict=True)))
        return cls(name, scores, pooled)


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
        sources = _sources(given, split.facts["protocol"])
        if against not in (None, *sources):
            raise MarsError(f"--against {against} names none of the systems: {', '.join(sources)}.")
        known = baseline_answers(split, list(sources.values()))
        systems = {}
        for name, source in sources.items():
            if source == CHANCE:
                systems[name] = System(name, [replace(one, method=name) for one in chance_scores(split)], {})
            else:
                systems[name] = System.of(name, split, known.get(source) or _answers(source, split, device, allow_seen))
        return cls(split, list(systems.values()), systems[against or next(iter(systems))])

    def lines(self) -> Iterator[Line]:
        for system in self.systems:
            for score in system.scores:
                paired = [] if system is self.reference else differences([score], self.reference.scores)
                yield Line(system, score, paired[0] if paired else None)

    def macro_lines(self) -> list[Line]:
        lines = [line for line in self.lines() if line.score.language == MACRO]
        return sorted(lines, key=lambda line: line.score.candidates)

    @property
    def detailed_sizes(self) -> list[int]:
        """For the breakdowns: the largest number of candidates that all systems share or, if there is none, each."""
        answered = [system.pooled for system in self.systems if system.pooled]
        sizes = sorted({size for pooled in answered for size in pooled})
        return [size for size in sizes if all(size in pooled for pooled in answered)][-1:] or sizes

    def pooled(self, size: int) -> list[Pooled]:
        return [system.pooled[size] for system in self.systems if size in system.pooled]


def _sources(given: Sequence[str], protocol: str) -> dict[str, str]:
    """By name."""
    sources: dict[str, str] = {}
    for one in given:
        name, _, source = one.partition("=") if "=" in one and not Path(one).exists() else ("", "", one)
        source = source.replace("{protocol}", protocol)
        path = Path(source)
        if (
            source not in (CHANCE, *BASELINES, PACKAGE_MODEL)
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
    return answers_of(Run.load(RUN.find(source), device), split, allow_seen)
