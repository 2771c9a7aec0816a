"""The paper's transfer methods, as recipes: which data, in which order, with which extra loss. No torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from mars_corpus.errors import MarsError
from mars_corpus.release import Release

MOST_NAMED = 12  # sources in a line of progress


@dataclass(frozen=True)
class Stage:
    name: str
    sources: tuple[str, ...]  # of batches, by name; in a run they are languages
    epoch_of: tuple[str, ...] = ()  # if set, a step has a batch of every source, and an epoch is the largest of these
    adversaries: tuple[tuple[str, str], ...] = ()  # (source, target) pairs, each with a critic

    @property
    def transfers(self) -> bool:
        """Whether it follows pre-training."""
        return self.name not in ("train", "pretrain")

    def __str__(self) -> str:
        sources = ",".join(self.sources) if len(self.sources) <= MOST_NAMED else f"{len(self.sources)} sources"
        return f"{self.name} {sources}"


def stages_of(method: str, sources: Sequence[str], targets: Sequence[str]) -> list[Stage]:
    """With several targets, `joint` and `wgan` start from one model that was fine-tuned on all of them together."""
    sources, targets = tuple(sources), tuple(targets)
    pretrain, finetune = Stage("pretrain", sources), Stage("finetune", targets)
    recipes = {
        "trgonly": [Stage("train", targets)],
        "enonly": [pretrain],
        "finetune": [pretrain, finetune],
        "joint": [pretrain, finetune, Stage("joint", sources + targets, targets)],
        "wgan": [pretrain, finetune, Stage("wgan", sources + targets, targets, tuple(product(sources, targets)))],
    }
    if method not in recipes:
        raise MarsError(f"Unknown method {method!r}. Choose from: {', '.join(recipes)}.")
    return recipes[method]


def plan_stages(release: Release, method: str, sources: Sequence[str], targets: Sequence[str]) -> list[Stage]:
    """The stages, checked against the release. The source defaults to English, the targets to all the rest."""
    sources = () if method == "trgonly" else release.require(sources or ["en"], "train")
    if method == "enonly":  # its targets are only evaluated
        if missing := set(targets) - set(release.languages):
            raise MarsError(
                f"{release.folder} has no {', '.join(missing)}. Choose from: {', '.join(release.languages)}."
            )
    elif both := set(sources) & set(targets):
        raise MarsError(f"{', '.join(both)} is both a source and a target. Leave it out of --source or --target.")
    elif not (targets := [language for language in release.require(targets, "train") if language not in sources]):
        raise MarsError(f"{method} needs a target language, and {release.folder} has none. Use --method trgonly.")
    stages = stages_of(method, sources, targets)
    for stage in stages:
        if not any(release.rows(language, "validation") for language in stage.sources):
            release.require(stage.sources, "validation")
    return stages
