"""Scoring a run, or anyone's predictions, on a split of a release."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note, progress
from mars_model.data.samples import Samples, load_all
from mars_model.evaluation.metrics import Score, score, with_macros
from mars_model.evaluation.predictions import Answers, check_writable, read_predictions, write_predictions

if TYPE_CHECKING:
    from mars_model.runs import Run


def evaluate(
    run: str | Path,
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    *,
    device: str = "auto",
    predictions: Path | None = None,
    allow_seen: bool = False,
) -> list[Score]:
    """Also writes the run's choices to `predictions`, if given. Refuses documents that the run has seen."""
    from mars_model.evaluation.inference import choose
    from mars_model.models.devices import choose_device
    from mars_model.runs import Run, find_run

    languages = release.require(languages, split)
    if predictions:
        check_writable(predictions)
    opened = Run.load(find_run(run), choose_device(device))
    loaded = load_all(release, languages, split)
    if split != "train" and not allow_seen:
        _refuse_seen(opened, release, loaded, split)
    answers = {}
    with progress("Evaluating", sum(map(len, loaded.values()))) as advance:
        for language, samples in loaded.items():
            answers[language] = choose(opened.model, samples)
            advance(len(samples))
    if predictions:
        write_predictions(predictions, loaded, answers)
    return _scores(opened.name, loaded, answers)


def score_file(path: Path, release: Release, languages: Sequence[str] = (), split: str = "test") -> list[Score]:
    """Needs no torch. Lines for the split's other languages are passed over."""
    loaded = load_all(release, release.require(languages, split), split)
    others = (
        table
        for language in release.languages
        if language not in loaded
        for table in release.tables(language, split, ["id"])
    )
    ignored = {name for table in others for name in table["id"].to_pylist()}
    return _scores(path.stem, loaded, read_predictions(path, loaded, ignored))


def differences(first: Sequence[Score], second: Sequence[Score]) -> list[Score]:
    """Paired differences, wherever both lists score the same language and |R|."""
    others = {(one.language, one.candidates): one for one in second}
    return [one - others[key] for one in first if (key := (one.language, one.candidates)) in others]


def _scores(method: str, loaded: Mapping[str, Samples], answers: Answers) -> list[Score]:
    return with_macros(
        [one for language, samples in loaded.items() for one in score(method, samples, answers[language])]
    )


def _refuse_seen(run: "Run", release: Release, loaded: Mapping[str, Samples], split: str) -> None:
    seen = [name for samples in loaded.values() for name in run.seen.documents_among(samples, split == "test")]
    if seen:
        raise MarsError(
            f"The run was trained or validated on {len(seen):,} of these {split} documents, such as {seen[0]}, so its "
            "scores would be too high. Use a release with the split that it was trained on, or pass --allow-seen."
        )
    if not run.config["records_all_it_has_seen"] and run.config["data"]["fingerprint"] != release.fingerprint:
        note("This run began in M-ARS 0.1.0, which kept no record of its documents. Any that it has seen inflate it.")
