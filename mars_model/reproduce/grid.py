"""Training and scoring the grid. A cell is one stage, started from its parent cell's run, so work is shared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from mars_corpus.release.schema import SIZES
from mars_corpus.support.console import note
from mars_corpus.support.files import written_aside
from mars_model.evaluation.inference import choose
from mars_model.evaluation.metrics import Choices
from mars_model.models.settings import Settings
from mars_model.runs import Run
from mars_model.store import read_history, weights_digest
from mars_model.training.methods import Stage, stages_of
from mars_model.training.recipes import Recipe, train_recipe
from mars_model.training.selection import PreparedRelease


class Cell(NamedTuple):
    name: str
    method: str
    stage: Stage
    data: PreparedRelease
    parent: "Cell | None" = None


def family(start: Cell, data: PreparedRelease, source: str, targets: Sequence[str], suffix: str) -> Iterator[Cell]:
    """finetune, joint and wgan, from the pre-trained `start`."""

    def cell(method: str, parent: Cell) -> Cell:
        return Cell(f"{method}-{suffix}", method, stages_of(method, [source], targets)[-1], data, parent)

    yield (tuned := cell("finetune", start))
    yield cell("joint", tuned)
    yield cell("wgan", tuned)


@dataclass(eq=False)
class Grid:
    folder: Path
    settings: Settings
    learning_rates: Sequence[float]
    weight_decays: Sequence[float]
    device: torch.device

    def __post_init__(self) -> None:
        self.run = cache(self._run)

    def _run(self, cell: Cell, seed: int) -> Path:
        """The cell's best run on validation, trained now unless it is finished."""
        init = cell.parent and self.run(cell.parent, seed)
        folders = []
        field = "transfer_rate" if cell.stage.transfers else "learning_rate"
        for rate, decay in product(self.learning_rates or [getattr(self.settings, field)], self.weight_decays):
            changes: dict[str, Any] = {"seed": seed, "weight_decay": decay, field: rate}
            settings = replace(self.settings, **changes)
            name = f"seed{seed}-rate{rate:g}-decay{decay:g}" + (f"-from-{weights_digest(init)[:8]}" if init else "")
            folders.append(self.folder / "runs" / cell.name / name)
            note(f"{cell.name}: {name}")
            train_recipe(
                Recipe("dynamic", cell.method, [cell.stage], settings, init=init), cell.data, folders[-1], self.device
            )
        return max(folders, key=lambda folder: max(entry["criterion"] for entry in read_history(folder)))

    def choices(self, cell: Cell, seed: int, data: PreparedRelease, language: str) -> dict[int, Choices]:
        """On the test split. They are kept, so that a rerun only writes the report."""
        run = self.run(cell, seed)
        path = self.folder / "choices" / f"{weights_digest(run)}-{data.release.fingerprint}-{language}.npy"
        if not path.exists():
            model = Run.load(run, str(self.device), data.embeddings).model
            chosen = choose(model, *data.split(model, language, "test"))
            path.parent.mkdir(exist_ok=True)
            with written_aside(path) as aside, aside.open("wb") as file:
                np.save(file, np.array([[one.addressee, one.response] for one in chosen.values()], np.int8))
        return {size: Choices(*stored) for size, stored in zip(SIZES, np.load(path), strict=True)}
