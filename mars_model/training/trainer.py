"""The one training loop. It runs a stage of any method for any model and task, and can stop and go on at any step."""

import zlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_model.models.base import Network
from mars_model.models.settings import Settings
from mars_model.training.batches import Batch, Step, epoch_steps
from mars_model.training.critics import Critics
from mars_model.training.methods import Stage
from mars_model.training.processes import ALONE, Processes

MAX_GRADIENT_NORM = 5
WARM_UP = 0.05  # of a stage's steps
CHECKPOINT_SECONDS = 120
FOR_EPOCH, FOR_STEP = 1, 2  # keep their random streams apart


class Validation(NamedTuple):
    criterion: float  # the epoch with the highest is kept
    summary: str
    results: dict[str, dict[str, float]]  # by language, then metric


class Task(Protocol):
    """A model with its training and validation data."""

    @property
    def model(self) -> Network: ...

    @property
    def sizes(self) -> Mapping[str, int]:
        """Training samples, by language."""

    def loss(self, batch: Batch, part: np.ndarray, random: np.random.Generator) -> tuple[Tensor, Tensor | None]:
        """The mean loss of `batch.rows[part]`, and their features for a critic."""

    def validate(self) -> Validation: ...


@dataclass
class Position:
    stage: int = 0
    epoch: int = 0
    step: int = 0  # within the epoch
    loss: float = 0.0  # summed over those steps
    history: list[dict[str, Any]] = field(default_factory=list)  # one entry for each finished epoch of any stage


class Trainer:
    """Every random choice follows from the seed, the stage's name, the epoch and the step."""

    def __init__(
        self, task: Task, stage: Stage, settings: Settings, at: Position | None = None, processes: Processes = ALONE
    ) -> None:
        self.task, self.stage, self.settings, self.processes = task, stage, settings, processes
        self.model = model = task.model
        self.at = at or Position()
        self.per_epoch = len(self.steps(0))
        self.total = self.per_epoch * (settings.max_epochs or model.epochs_for(sum(task.sizes.values())))
        self.total = min(self.total, settings.max_steps or self.total)

        groups = model.parameter_groups(settings.transfer_rate if stage.transfers else settings.learning_rate)
        adam = torch.optim.AdamW if settings.anneal else torch.optim.Adam
        self.optimizer = adam(groups, weight_decay=settings.weight_decay, fused=True)
        first = self._steps_taken()
        self.scheduler = torch.optim.lr_scheduler.LambdaLR(self.optimizer, lambda taken: self._rate(first + taken))
        self.objective = processes.sharing_gradients(_Objective(task, processes))

        torch.manual_seed(self._random().integers(2**63))
        self.critics = None
        if stage.adversaries:
            self.critics = Critics(stage.adversaries, model.feature_width, model.device, processes)
        self.best = deepcopy(model.state_dict())

    def steps(self, epoch: int) -> list[Step]:
        return epoch_steps(self.stage, self.task.sizes, self.settings, self._random(FOR_EPOCH, epoch))

    def run(self, checkpoint: Callable[["Trainer"], None]) -> None:
        """Train on from `at`, and leave the model with the weights of its best epoch."""
        while self._steps_taken() - self.at.step < self.total and self._epochs_without_gain() < self.settings.patience:
            self._epoch(checkpoint)
            checkpoint(self)
        self.model.load_state_dict(self.best)

    def step(self, batches: Step, number: int) -> Tensor:
        """One update. Returns the loss, still on the device."""
        random = self._random(FOR_STEP, number)
        torch.manual_seed(random.integers(2**62) + self.processes.rank)
        task_loss, features = self.objective(batches, random)
        loss = task_loss
        if self.critics:
            self.critics.improve(features, self.settings.critic_steps)
            loss = task_loss + self.settings.critic_weight * self.critics.distance(features)

        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.scheduler.step()
        return task_loss.detach() / len(batches)

    def _epoch(self, checkpoint: Callable[["Trainer"], None]) -> None:
        at = self.at
        steps = self.steps(at.epoch)[: self.total - at.epoch * self.per_epoch]
        label = f"{self.stage.name} {','.join(self.stage.languages)}, epoch {at.epoch + 1}"
        started = saved = monotonic()
        samples = sum(len(batch.rows) for step in steps[at.step :] for batch in step)
        loss = torch.tensor(at.loss, device=self.model.device)
        self.model.train()
        with progress(label, len(steps) - at.step, show=self.processes.is_first) as advance:
            while at.step < len(steps):
                loss += self.step(steps[at.step], self._steps_taken())
                at.step += 1
                advance(1)
                if monotonic() - saved > CHECKPOINT_SECONDS:
                    at.loss, saved = loss.item(), monotonic()
                    checkpoint(self)
        self._close_epoch(label, loss.item() / len(steps), samples / (monotonic() - started))

    def _close_epoch(self, label: str, loss: float, speed: float) -> None:
        if not np.isfinite(loss):
            raise MarsError("The loss is no longer finite. Train into a new --out with a lower --learning-rate.")
        at = self.at
        validation = self.processes.broadcast(self.task.validate())
        at.epoch, at.step, at.loss = at.epoch + 1, 0, 0.0
        at.history.append(
            {
                "stage": self.stage.name,
                "epoch": at.epoch,
                "loss": loss,
                "criterion": validation.criterion,
                "samples_per_second": round(speed),
                "validation": validation.results,
            }
        )
        verdict = validation.summary
        if not self._epochs_without_gain():
            self.best = deepcopy(self.model.state_dict())
            verdict += " (best)"
        if self.processes.is_first:
            note(f"{label}: loss {loss:.3f}, validation {verdict}, {speed:,.0f} samples/s")

    def _steps_taken(self) -> int:
        return self.at.epoch * self.per_epoch + self.at.step

    def _rate(self, step: int) -> float:
        """As a share of the full learning rate."""
        done = (step + 0.5) / self.total
        return min(done / WARM_UP, 1) * (1 - done) if self.settings.anneal else 1

    def _epochs_without_gain(self) -> int:
        criteria = [entry["criterion"] for entry in self.at.history if entry["stage"] == self.stage.name]
        return len(criteria) - 1 - int(np.argmax(criteria)) if criteria else 0

    def _random(self, *more: int) -> np.random.Generator:
        # joint and wgan see the same batches, so that they differ by the critics alone.
        name = "joint" if self.stage.pace else self.stage.name
        return np.random.default_rng([self.settings.seed, zlib.crc32(name.encode()), *more])


class _Objective(nn.Module):
    """A whole step's loss as one module, since DistributedDataParallel expects one forward for each backward."""

    def __init__(self, task: Task, processes: Processes) -> None:
        super().__init__()
        self.model, self.task, self.processes = task.model, task, processes

    def forward(self, batches: Step, random: np.random.Generator) -> tuple[Tensor, dict[str, Tensor | None]]:
        losses, features = [], {}
        for batch in batches:
            part, weight = self.processes.part(len(batch.rows))
            loss, features[batch.language] = self.task.loss(batch, part, random)
            losses.append(weight * loss)
        return torch.stack(losses).sum(), features
