"""What a system is scored on: some languages of a release's split, whole or as a subset. No torch."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow.compute as pc

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_model.data.samples import Samples, context_length, load_samples, subset_rows
from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.metrics import Choices, Score, print_scores, score, with_macros


class Answers(NamedTuple):
    choices: Mapping[str, dict[int, Choices]]  # by language, then by the number of candidates
    conditions: Conditions


@dataclass(frozen=True)
class ScoredSplit:
    release: Release
    name: str
    subset: int | None  # samples of each language
    context: int | None  # messages of each sample, where that was asked for
    samples: dict[str, Samples]

    @classmethod
    def load(
        cls,
        release: Release,
        languages: Sequence[str] = (),
        name: str = "test",
        subset: int | None = None,
        context: int | None = None,
    ) -> "ScoredSplit":
        if subset is not None and subset < 1:
            raise MarsError(f"--subset {subset} must be at least 1.")
        length, loaded = context_length(release, context), {}
        for language in release.require(languages, name):
            samples = load_samples(release, language, name).latest(length)
            loaded[language] = samples.take(subset_rows(samples.ids, subset)) if subset else samples
        return cls(release, name, subset, context, loaded)

    def __len__(self) -> int:
        return sum(map(len, self.samples.values()))

    @property
    def context_length(self) -> int:
        return context_length(self.release, self.context)

    def scores(self, method: str, answers: Answers) -> list[Score]:
        """Their conditions name the context only where the system read another than this split has."""
        conditions = dict(answers.conditions)
        read = conditions.pop("context", None if self.context else self.context_length)
        if read != self.context_length:
            conditions["context"] = read
        scores = []
        for language, samples in self.samples.items():
            shown = samples.latest(read) if isinstance(read, int) and read > 0 else samples
            scores += [replace(one, conditions=conditions) for one in score(method, shown, answers.choices[language])]
        return with_macros(scores, self.subset)

    def rows(self, language: str, ids: Collection[str] | None = None) -> Iterator[dict[str, Any]]:
        """The release's own rows, in order: of all these samples, or of some."""
        is_wanted = pc.field("id").isin(list(self.samples[language].ids if ids is None else ids))
        for table in self.release.tables(language, self.name):
            for row in table.filter(is_wanted).to_pylist():
                yield _with_latest(row, self.context) if self.context else row

    def other_ids(self) -> set[str]:
        """Of the split's samples that are not scored."""
        languages = [one for one in self.release.languages if self.subset or one not in self.samples]
        tables = (table for language in languages for table in self.release.tables(language, self.name, ["id"]))
        return {name for table in tables for name in table["id"].to_pylist()}.difference(
            *(samples.ids for samples in self.samples.values())
        )


def _with_latest(row: dict[str, Any], count: int) -> dict[str, Any]:
    context = row["context"][-count:]
    speakers = {turn["speaker"] for turn in context}
    candidates = [name for name in row["addressee_candidates"] if name in speakers]
    return row | {"context": context, "addressee_candidates": candidates}


def title_of(release: Release, split: str, subset: int | None, context: int | None) -> str:
    part = f"Subset {subset} of the" if subset else "The"
    cut = f", with a context of {context}" if context else ""
    return f"{part} {split} split of release {release.fingerprint}{cut}"


def facts_of(release: Release, split: str, subset: int | None, context: int | None) -> dict[str, Any]:
    """For each object of a command's JSON."""
    return {
        "split": split,
        "subset": subset,
        "context": context,
        "protocol": release.manifest["options"]["protocol"],
        "fingerprint": release.fingerprint,
    }


def show_scores(
    scores: Sequence[Score],
    release: Release,
    split: str,
    subset: int | None,
    context: int | None,
    as_json: bool,
    **more: Any,
) -> None:
    """`more` goes into each object of the JSON."""
    if as_json:
        facts = facts_of(release, split, subset, context) | more
        print(json.dumps([facts | one.to_json() for one in scores], indent=1))
    else:
        print_scores(scores, title_of(release, split, subset, context))
