"""A trainer's whole state in one file, so that a killed run goes on where it was."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mars_corpus.support.files import write_json
from mars_model.store import CHECKPOINT, METRICS, migrations
from mars_model.store.arrays import read_arrays, write_arrays
from mars_model.training.trainer import Position, Trainer

Parts = dict[str, dict[str, np.ndarray]]


def save_checkpoint(folder: Path, trainer: Trainer) -> None:
    if not trainer.processes.is_first:
        return
    parts = {"model": trainer.model.arrays(), "best": trainer.best}
    if trainer.critics:
        parts["critics"] = trainer.critics.distance.arrays()
    for part, optimizer in _optimizers(trainer).items():
        moments = optimizer.state_dict()["state"].items()
        parts[part] = {
            f"{number}/{name}": one.cpu().numpy() for number, named in moments for name, one in named.items()
        }
    arrays = {f"{part}/{name}": array for part, named in parts.items() for name, array in named.items()}
    write_arrays(folder / CHECKPOINT, arrays, {"position": json.dumps(asdict(trainer.at)), "format_version": "2"})
    write_json(folder / METRICS, trainer.at.history)


def read_checkpoint(folder: Path, config: dict[str, Any]) -> tuple[Position, Parts]:
    """Raises ValueError if it is damaged."""
    arrays, metadata = read_arrays(folder / CHECKPOINT)
    parts: Parts = defaultdict(dict)
    for key, array in arrays.items():
        part, name = key.split("/", 1)
        parts[part][name] = array
    return Position(**json.loads(metadata["position"])), migrations.current_checkpoint(config, metadata, parts)


def restore_checkpoint(parts: Parts, trainer: Trainer) -> None:
    trainer.model.load_arrays(parts["model"])
    trainer.best = parts["best"]
    if trainer.critics:
        trainer.critics.distance.load_arrays(parts["critics"])
    for part, optimizer in _optimizers(trainer).items():
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, array in parts.get(part, {}).items():
            number, name = key.split("/")
            moments[int(number)][name] = torch.tensor(array)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})


def _optimizers(trainer: Trainer) -> dict[str, torch.optim.Optimizer]:
    return trainer.optimizers | ({"critic_optimizer": trainer.critics.optimizer} if trainer.critics else {})
