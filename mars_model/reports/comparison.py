"""Any mix of baselines, runs, functions and files of answers on one split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name
from mars_model import PACKAGE_MODEL
from mars_model.baselines import CHANCE, GENERATORS, baseline_answers, baselines_of, chance_scores
from mars_model.evaluation import answers_of, differences
from mars_model.evaluation.functions import Function, is_function, load_function, name_of
from mars_model.evaluation.generation import Replies
from mars_model.evaluation.metrics import MACRO, Score, hits
from mars_model.evaluation.splits import Answers, ScoredSplit
from mars_model.evaluation.tasks import GENERATE, SELECT, Task, holds_replies, task_named
from mars_model.runs import Run
from mars_model.store import RUN

Source = str | Path | Function  # a baseline or a run, a file of answers, or a function


class Pooled(NamedTuple):
    """A system's answers for one number of candidates, with the samples of all languages in a row."""

    label: str
    addressee: np.ndarray
    response: np.ndarray
    hits: np.ndarray  # [N, METRICS]


class System(NamedTuple):
    name: str
    scores: list[Score]
    pooled: dict[int, Pooled]  # `chance` has no choices, and nor has a system that generates
    replies: Replies | None = None

    @classmethod
    def of(cls, name: str, split: ScoredSplit, answers: Answers | Replies) -> "System":
        if isinstance(answers, Replies):
            return cls(name, GENERATE.scores(split, name, answers), {}, answers)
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
    task: Task = SELECT

    @classmethod
    def of(
        cls,
        split: ScoredSplit,
        given: Sequence[str | Function],
        against: str | None = None,
        device: str = "auto",
        allow_seen: bool = False,
        task: str | None = None,
    ) -> "Comparison":
        """Each system is SOURCE, NAME=SOURCE or a function. The reference is the one named `against`, or the first."""
        sources = _sources(given, split.facts["protocol"])
        if against not in (None, *sources):
            raise MarsError(f"--against {against} names none of the systems: {', '.join(sources)}.")
        asked = _task_of(sources, task)
        known = baseline_answers(split, [one for one in sources.values() if isinstance(one, str)], asked)
        systems = {}
        for name, source in sources.items():
            if source == CHANCE:
                systems[name] = System(name, [replace(one, method=name) for one in chance_scores(split)], {})
            elif isinstance(source, str) and source in known:
                systems[name] = System.of(name, split, known[source])
            else:
                systems[name] = System.of(name, split, _answers(source, split, asked, device, allow_seen))
        return cls(split, list(systems.values()), systems[against or next(iter(systems))], asked)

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


def _sources(given: Sequence[str | Function], protocol: str) -> dict[str, Source]:
    """By name."""
    sources: dict[str, Source] = {}
    for one in given:
        name, source = _named(one, protocol) if isinstance(one, str) else (name_of(one), one)
        if name in sources:
            raise MarsError(f"Two systems are called {name}. Give one another name, as in NAME=SYSTEM.")
        sources[name] = source
    return sources


def _named(given: str, protocol: str) -> tuple[str, Source]:
    name, _, source = given.partition("=") if "=" in given and not Path(given).exists() else ("", "", given)
    source = source.replace("{protocol}", protocol)
    path, known = Path(source), [*baselines_of(SELECT), *baselines_of(GENERATE)]
    if source in known:
        return name or source, source
    if is_function(source):
        return name or source.rpartition(":")[2], load_function(source)
    if path.is_file():
        return name or path.stem, path
    if source != PACKAGE_MODEL and not path.exists() and (path.suffix == ".jsonl" or not is_hub_name(source)):
        raise MarsError(f"{source} is no file, run or baseline. The baselines are: {', '.join(known)}.")
    return name or path.resolve().name, source


def _task_of(sources: Mapping[str, Source], asked: str | None) -> Task:
    """A function may do either. Every other system shows its task."""
    tasks = {"--task": task_named(asked)} if asked else {}
    for name, source in sources.items():
        if not callable(source):
            generates = holds_replies(source) if isinstance(source, Path) else source in GENERATORS
            tasks[name] = GENERATE if generates else SELECT
    by_task = {task: name for name, task in tasks.items()}
    if len(by_task) > 1:
        raise MarsError(
            f"{by_task[SELECT]} is for selection, and {by_task[GENERATE]} for generation. Compare one task at a time."
        )
    return next(iter(by_task), SELECT)


def _answers(source: Source, split: ScoredSplit, task: Task, device: str, allow_seen: bool) -> Any:
    if isinstance(source, Path):
        return task.read(source, split)
    if isinstance(source, str):
        return answers_of(Run.load(RUN.find(source), device), split, allow_seen)
    return task.ask(source, split)
