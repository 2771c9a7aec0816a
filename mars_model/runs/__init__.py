"""A run is a folder: its config, weights, metrics and card, what it has seen, and a checkpoint while it trains."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name, is_vacant, read_versioned, write_json, write_text
from mars_corpus.support.hub import download
from mars_model import DEFAULT_RUN
from mars_model.embeddings.files import STORED
from mars_model.embeddings.vectors import Embeddings
from mars_model.models import Model, model_named
from mars_model.models.memory import OTHER_DEVICE, explaining_memory
from mars_model.runs.card import render_card
from mars_model.runs.seen import SEEN, Seen
from mars_model.runs.tensors import read_tensors, write_tensors

FORMAT = "m-ars run"
FORMAT_VERSION = 3
CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.json", "README.md"
FILES = (CONFIG, WEIGHTS, METRICS, CARD, SEEN, STORED)
CHECKPOINT = "checkpoint.safetensors"
SHIPPED = Path(__file__).with_name("shipped")


@dataclass
class Run:
    model: Model
    config: dict[str, Any]
    history: list[dict[str, Any]]
    seen: Seen

    @classmethod
    def load(cls, folder: Path, device: torch.device, embeddings: Embeddings | None = None) -> "Run":
        config = read_config(folder)
        stored = read_tensors(folder / WEIGHTS)
        if not stored:
            state = "is damaged" if (folder / WEIGHTS).exists() else "does not exist yet"
            raise MarsError(f"{folder / WEIGHTS} {state}. Run the same `mars-model train` command to finish the run.")
        embeddings = embeddings or model_named(config["model"]).reopen_embeddings(config["vectors"], folder, device)
        with explaining_memory(OTHER_DEVICE):
            model = new_model(config, embeddings)
            model.load_state_dict(stored.tensors)
            model.to(device).eval()
        return cls(model, config, read_history(folder), read_seen(folder))

    def save(self, folder: Path) -> None:
        """The weights come last: a run that has them is finished."""
        config = self.config | {"format_version": FORMAT_VERSION}
        write_json(folder / CONFIG, config)
        write_json(folder / METRICS, self.history)
        write_text(folder / CARD, render_card(config, self.history))
        self.seen.write(folder)
        self.model.embeddings.save(folder)
        write_tensors(folder / WEIGHTS, self.model.state_dict())

    @property
    def name(self) -> str:
        return self.model.system_name(self.config["model"], self.config["method"])

    @property
    def context(self) -> int:
        """How many messages it was trained to read."""
        return self.config["data"]["context"]


def find_run(name: str | Path, revision: str | None = None) -> Path:
    """A run's folder, from its path, its NAMESPACE/NAME on the Hub, or `default`. A folder of that name wins."""
    if name == DEFAULT_RUN and not Path(name).exists():
        return SHIPPED
    if not is_hub_name(str(name)):
        return Path(name)
    remedy = "Give a run's folder, or the NAMESPACE/NAME of one that you may read."
    return download(str(name), "model", FILES, remedy, revision)


def new_model(config: dict[str, Any], embeddings: Embeddings) -> Model:
    kind = model_named(config["model"])
    return kind(embeddings, kind.Config(**config["architecture"]))


def read_config(folder: Path) -> dict[str, Any]:
    """With the keys of the current format."""
    try:
        config = read_versioned(folder / CONFIG, FORMAT, FORMAT_VERSION)
        config["architecture"] = model_named(config["model"]).earlier_config | config["architecture"]
        if config["format_version"] == 1:
            config["records_all_it_has_seen"] = False
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise MarsError(f"{folder} is not a run: it has no sound {CONFIG}. Make one with `mars-model train`.") from None
    return config


def read_history(folder: Path) -> list[dict[str, Any]]:
    try:
        return json.loads((folder / METRICS).read_bytes())
    except (FileNotFoundError, ValueError):
        raise MarsError(f"{folder / METRICS} is missing or damaged. Restore it, or train into a new folder.") from None


def read_seen(folder: Path) -> Seen:
    return Seen() if read_config(folder)["format_version"] == 1 else Seen.read(folder)


def config_to_replace(out: Path) -> dict[str, Any]:
    """The config of the run in a folder that is about to be written to. Refuses any other folder."""
    try:
        return read_config(out)
    except MarsError:
        raise MarsError(f"{out} holds something other than a run. Choose a new or empty folder.") from None


def config_to_resume(out: Path) -> dict[str, Any] | None:
    """None where nothing can be lost: the folder is vacant, or its run failed before the first checkpoint."""
    if is_vacant(out):
        return None
    config = config_to_replace(out)
    return config if any(path.name != CONFIG for path in out.iterdir()) else None
