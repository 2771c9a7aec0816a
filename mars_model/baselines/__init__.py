"""The paper's `chance` and `tfidf`, and the fairer `random` and `partner`, and two for generation. No torch."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.release.schema import SIZES
from mars_model.baselines.cosines import Cosines
from mars_model.baselines.replies import nearest, repeat
from mars_model.data.samples import Inputs, Samples, id_hash
from mars_model.evaluation.generation import Replies
from mars_model.evaluation.metrics import Choices, Score, score_of, with_macros
from mars_model.evaluation.splits import Answers, ScoredSplit
from mars_model.evaluation.tasks import GENERATE, SELECT, Task, task_named

CHANCE = "chance"  # an expected value, which has no answers


class Questions:
    """One language's samples, with what several baselines share."""

    def __init__(self, release: Release, samples: Samples) -> None:
        self.release, self.samples, self.inputs = release, samples, samples.inputs

    @cached_property
    def cosines(self) -> Cosines:
        return Cosines(self.release, self.inputs)

    def choices(self, addressee: np.ndarray, response_scores: np.ndarray) -> dict[int, Choices]:
        """From a slot [N] and a score for each of the ten responses [N, R]."""
        offered = {size: np.take_along_axis(response_scores, self.samples.columns(size), 1) for size in SIZES}
        return {size: Choices(addressee, scores.argmax(1), scores) for size, scores in offered.items()}


def tfidf(questions: Questions) -> dict[int, Choices]:
    """The latest other speaker, and the candidate nearest to the whole context."""
    return questions.choices(np.minimum(questions.inputs.slots - 1, 1), questions.cosines.with_context())


def random(questions: Questions) -> dict[int, Choices]:
    """Uniform over the candidates offered. The draw follows from the sample's id, so it is the same in any subset."""
    candidates = questions.inputs.slots - 1
    hashes = np.array([id_hash(f"random {name}") >> 1 for name in questions.samples.ids])
    for_addressee, for_response = np.divmod(hashes, 2**32)
    addressee = np.minimum(1 + for_addressee % np.maximum(candidates, 1), candidates)
    return {size: Choices(addressee, for_response % size) for size in SIZES}


def partner(questions: Questions) -> dict[int, Choices]:
    """Whoever the responder last exchanged an address with, and the candidate nearest to what those two have said."""
    inputs = questions.inputs
    exchanges = exchanges_of(inputs)
    latest = exchanges[np.arange(len(inputs)), -1 - (exchanges[:, ::-1] > 0).argmax(1)]
    addressee = np.where(latest > 0, latest, np.minimum(inputs.slots - 1, 1))
    by_those_two = (inputs.speakers == 0) | (inputs.speakers == addressee[:, None])
    return questions.choices(addressee, questions.cosines.with_context(by_those_two))


BASELINES: dict[str, Callable[[Questions], dict[int, Choices]]] = {
    "tfidf": tfidf,
    "random": random,
    "partner": partner,
}
GENERATORS: dict[str, Callable[[ScoredSplit, str], list[str]]] = {"nearest": nearest, "repeat": repeat}


def baselines_of(task: Task) -> list[str]:
    return [*GENERATORS] if task is GENERATE else [CHANCE, *BASELINES]


def exchanges_of(inputs: Inputs) -> np.ndarray:
    """[N, C] The candidate who addresses the responder in each message, or whom the responder addresses. Else 0."""
    return np.maximum(
        np.select([inputs.speakers == 0, inputs.addressees == 0], [inputs.addressees, inputs.speakers]), 0
    )


def chance(samples: Samples) -> list[Score]:
    """ADR is one over the mean number of agents. Each sample gets its share of that, to first order."""
    agents = samples.agents_so_far
    adr = (2 - agents / agents.mean()) / agents.mean()
    return [
        score_of(CHANCE, samples, size, np.column_stack([adr / size, adr, np.full_like(adr, 1 / size)]))
        for size in SIZES
    ]


def chance_scores(split: ScoredSplit) -> list[Score]:
    return with_macros([one for samples in split.samples.values() for one in chance(samples)], split.subset)


def baseline_answers(split: ScoredSplit, methods: Sequence[str], task: Task = SELECT) -> dict[str, Any]:
    """Of those `methods` that are baselines of the task, `chance` aside."""
    conditions = {"context": split.context_length}
    if task is GENERATE:
        return {
            method: Replies({language: GENERATORS[method](split, language) for language in split.samples}, conditions)
            for method in GENERATORS.keys() & methods
        }
    answers: dict[str, dict[str, dict[int, Choices]]] = {method: {} for method in methods if method in BASELINES}
    for language, samples in split.samples.items():
        questions = Questions(split.release, samples)
        for method in answers:
            answers[method][language] = BASELINES[method](questions)
    return {method: Answers(choices, conditions) for method, choices in answers.items()}


def baselines(
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    *,
    subset: int | None = None,
    context: int | None = None,
    methods: Sequence[str] = (),
    predictions: Path | None = None,
    task: str | None = None,
) -> list[Score]:
    """By default, all those of the task. With `predictions`, the one method's answers are also written there."""
    asked = task_named(task) if task else GENERATE if GENERATORS.keys() & methods else SELECT
    known = baselines_of(asked)
    methods = methods or known
    if unknown := [method for method in methods if method not in known]:
        raise MarsError(f"Unknown baseline {unknown[0]!r} for --task {asked.name}. Choose from: {', '.join(known)}.")
    if predictions:
        if len(methods) > 1 or CHANCE in methods:
            raise MarsError(f"--predictions needs one --method of: {', '.join(one for one in known if one != CHANCE)}.")
        asked.check_writable(predictions)

    scored = ScoredSplit.load(release, languages, split, subset, context)
    answers = baseline_answers(scored, methods, asked)
    if predictions:
        asked.write(predictions, scored, answers[methods[0]])
    by_method = (chance_scores(scored) if one == CHANCE else asked.scores(scored, one, answers[one]) for one in methods)
    return [one for scores in by_method for one in scores]
