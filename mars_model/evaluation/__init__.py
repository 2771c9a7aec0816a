"""Scoring a run, or anyone's predictions, on a split of a release."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mars_corpus.release import Release
from mars_corpus.support.console import progress
from mars_model.data.samples import Samples, load_all
from mars_model.evaluation.metrics import Score, score, with_macros
from mars_model.evaluation.predictions import Answers, check_writable, read_predictions, write_predictions


def evaluate(
    run: str | Path,
    release: Release,
    languages: Sequence[str] = (),
    split: str = "test",
    *,
    device: str = "auto",
    predictions: Path | None = None,
) -> list[Score]:
    """Also writes the run's choices to `predictions`, if given."""
    from mars_model.models.inference import choose
    from mars_model.selector import Selector

    languages = release.require(languages, split)
    if predictions:
        check_writable(predictions)
    selector = Selector.from_pretrained(run, device=device)
    loaded, answers = load_all(release, languages, split), {}
    with progress("Evaluating", sum(map(len, loaded.values()))) as advance:
        for language, samples in loaded.items():
            answers[language] = choose(selector.model, samples)
            advance(len(samples))
    if predictions:
        write_predictions(predictions, loaded, answers)
    model, method = selector.config["model"], selector.config["method"]
    return _scores(
        method if model == "dynamic" else model if method == "trgonly" else f"{model}-{method}", loaded, answers
    )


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
