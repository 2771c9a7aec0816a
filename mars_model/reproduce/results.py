"""The grid's scores, arranged as the paper arranges them."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.release import Release
from mars_model.evaluation.metrics import MACRO, Score, macro
from mars_model.reproduce.grid import Grid

ALL = "all"
FEWEST_AGENTS, MOST_AGENTS = 2, 9
METHODS = {
    "single": ("chance", "tfidf", "trgonly", "enonly", "finetune", "joint", "wgan"),
    "two": ("chance", "tfidf", "enonly", "finetune", "joint", "wgan"),
    "five": ("chance", "tfidf", "enonly", "joint", "wgan"),
}
CLAIMS = (  # setting, the method that should win, the other, metric
    ("single", "finetune", "trgonly", "adr_res"),
    ("single", "joint", "finetune", "adr_res"),
    ("single", "wgan", "joint", "adr_res"),
    ("single", "enonly", "chance", "res"),
    ("two", "joint", "finetune", "adr_res"),
    ("two", "wgan", "joint", "adr_res"),
    ("five", "joint", "tfidf", "adr_res"),
    ("five", "wgan", "tfidf", "adr_res"),
    ("five", "wgan", "joint", "adr_res"),
)
AFTER_PRETRAINING = ("pretrain", "finetune", "joint", "wgan")


@dataclass
class Results:
    release: Release
    source: str
    targets: list[str]
    seeds: list[int]
    grid: Grid
    subset: int | None = None
    translation: dict[str, Any] | None = None
    runs: dict[str, list[str]] = field(default_factory=dict)  # each cell's chosen run, for each seed
    scores: dict[tuple[str, str, int], Score] = field(default_factory=dict)  # by (cell, language, |R|)
    agent_counts: dict[str, np.ndarray] = field(default_factory=dict)  # of each language's samples

    def languages(self, setting: str) -> list[str]:
        return [*([self.source] if setting == "five" else []), *self.targets, MACRO]

    def score(self, setting: str, method: str, language: str, size: int) -> Score:
        """In the two-language setting, a target stands for its average with the source."""
        if language == MACRO:
            return macro([self.score(setting, method, one, size) for one in self.languages(setting)[:-1]])
        cell = cell_name(method, ALL if setting == "five" else language)
        found = self.scores[cell, language, size]
        if setting == "two":
            found = macro([self.scores[cell, self.source, size], found])
        return replace(found, method=method, language=language)

    def origins(self) -> list[str]:
        """What the translation comparison pre-trained on: all of the source, its subset, and the subset translated."""
        return [ALL, *(name for name in ("subset", "translated") if f"pretrain-{name}" in self.runs)]

    def after(self, origin: str, method: str, size: int) -> Score:
        target = (self.translation or {})["target"]
        if origin == ALL:
            method, origin = "enonly" if method == "pretrain" else method, target
        return self.scores[cell_name(method, origin), target, size]

    def differences(self, size: int) -> Iterator[tuple[str, str, Score]]:
        """(Setting, metric, paired difference) for each of the paper's claims."""
        for setting, first, second, metric in CLAIMS:
            yield setting, metric, self.score(setting, first, MACRO, size) - self.score(setting, second, MACRO, size)
        for method in AFTER_PRETRAINING if self.translation else ():
            for origin in self.origins()[:-1]:
                difference = self.after("translated", method, size) - self.after(origin, method, size)
                yield "translation", "adr_res", difference

    def agents(self, method: str, size: int) -> tuple[np.ndarray, np.ndarray]:
        """ADR-RES and samples by agents in the context, from 2 up, pooled over the languages."""
        outcomes = self.score("five", method, MACRO, size).outcomes
        agents = np.concatenate([self.agent_counts[part.language] for part in outcomes])
        bins, right = agents.clip(FEWEST_AGENTS, MOST_AGENTS), np.concatenate([part.values[:, 0] for part in outcomes])
        sums, samples = (np.bincount(bins, weights, MOST_AGENTS + 1)[FEWEST_AGENTS:] for weights in (right, None))
        return np.where(samples, sums / np.maximum(samples, 1), np.nan), samples


def cell_name(method: str, suffix: str) -> str:
    return method if method in ("chance", "tfidf", "enonly") else f"{method}-{suffix}"


@cache
def paper_figures() -> dict[tuple[str, str, str], dict[str, str]]:
    """Tables 6 to 8 of Sato, Ouchi and Tsuboi (2018), by (setting, language, method). They are on other data."""
    with Path(__file__).with_name("paper.csv").open(encoding="ascii") as file:
        return {(row["setting"], row["language"], row["method"]): row for row in csv.DictReader(file)}
