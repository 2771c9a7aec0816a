"""From a recipe to a run's folder: claim it, resume what is there, and train each stage."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_corpus.support.files import file_digest, locked, write_json
from mars_corpus.version import __version__
from mars_model import runs
from mars_model.data.samples import source_marks
from mars_model.models import Model, model_named
from mars_model.models.settings import Settings
from mars_model.runs.seen import Seen
from mars_model.runs.tensors import read_tensors
from mars_model.training.checkpoints import Checkpoint, save_checkpoint
from mars_model.training.methods import Stage
from mars_model.training.processes import ALONE, Processes
from mars_model.training.selection import PreparedRelease, Selection
from mars_model.training.trainer import Position, Trainer

MAY_DIFFER_ON_RESUMING = {"format_version", "tool_version", "records_all_it_has_seen"}


@dataclass(frozen=True)
class Recipe:
    model: str
    method: str
    stages: Sequence[Stage]
    settings: Settings
    architecture: dict[str, Any] = field(default_factory=dict)  # fields of the model's Config
    init: Path | None = None  # a run whose weights to start from

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(language for stage in self.stages for language in stage.languages))


def train_recipe(
    recipe: Recipe, data: PreparedRelease, out: Path, device: torch.device, processes: Processes = ALONE
) -> bool:
    """Returns False if `out` already held the finished run."""
    config = _config(recipe, data)
    with locked(out) if processes.is_first else nullcontext():
        if processes.broadcast(processes.is_first and _claim(out, config)):
            return False
        checkpoint = Checkpoint.read(out)
        at = checkpoint.at if checkpoint else Position()
        if processes.is_first and checkpoint:
            note(f"Resuming {out} in epoch {at.epoch + 1} of {recipe.stages[at.stage].name}.")
        elif processes.is_first and (out / runs.CHECKPOINT).exists():
            note(f"{out / runs.CHECKPOINT} is damaged, so the run starts again from its seed.")

        torch.set_flush_denormal(True)  # weight decay leaves tiny weights, which are very slow on a CPU
        torch.manual_seed(recipe.settings.seed)
        if recipe.init:
            model = runs.Run.load(recipe.init, device, data.embeddings).model
        else:
            model = runs.new_model(config, data.embeddings).to(device)
            model.fit([split.samples.inputs for split in data.splits(model, recipe.languages, "train").values()])

        for stage in recipe.stages[at.stage :]:
            task = Selection(model, data, stage.languages, recipe.settings)
            trainer = Trainer(task, stage, recipe.settings, at, processes)
            if checkpoint:
                checkpoint.restore(trainer)
            trainer.run(partial(save_checkpoint, out))
            checkpoint, at = None, Position(stage=at.stage + 1, history=at.history)

        if processes.is_first:
            runs.Run(model, config, at.history, _seen(recipe, data, model)).save(out)
            (out / runs.CHECKPOINT).unlink(missing_ok=True)
    return True


def _seen(recipe: Recipe, data: PreparedRelease, model: Model) -> Seen:
    marks = {
        name: [
            source_marks(data.release, name),
            *(split.samples.marks for split in data.splits(model, recipe.languages, name).values()),
        ]
        for name in ("train", "validation")
    }
    return (runs.read_seen(recipe.init) if recipe.init else Seen()).adding(**marks)


def _config(recipe: Recipe, data: PreparedRelease) -> dict[str, Any]:
    config = {
        "format": runs.FORMAT,
        "format_version": runs.FORMAT_VERSION,
        "tool_version": __version__,
        "data": {
            "fingerprint": data.release.fingerprint,
            "protocol": data.release.manifest["options"]["protocol"],
            "context": data.context,
        },
        "model": recipe.model,
        "architecture": asdict(model_named(recipe.model).Config(**recipe.architecture)),
        "vectors": data.embeddings.config(),
        "method": recipe.method,
        "stages": list(map(asdict, recipe.stages)),
        "settings": asdict(recipe.settings),
        "init": recipe.init and file_digest(recipe.init / runs.WEIGHTS)[:16],
        "records_all_it_has_seen": not recipe.init or runs.read_config(recipe.init)["records_all_it_has_seen"],
    }
    return json.loads(json.dumps(config))  # tuples become lists, as in a stored config


def _claim(out: Path, config: dict[str, Any]) -> bool:
    """Make `out` this run's folder. Returns whether the run is finished."""
    stored = runs.config_to_resume(out)
    if not stored:
        out.mkdir(parents=True, exist_ok=True)
        write_json(out / runs.CONFIG, config)
        return False
    for key, asked in config.items():
        if key not in MAY_DIFFER_ON_RESUMING and (difference := _difference(key, stored.get(key), asked)):
            raise MarsError(f"{out} holds a run with other {difference}. Repeat its command, or choose another --out.")
    finished = read_tensors(out / runs.WEIGHTS) is not None
    if finished:
        (out / runs.CHECKPOINT).unlink(missing_ok=True)
    return finished


def _difference(key: str, stored: Any, asked: Any) -> str:
    """Empty if there is none. What a stored config does not know of yet is no difference."""
    if not (isinstance(stored, dict) and isinstance(asked, dict)):
        return "" if stored == asked else key
    changed = [name for name in stored if stored[name] != asked.get(name)]
    return f"{key} ({changed[0]} {stored[changed[0]]}, not {asked.get(changed[0])})" if changed else ""
