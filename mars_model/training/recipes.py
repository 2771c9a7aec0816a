"""From a recipe to a run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from mars_model.models import model_named, new_model
from mars_model.models.settings import Settings
from mars_model.runs import Run
from mars_model.store import RUN, StoredModel, weights_digest
from mars_model.store.documents import TrainingDocuments
from mars_model.training.folders import claimed, train_stages
from mars_model.training.methods import Stage
from mars_model.training.processes import ALONE, Processes
from mars_model.training.selection import PreparedRelease, Selection


@dataclass(frozen=True)
class Recipe:
    model: str
    method: str
    stages: Sequence[Stage]
    settings: Settings
    architecture: dict[str, Any] = field(default_factory=dict)  # fields of the model's Config
    init: Path | None = None  # a run whose weights to start from


def train_recipe(
    recipe: Recipe, data: PreparedRelease, out: Path, device: torch.device, processes: Processes = ALONE
) -> None:
    start, release = StoredModel.load(RUN, recipe.init) if recipe.init else None, data.release
    languages = tuple(dict.fromkeys(language for stage in recipe.stages for language in stage.sources))
    protocol = release.manifest["options"]["protocol"]
    more = [other.fingerprint for other in data.releases[1:]]
    facts = asdict(recipe) | {
        "data": {"fingerprint": release.fingerprint, "protocol": protocol, "context": data.context, "more": more},
        "architecture": asdict(model_named(recipe.model).Config(**recipe.architecture)),
        "vectors": data.embeddings.config(),
        "init": recipe.init and weights_digest(recipe.init),
    }
    with claimed(RUN, out, facts, processes) as config:
        if not config:
            return
        model = new_model(config, data.embeddings, device, start.weights if start else None)
        if not start:
            model.fit([split.samples.inputs for split in data.splits(model, languages, "train").values()])
        history = train_stages(
            out, config, recipe.stages, lambda stage: Selection(model, data, stage.sources, recipe.settings), processes
        )
        if processes.is_first:
            train, validation = (data.hashes(model, languages, name) for name in ("train", "validation"))
            documents = (start.documents if start else TrainingDocuments()).adding(train, validation)
            config["records_all_it_has_seen"] = not start or start.config["records_all_it_has_seen"]
            Run(model, StoredModel(RUN, config, model.arrays(), history, documents)).save(out)
