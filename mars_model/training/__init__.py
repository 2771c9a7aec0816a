"""`train`: from a release and a recipe to a run's folder."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.console import note
from mars_corpus.support.files import file_digest, is_vacant, locked, write_json
from mars_corpus.version import __version__
from mars_model import runs
from mars_model.data.samples import load_samples
from mars_model.embeddings.files import reopen_vectors
from mars_model.embeddings.vectors import Vectors
from mars_model.models import MODELS, Model
from mars_model.models.devices import Team, choose_device, teamwork
from mars_model.models.settings import Settings, default_settings
from mars_model.training.batches import spread
from mars_model.training.methods import Stage, plan_stages
from mars_model.training.trainer import Position, Split, Trainer


@dataclass(frozen=True)
class Recipe:
    model: str
    method: str
    stages: Sequence[Stage]
    settings: Settings
    architecture: dict[str, Any] = field(default_factory=dict)  # fields of the model's Config
    init: Path | None = None  # a run whose weights to start from


class Data:
    """A release's splits, prepared once for all the runs of one model and one set of vectors."""

    def __init__(self, release: Release, vectors: Vectors) -> None:
        self.release, self.vectors = release, vectors
        self.splits: dict[tuple[str, str], Split] = {}

    def split(self, model: Model, language: str, name: str) -> Split:
        if (language, name) not in self.splits:
            samples = load_samples(self.release, language, name)
            self.splits[language, name] = Split(samples, model.prepare(samples.inputs))
        return self.splits[language, name]

    def trainer(self, model: Model, stage: Stage, settings: Settings, team: Team) -> Trainer:
        train = {language: self.split(model, language, "train") for language in stage.languages}
        validation = {}
        for language in stage.languages:
            if self.release.rows(language, "validation"):
                samples, prepared = self.split(model, language, "validation")
                validation[language] = Split(samples.take(spread(len(samples), settings.validation_samples)), prepared)
        hard = self.release.manifest["options"]["protocol"] == "hard"
        return Trainer(model, stage, train, validation, settings, hard, team)


def train(
    dataset: str | Path,
    out: str | Path,
    *,
    model: str = "ranker",
    method: str = "trgonly",
    source: Sequence[str] = (),
    target: Sequence[str] = (),
    embeddings: Sequence[str] = (),
    init: str | Path | None = None,
    device: str = "auto",
    architecture: dict[str, Any] | None = None,
    **settings: Any,
) -> Path:
    """Train into `out`, or go on with the unfinished run there. `settings` are fields of Settings.

    `init` is a run that takes the place of the method's pre-training.
    """
    if model not in MODELS:
        raise MarsError(f"Unknown model {model!r}. Choose from: {', '.join(MODELS)}.")
    release, out, chosen = Release.open(dataset), Path(out), choose_device(device)
    stages = plan_stages(release, method, source, target)
    if not is_vacant(out):
        runs.own_config(out)
    if init:
        start = runs.read_config(Path(init))
        if start["model"] != model or embeddings or architecture:
            raise MarsError(f"--init {init} decides the model and its vectors. Give --model {start['model']} alone.")
        stages, architecture = stages[len(stages) > 1 :], start["architecture"]
        vectors = reopen_vectors(start["vectors"], Path(init))
    else:
        vectors = MODELS[model].open_vectors(embeddings)
    defaults = default_settings(model, sum(release.rows(language, "train") for language in stages[-1].languages))
    recipe = Recipe(
        model, method, stages, replace(defaults, **settings), architecture or {}, Path(init) if init else None
    )
    with teamwork(chosen) as team:
        if not follow(recipe, Data(release, vectors), out, chosen, team) and team.leader:
            note(f"{out} is already trained.")
    return out


def follow(recipe: Recipe, data: Data, out: Path, device: torch.device, team: Team = Team()) -> bool:  # noqa: B008
    """Returns False if `out` already held the finished run."""
    config = _config(recipe, data)
    with locked(out) if team.leader else nullcontext():
        if team.agree(team.leader and _claim(out, config)):
            return False
        parts, at = runs.read_checkpoint(out)
        if team.leader and parts:
            note(f"Resuming {out} in epoch {at.epoch + 1} of {recipe.stages[at.stage].name}.")
        elif team.leader and (out / runs.CHECKPOINT).exists():
            note(f"{out / runs.CHECKPOINT} is damaged, so the run starts again from its seed.")

        torch.set_flush_denormal(True)  # weight decay leaves tiny weights, which are very slow on a CPU
        torch.manual_seed(recipe.settings.seed)
        model = (
            runs.load_model(recipe.init, device, data.vectors)
            if recipe.init
            else runs.new_model(config, data.vectors).to(device)
        )
        if not recipe.init and not parts:
            languages = dict.fromkeys(language for stage in recipe.stages for language in stage.languages)
            model.fit([data.split(model, language, "train").samples.inputs for language in languages])
        for number in range(at.stage, len(recipe.stages)):
            trainer = data.trainer(model, recipe.stages[number], recipe.settings, team)
            if parts:
                runs.restore(trainer, parts)
            trainer.run(at, partial(_checkpoint, out, trainer, at) if team.leader else lambda: None)
            parts, at = {}, Position(number + 1, history=at.history)

        if team.leader:
            runs.save_run(out, model, config, at.history)
            (out / runs.CHECKPOINT).unlink(missing_ok=True)
    return True


def _checkpoint(out: Path, trainer: Trainer, at: Position) -> None:
    runs.save_checkpoint(out, trainer, at)
    write_json(out / runs.METRICS, at.history)


def _config(recipe: Recipe, data: Data) -> dict[str, Any]:
    options = data.release.manifest["options"]
    config = {
        "format": runs.FORMAT,
        "format_version": runs.FORMAT_VERSION,
        "tool_version": __version__,
        "data": {
            "fingerprint": data.release.fingerprint,
            "protocol": options["protocol"],
            "context": options["context"],
        },
        "model": recipe.model,
        "architecture": asdict(MODELS[recipe.model].Config(**recipe.architecture)),
        "vectors": data.vectors.config(),
        "method": recipe.method,
        "stages": list(map(asdict, recipe.stages)),
        "settings": asdict(recipe.settings),
        "init": recipe.init and file_digest(recipe.init / runs.WEIGHTS)[:16],
    }
    return json.loads(json.dumps(config))


def _claim(out: Path, config: dict[str, Any]) -> bool:
    """Make `out` this run's folder. Returns whether the run is finished."""
    if is_vacant(out):
        out.mkdir(parents=True, exist_ok=True)
        write_json(out / runs.CONFIG, config)
        return False
    found = runs.own_config(out)
    for key, value in config.items():
        if key != "tool_version" and found.get(key) != value:
            names = [name for name in value if found[key].get(name) != value[name]] if isinstance(value, dict) else []
            detail = "".join(f" ({name} {found[key].get(name)}, not {value[name]})" for name in names[:1])
            raise MarsError(f"{out} holds a run with other {key}{detail}. Repeat its command, or choose another --out.")
    if finished := runs.read_tensors(out / runs.WEIGHTS) is not None:
        (out / runs.CHECKPOINT).unlink(missing_ok=True)
    return finished
