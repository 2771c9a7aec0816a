"""The one training loop. It runs a stage of any method for any model and task, and can stop and go on at any step."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_model.models.base import Network
from mars_model.models.settings import Settings
from mars_model.training.batches import Step, epoch_steps
from mars_model.training.critics import Critics
from mars_model.training.feeding import BatchPart, Feeder, Gather, ReadyStep
from mars_model.training.methods import Stage
from mars_model.training.optimizers import optimizers_for
from mars_model.training.processes import ALONE, Processes, numpy_on_one_thread

MAX_GRADIENT_NORM = 5
WARM_UP = 0.05  # of a stage's steps
CHECKPOINT_SECONDS = 120
FOR_EPOCH, FOR_STEP = 1, 2  # keep their random streams apart


class Validation(NamedTuple):
    criterion: float  # the weights with the highest are kept
    summary: str
    results: dict[str, dict[str, float]]  # by source, then metric


class Task(Protocol):
    """A model with its training and validation data."""

    @property
    def model(self) -> Network: ...

    @property
    def sizes(self) -> Mapping[str, int]:
        """Training samples, by the name of their source, such as a language."""

    @property
    def gather(self) -> Gather:
        """It may be sent to other processes, so it holds no weights."""

    def loss(self, gathered: Any) -> tuple[Tensor, Tensor | None]:
        """The mean loss of a part of a batch, and its rows' features for a critic."""

    def validate(self) -> Validation: ...


@dataclass
class Position:
    stage: int = 0
    epoch: int = 0
    step: int = 0  # within the epoch
    loss: float = 0.0  # summed over the steps since the last validation
    history: list[dict[str, Any]] = field(default_factory=list)  # one entry for each validation of any stage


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

        rate = settings.transfer_rate if stage.transfers else settings.learning_rate
        self.optimizers = optimizers_for(model, rate, settings)
        first = self._steps_taken()
        self.schedulers = [
            LambdaLR(one, lambda taken: self._learning_rate_scale(first + taken)) for one in self.optimizers.values()
        ]
        self.objective = processes.sharing_gradients(_Objective(task))

        torch.manual_seed(self._random().integers(2**63))
        self.critics = None
        if stage.adversaries:
            self.critics = Critics(stage.adversaries, model.feature_width, model.device, processes)
        self.best = model.arrays()

    def steps(self, epoch: int) -> list[Step]:
        return epoch_steps(self.stage, self.task.sizes, self.settings, self._random(FOR_EPOCH, epoch))

    def run(self, checkpoint: Callable[["Trainer"], None]) -> None:
        """Train on from `at`, and leave the model with the weights that validated best."""
        with numpy_on_one_thread():
            while self._has_steps_left() and self._without_gain() < self.settings.patience:
                self._train_to_validation(checkpoint)
                checkpoint(self)
        self.model.load_arrays(self.best)

    def feeder(self, steps: Sequence[Step], first: int) -> Feeder:
        """`first` is the number of the first of these steps within the stage."""
        seeded = [(step, self._random(FOR_STEP, number)) for number, step in enumerate(steps, first)]
        return Feeder(self.task.gather, seeded, self.processes)

    def step(self, ready: ReadyStep) -> Tensor:
        """One update. Returns the loss, still on the device."""
        torch.manual_seed(ready.seed)
        self.model.zero_grad()
        task_losses = []
        for number, parts in enumerate(ready.rounds):
            with self.processes.in_round(number, self.objective):
                loss, features = self.objective(parts)
                task_losses.append(loss.detach() / len(parts))
                if self.critics:
                    if number == 0:
                        self.critics.improve(features, self.settings.critic_steps)
                    loss = loss + self.settings.critic_weight * self.critics.distance(features) / len(ready.rounds)
                loss.backward()

        torch.nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        for optimizer, scheduler in zip(self.optimizers.values(), self.schedulers, strict=True):
            optimizer.step()
            scheduler.step()
        return torch.stack(task_losses).sum()

    def _train_to_validation(self, checkpoint: Callable[["Trainer"], None]) -> None:
        at = self.at
        epoch = self.steps(at.epoch)[: self.total - at.epoch * self.per_epoch]
        start = at.step - self._unvalidated()
        stop = min(start + (self.settings.validate_every or len(epoch)), len(epoch))
        steps = epoch[at.step : stop]
        label = f"{self.stage}, epoch {at.epoch + 1}"
        if self.settings.validate_every:
            label += f" to step {stop:,} of {len(epoch):,}"

        started = saved = monotonic()
        loss = torch.tensor(at.loss, device=self.model.device)
        self.model.train()
        with progress(label, len(steps), show=self.processes.is_first) as advance:
            for ready in self.feeder(steps, self._steps_taken()).in_order():
                loss += self.step(ready)
                at.step += 1
                advance(1)
                if monotonic() - saved > CHECKPOINT_SECONDS and at.step < stop:
                    at.loss, saved = loss.item(), monotonic()
                    checkpoint(self)
        samples = sum(len(batch.rows) for step in steps for batch in step)
        self._validate(label, loss.item() / (stop - start), samples / (monotonic() - started))
        at.loss = 0.0
        if stop == len(epoch):
            at.epoch, at.step = at.epoch + 1, 0

    def _validate(self, label: str, loss: float, speed: float) -> None:
        if not np.isfinite(loss):
            raise MarsError("The loss is no longer finite. Train into a new --out with a lower --learning-rate.")
        validation = self.processes.broadcast(self.task.validate())
        self.at.history.append(
            {
                "stage": self.stage.name,
                "epoch": self.at.epoch + 1,
                "steps": self._steps_taken(),
                "loss": loss,
                "criterion": validation.criterion,
                "samples_per_second": round(speed),
                "validation": validation.results,
            }
        )
        verdict = validation.summary
        if not self._without_gain():
            self.best = self.model.arrays()
            verdict += " (best)"
        if self.processes.is_first:
            note(f"{label}: loss {loss:.3f}, validation {verdict}, {speed:,.0f} samples/s")

    def _has_steps_left(self) -> bool:
        """Or steps that are still to be validated."""
        return self._steps_taken() - self._unvalidated() < self.total

    def _unvalidated(self) -> int:
        """Steps since the last validation."""
        return self.at.step % (self.settings.validate_every or self.per_epoch + 1)

    def _steps_taken(self) -> int:
        return self.at.epoch * self.per_epoch + self.at.step

    def _learning_rate_scale(self, step: int) -> float:
        done = (step + 0.5) / self.total
        return min(done / WARM_UP, 1) * (1 - done) if self.settings.anneal else 1

    def _without_gain(self) -> int:
        """Validations since the best."""
        criteria = [entry["criterion"] for entry in self.at.history if entry["stage"] == self.stage.name]
        return len(criteria) - 1 - int(np.argmax(criteria)) if criteria else 0

    def _random(self, *more: int) -> np.random.Generator:
        # joint and wgan see the same batches, so that they differ by the critics alone.
        name = "joint" if self.stage.epoch_of else self.stage.name
        return np.random.default_rng([self.settings.seed, zlib.crc32(name.encode()), *more])


class _Objective(nn.Module):
    """A whole round's loss as one module, since DistributedDataParallel expects one forward for each backward."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model, self.task = task.model, task

    def forward(self, parts: Sequence[BatchPart]) -> tuple[Tensor, dict[str, Tensor | None]]:
        losses, features = [], {}
        for part in parts:
            loss, features[part.source] = self.task.loss(part.gathered)
            losses.append(part.weight * loss)
        return torch.stack(losses).sum(), features
