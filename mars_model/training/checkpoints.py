"""A trainer's whole state in one file, so that a killed run goes on where it was."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from mars_corpus.support.files import write_json
from mars_model.runs import CHECKPOINT, METRICS
from mars_model.runs.tensors import read_tensors, write_tensors
from mars_model.training.trainer import Position, Trainer

Tensors = dict[str, Tensor]


@dataclass
class Checkpoint:
    at: Position = field(default_factory=Position)
    parts: dict[str, Tensors] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint | None":
        """None if there is no sound one."""
        stored = read_tensors(folder / CHECKPOINT)
        if not stored:
            return None
        checkpoint = cls(Position(**json.loads(stored.metadata["position"])))
        for key, tensor in stored.tensors.items():
            part, name = key.split("/", 1)
            checkpoint.parts.setdefault(part, {})[name] = tensor
        return checkpoint

    def restore(self, trainer: Trainer) -> None:
        trainer.model.load_state_dict(self.parts["model"])
        trainer.best = self.parts["best"]
        for name, optimizer in trainer.optimizers.items():
            _restore_moments(optimizer, self.parts[name])
        if trainer.critics:
            trainer.critics.distance.load_state_dict(self.parts["critics"])
            _restore_moments(trainer.critics.optimizer, self.parts["critic_optimizer"])


def save_checkpoint(folder: Path, trainer: Trainer) -> None:
    if not trainer.processes.is_first:
        return
    parts = {"model": trainer.model.state_dict(), "best": trainer.best}
    parts |= {name: _moments(optimizer) for name, optimizer in trainer.optimizers.items()}
    if trainer.critics:
        parts["critics"] = trainer.critics.distance.state_dict()
        parts["critic_optimizer"] = _moments(trainer.critics.optimizer)
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    write_tensors(folder / CHECKPOINT, tensors, {"position": json.dumps(asdict(trainer.at))})
    write_json(folder / METRICS, trainer.at.history)


def _moments(optimizer: torch.optim.Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{number}/{name}": tensor for number, named in state.items() for name, tensor in named.items()}


def _restore_moments(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    state: dict[int, Tensors] = {}
    for key, tensor in tensors.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = tensor
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
