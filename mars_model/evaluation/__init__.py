"""Scoring a run, or anyone's predictions, on a split of a release."""

from collections.abc import Sequence
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note, progress
from mars_model.evaluation.inference import choose
from mars_model.evaluation.metrics import Score
from mars_model.evaluation.predictions import check_writable, read_predictions, write_predictions
from mars_model.evaluation.splits import Answers, ScoredSplit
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
        check_writable(predictions)
    scored = ScoredSplit.load(release, languages, split, subset, context)
    opened = Run.load(RUN.find(run), device)
    answers = answers_of(opened, scored, allow_seen)
    if predictions:
        write_predictions(predictions, scored, answers)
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


def score_file(
    path: Path,
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    subset: int | None = None,
    against: Path | None = None,
) -> list[Score]:
    """Lines for the split's other samples are passed over. The differences from the file `against` come last."""
    scored = ScoredSplit.load(release, languages, split, subset)
    ours, theirs = (scored.scores(one.stem, read_predictions(one, scored)) if one else [] for one in (path, against))
    return ours + differences(ours, theirs)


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
