"""A run is a folder: config.json, model.safetensors, metrics.json and a card, and a checkpoint while it trains."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mars_corpus.errors import MarsError
from mars_corpus.support.files import write_json, write_text, written_aside
from mars_model.embeddings.files import STORED, reopen_vectors
from mars_model.embeddings.vectors import Vectors
from mars_model.models import MODELS, Model
from mars_model.runs.card import render_card
from mars_model.training.trainer import Position, Trainer

FORMAT = "m-ars run"
FORMAT_VERSION = 1
CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.json", "README.md"
FILES = (CONFIG, WEIGHTS, METRICS, CARD, STORED)
CHECKPOINT = "checkpoint.safetensors"


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if config["format"] != FORMAT:
            raise ValueError
        if config["format_version"] > FORMAT_VERSION:
            raise MarsError(f"{folder} was made by a newer version of M-ARS. Upgrade the package to read it.")
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise MarsError(f"{folder} is not a run: it has no sound {CONFIG}. Make one with `mars-model train`.") from None
    return config


def new_model(config: dict[str, Any], vectors: Vectors) -> Model:
    kind = MODELS[config["model"]]
    return kind(vectors, kind.Config(**config["architecture"]))


def load_model(folder: Path, device: torch.device, vectors: Vectors | None = None) -> Model:
    config = read_config(folder)
    if not (stored := read_tensors(folder / WEIGHTS)):
        state = "is damaged" if (folder / WEIGHTS).exists() else "does not exist yet"
        raise MarsError(f"{folder / WEIGHTS} {state}. Run the same `mars-model train` command again to finish the run.")
    model = new_model(config, vectors or reopen_vectors(config["vectors"], folder))
    model.load_state_dict(stored[0])
    return model.to(device).eval()


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with written_aside(path) as aside:
        aside.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]] | None:
    """The tensors and metadata, or None if the file is missing or damaged."""
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    except (SafetensorError, FileNotFoundError):
        return None


def save_checkpoint(folder: Path, trainer: Trainer, at: Position) -> None:
    parts = {"model": trainer.model.state_dict(), "best": trainer.best, "optimizer": _moments(trainer.optimizer)}
    if trainer.critics:
        parts |= {"critics": trainer.critics.state_dict(), "critic_optimizer": _moments(trainer.critics.optimizer)}
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    write_tensors(folder / CHECKPOINT, tensors, {"position": json.dumps(asdict(at))})


def read_checkpoint(folder: Path) -> tuple[dict[str, dict[str, Tensor]], Position]:
    """No parts and the very start, if there is no sound checkpoint."""
    parts: dict[str, dict[str, Tensor]] = {}
    if not (stored := read_tensors(folder / CHECKPOINT)):
        return parts, Position()
    for key, tensor in stored[0].items():
        part, name = key.split("/", 1)
        parts.setdefault(part, {})[name] = tensor
    return parts, Position(**json.loads(stored[1]["position"]))


def restore(trainer: Trainer, parts: dict[str, dict[str, Tensor]]) -> None:
    trainer.model.load_state_dict(parts["model"])
    trainer.best = parts["best"]
    _restore_moments(trainer.optimizer, parts["optimizer"])
    if trainer.critics:
        trainer.critics.load_state_dict(parts["critics"])
        _restore_moments(trainer.critics.optimizer, parts["critic_optimizer"])


def _moments(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return {f"{number}/{name}": tensor for number, named in state.items() for name, tensor in named.items()}


def _restore_moments(optimizer: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = tensor
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def read_history(folder: Path) -> list[dict[str, Any]]:
    try:
        return json.loads((folder / METRICS).read_bytes())
    except (FileNotFoundError, ValueError):
        raise MarsError(f"{folder / METRICS} is missing or damaged. Restore it, or train into a new folder.") from None


def save_run(folder: Path, model: Model, config: dict[str, Any], history: list[dict[str, Any]]) -> None:
    """The weights come last: a run that has them is finished."""
    write_json(folder / CONFIG, config)
    write_json(folder / METRICS, history)
    write_text(folder / CARD, render_card(config, history))
    model.vectors.save(folder)
    write_tensors(folder / WEIGHTS, model.state_dict())


def own_config(out: Path) -> dict[str, Any]:
    try:
        return read_config(out)
    except MarsError:
        raise MarsError(f"{out} holds something other than a run. Choose a new or empty folder.") from None
