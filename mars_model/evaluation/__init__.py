"""Scoring a run, a function or anyone's file of answers on a split of a release."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note, progress
from mars_corpus.support.files import check_distinct
from mars_model.evaluation.functions import Function, is_function, load_function, name_of
from mars_model.evaluation.inference import choose
from mars_model.evaluation.metrics import Score
from mars_model.evaluation.splits import Answers, ScoredSplit, Split
from mars_model.evaluation.tasks import GENERATE, SELECT, holds_replies, task_named
from mars_model.runs import Run
from mars_model.store import RUN


def evaluate(
    run: str | Path,
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    *,
    subset: int | None = None,
    context: int | None = None,
    device: str = "auto",
    predictions: Path | None = None,
    allow_seen: bool = False,
) -> list[Score]:
    """Also writes the run's choices to `predictions`, if given. Refuses documents that the run has seen.

    The run reads `context` messages of each sample, or by default as many as it was trained with.
    """
    if predictions:
        SELECT.check_writable(predictions)
    scored = ScoredSplit.load(release, languages, split, subset, context)
    opened = Run.load(RUN.find(run), device)
    answers = answers_of(opened, scored, allow_seen)
    if predictions:
        SELECT.write(predictions, scored, answers)
    return scored.scores(opened.name, answers)


def answers_of(run: Run, split: ScoredSplit, allow_seen: bool) -> Answers:
    if split.name != "train" and not allow_seen:
        _refuse_seen(run, split)
    length, choices = min(split.context or run.context, split.context_length), {}
    if not split.context and length < (built := split.context_length):
        note(f"The run reads the last {length} of {built} messages, as it did in training. --context changes that.")
    with progress("Evaluating", len(split)) as advance:
        for language, samples in split.samples.items():
            choices[language] = choose(run.model, samples.latest(length))
            advance(len(samples))
    return Answers(choices, {"context": length})


def score(
    system: Function | str | Path,
    dataset: str | Path = "hub",
    *,
    task: str | None = None,
    languages: Sequence[str] = (),
    split: str = "test",
    subset: int | None = None,
    context: int | None = None,
    against: Function | str | Path | None = None,
    predictions: str | Path | None = None,
) -> list[dict[str, Any]]:
    """The objects of `mars-model score --json`, for a function or a file of answers. See docs/scoring.md."""
    release = Release.open(dataset)
    languages = languages.split(",") if isinstance(languages, str) else languages
    written = Path(predictions) if predictions else None
    scores = score_system(system, release, languages, split, subset, against, task, context, written)
    return [Split(release, split, subset, context).facts | one.to_json() for one in scores]


def score_system(
    system: Function | str | Path,
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    subset: int | None = None,
    against: Function | str | Path | None = None,
    task: str | None = None,
    context: int | None = None,
    predictions: Path | None = None,
) -> list[Score]:
    """Of a file of answers, or of a function, which may be named as FILE.py:NAME. The differences from `against` come
    last. Without a `task`, a file shows its own, and a function selects."""
    scored = ScoredSplit.load(release, languages, split, subset, context)
    systems = [open_system(one) for one in (system, against) if one]
    has_replies = any(isinstance(one, Path) and holds_replies(one) for one in systems)
    asked = task_named(task) if task else GENERATE if has_replies else SELECT
    if predictions:
        check_distinct(predictions, *(one for one in systems if isinstance(one, Path)))
        asked.check_writable(predictions)
    scores: list[list[Score]] = []
    for one in systems:
        answers = asked.read(one, scored) if isinstance(one, Path) else asked.ask(one, scored)
        if predictions and not scores:
            asked.write(predictions, scored, answers)
        scores.append(asked.scores(scored, one.stem if isinstance(one, Path) else name_of(one), answers))
    return scores[0] + differences(*scores) if against else scores[0]


def open_system(source: Function | str | Path) -> Function | Path:
    if callable(source):
        return source
    if is_function(str(source)):
        return load_function(str(source))
    if not Path(source).exists():
        raise MarsError(f"There is no file {source}. Give a file of answers, or a function as FILE.py:NAME.")
    return Path(source)


def differences(first: Sequence[Score], second: Sequence[Score]) -> list[Score]:
    """Paired differences, wherever both lists score the same language and number of candidates."""
    others = {(one.language, one.candidates): one for one in second}
    return [one - others[key] for one in first if (key := (one.language, one.candidates)) in others]


def _refuse_seen(run: Run, split: ScoredSplit) -> None:
    # A subset has too few samples of each document to recognise it by.
    whole = ScoredSplit.load(split.release, list(split.samples), split.name) if split.subset else split
    config, seen = run.stored.config, list[str]()
    for samples in whole.samples.values():
        known = run.stored.documents.among(samples.hashes, samples.documents, with_validation=split.name == "test")
        seen += map(samples.document_names.__getitem__, known)
    if seen:
        raise MarsError(
            f"The run was trained or validated on {len(seen):,} of these {split.name} documents, such as {seen[0]}, so "
            "its scores would be too high. Use a release with the split that it was trained on, or pass --allow-seen."
        )
    if not config["records_all_it_has_seen"] and config["data"]["fingerprint"] != split.release.fingerprint:
        note("This run began in M-ARS 0.1.0, which kept no record of its documents. Any that it has seen inflate it.")
