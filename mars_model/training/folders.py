"""Training into a model's folder, of either kind: claim it, resume what is there, and train each stage."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_corpus.support.files import locked, write_json
from mars_corpus.version import __version__
from mars_model.models.settings import Settings
from mars_model.store import CHECKPOINT, CONFIG, WEIGHTS, Kind, StoredModel
from mars_model.training.checkpoints import read_checkpoint, restore_checkpoint, save_checkpoint
from mars_model.training.methods import Stage
from mars_model.training.processes import ALONE, Processes
from mars_model.training.trainer import Position, Task, Trainer


@contextmanager
def claimed(kind: Kind, out: Path, facts: dict[str, Any], processes: Processes = ALONE) -> Iterator[dict | None]:
    """Makes `out` the folder of the training with these `facts`. Yields its config, or None if it is finished."""
    facts = json.loads(json.dumps(facts))  # tuples become lists, as in a stored config
    config = kind.head | {"tool_version": __version__} | facts
    with locked(out) if processes.is_first else nullcontext():
        is_finished = processes.broadcast(processes.is_first and _is_finished(kind, out, facts))
        if processes.is_first and is_finished:
            note(f"{out} is already trained.")
        elif processes.is_first and not _has_begun(out):
            out.mkdir(parents=True, exist_ok=True)
            write_json(out / CONFIG, config)
        torch.set_flush_denormal(True)  # weight decay leaves tiny weights, which are very slow on a CPU
        torch.manual_seed(facts["settings"]["seed"])
        yield None if is_finished else config
        if processes.is_first:
            (out / CHECKPOINT).unlink(missing_ok=True)


def train_stages(
    out: Path,
    config: dict[str, Any],
    stages: Sequence[Stage],
    task_for: Callable[[Stage], Task],
    processes: Processes = ALONE,
) -> list[dict[str, Any]]:
    """From the folder's checkpoint on. Returns the history of the validations."""
    at, parts = Position(), None
    try:
        if (out / CHECKPOINT).exists():
            at, parts = read_checkpoint(out, config)
    except ValueError:
        note(f"{out / CHECKPOINT} is damaged, so the training starts again from its seed.")
    if parts and processes.is_first:
        note(f"Resuming {out} in epoch {at.epoch + 1} of {stages[at.stage].name}.")
    for stage in stages[at.stage :]:
        trainer = Trainer(task_for(stage), stage, Settings(**config["settings"]), at, processes)
        if parts:
            restore_checkpoint(parts, trainer)
        trainer.run(partial(save_checkpoint, out))
        at, parts = Position(stage=at.stage + 1, history=at.history), None
    return at.history


def _has_begun(out: Path) -> bool:
    """A training that failed before its first checkpoint leaves the folder free for another."""
    return (out / CHECKPOINT).exists() or (out / WEIGHTS).exists()


def _is_finished(kind: Kind, out: Path, facts: dict[str, Any]) -> bool:
    """A damaged model is not, so the same command mends it."""
    if not (stored := kind.config_to_replace(out)) or not _has_begun(out):
        return False
    for key, asked in facts.items():
        if difference := _difference(key, stored.get(key, asked), asked):
            raise MarsError(
                f"{out} holds a {kind.noun} with other {difference}. Repeat its command, or choose another --out."
            )
    try:
        return bool(StoredModel.load(kind, out))
    except MarsError:
        return False


def _difference(key: str, stored: Any, asked: Any) -> str:
    """Empty if there is none. What a stored config does not know of yet is no difference."""
    if not (isinstance(stored, dict) and isinstance(asked, dict)):
        return "" if stored == asked else key
    changed = [name for name in stored if stored[name] != asked.get(name)]
    return f"{key} ({changed[0]} {stored[changed[0]]}, not {asked.get(changed[0])})" if changed else ""
