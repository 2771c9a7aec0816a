"""What a system is scored on: some languages of a release's split, whole or as a subset. No torch."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow.compute as pc

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import print_table
from mars_model.data.samples import Samples, context_length, load_samples, subset_rows
from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.metrics import HEADER, TOO_SMALL, Choices, Score, score, with_macros

Sample = Mapping[str, Any]  # a row of a release


class Answers(NamedTuple):
    choices: Mapping[str, dict[int, Choices]]  # by language, then by the number of candidates
    conditions: Conditions


@dataclass(frozen=True)
class Split:
    release: Release
    name: str = "test"
    subset: int | None = None  # samples of each language
    context: int | None = None  # messages of each sample, where that was asked for

    @property
    def title(self) -> str:
        part = f"Subset {self.subset} of the" if self.subset else "The"
        cut = f", with a context of {self.context}" if self.context else ""
        benchmark = f"{self.release.benchmark.title}, " if self.release.benchmark else ""
        return f"{part} {self.name} split of {benchmark}release {self.release.fingerprint}{cut}"

    @property
    def facts(self) -> dict[str, Any]:
        """For each object of a command's JSON."""
        release = {"protocol": self.release.manifest["options"]["protocol"], "fingerprint": self.release.fingerprint}
        if benchmark := self.release.benchmark:
            release["benchmark"], release["benchmark_version"] = benchmark.name, benchmark.version
            release["official_samples"] = benchmark.is_official
        return {"split": self.name, "subset": self.subset, "context": self.context, **release}

    def print(self, scores: Sequence[Score], as_json: bool, **more: Any) -> None:
        """`more` goes into each object of the JSON."""
        if as_json:
            print(json.dumps([self.facts | more | one.to_json() for one in scores], indent=1))
            return
        measured = [one for one in scores if not one.too_small]
        units = "accuracy in percent [95% interval over documents]"
        title = f"{self.title}: {units}. The macro is over {', '.join(measured[-1].languages)}."
        print_table(title, HEADER, [one.cells() for one in measured])
        if small := [one.cells() for one in scores if one.too_small]:
            print_table(TOO_SMALL, HEADER, small)


@dataclass(frozen=True, kw_only=True)
class ScoredSplit(Split):
    """A split with its samples, by language."""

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
        for language in release.scored_languages(languages, name):
            samples = load_samples(release, language, name).latest(length)
            loaded[language] = samples.take(subset_rows(samples.ids, subset)) if subset else samples
        return cls(release, name, subset, context, samples=loaded)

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

    def rows(self, language: str, ids: Collection[str] | None = None) -> Iterator[Sample]:
        """The release's own rows, in order: of all these samples, or of some."""
        is_wanted = pc.field("id").isin(list(self.samples[language].ids if ids is None else ids))
        for table in self.release.tables(language, self.name, encoded=True):
            for row in table.filter(is_wanted).to_pylist():
                yield _with_latest(row, self.context) if self.context else row

    def all_ids(self) -> set[str]:
        """Of the whole split, in every language."""
        configs = self.release.sample_configs
        tables = (table for one in configs for table in self.release.tables(one, self.name, ["id"]))
        return {name for table in tables for name in table["id"].to_pylist()}


def _with_latest(row: dict[str, Any], count: int) -> Sample:
    context = row["context"][-count:]
    speakers = {turn["speaker"] for turn in context}
    candidates = [name for name in row["addressee_candidates"] if name in speakers]
    return row | {"context": context, "addressee_candidates": candidates}
