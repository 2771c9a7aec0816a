"""The one training loop. It runs a stage of any method for any model, and can stop and go on at any step."""

import zlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_model.data.samples import Samples
from mars_model.evaluation.metrics import METRICS, hits
from mars_model.models.base import Model
from mars_model.models.devices import Team, mixed_precision
from mars_model.models.inference import choose
from mars_model.models.settings import Settings
from mars_model.training.batches import FalseResponses, Step, epoch_steps
from mars_model.training.critics import Critics
from mars_model.training.methods import Stage

MAX_GRADIENT_NORM = 5
WARM_UP = 0.05
CHECKPOINT_SECONDS = 120


class Split(NamedTuple):
    samples: Samples
    prepared: Any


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
        self,
        model: Model,
        stage: Stage,
        train: Mapping[str, Split],
        validation: Mapping[str, Split],
        settings: Settings,
        hard: bool = False,
        team: Team = Team(),  # noqa: B008
    ) -> None:
        self.model, self.stage, self.settings, self.team = model, stage, settings, team
        self.train, self.validation = train, validation
        self.false = {language: FalseResponses(split.samples, hard) for language, split in train.items()}
        self.rate = settings.transfer_rate if stage.transfers else settings.learning_rate
        kind = torch.optim.AdamW if settings.anneal else torch.optim.Adam
        self.optimizer = kind(model.parameters(), self.rate, weight_decay=settings.weight_decay, fused=True)
        torch.manual_seed(self._random().integers(2**63))
        self.critics = Critics(stage.adversaries, model.feature_width, model.device) if stage.adversaries else None
        self.best = deepcopy(model.state_dict())
        self.per_epoch = len(self.steps(0))
        self.total = min(self.per_epoch * settings.max_epochs, settings.max_steps or 2**62)

    def steps(self, epoch: int) -> list[Step]:
        sizes = {language: len(split.samples) for language, split in self.train.items()}
        return epoch_steps(self.stage, sizes, self.settings, self._random(1, epoch))

    def run(self, at: Position, checkpoint: Callable[[], None]) -> None:
        """Train on from `at`, and leave the model with the weights of its best epoch."""
        while at.epoch * self.per_epoch < self.total and self._epochs_without_gain(at) < self.settings.patience:
            self._epoch(at, checkpoint)
            checkpoint()
        self.model.load_state_dict(self.best)

    def step(self, batches: Step, number: int) -> Tensor:
        """One update. Returns the loss, still on the device."""
        model, settings, random = self.model, self.settings, self._random(2, number)
        torch.manual_seed(random.integers(2**62) + self.team.rank)
        losses, features = [], {}
        for language, rows in batches:
            samples, prepared = self.train[language]
            run = settings.neighbours if model.false_responses > 1 else 1
            responses = self.false[language].draw(rows, model.false_responses, run, random)
            part, weight = self.team.part(len(rows))
            with mixed_precision(model.device):
                output = model(samples.inputs.take(rows[part], responses[part]), prepared)
            losses.append(weight * model.loss(output, model.tensor(samples.addressee[rows[part]].astype(np.int64))))
            features[language] = output.features
        loss = task_loss = torch.stack(losses).sum()
        if self.critics:
            self.critics.improve(features, settings.critic_steps, self.team.share)
            loss = loss + settings.critic_weight * self.critics.distance(features)

        self.optimizer.zero_grad()
        loss.backward()
        self.team.share(model.parameters())
        torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        if settings.anneal:
            done = (number + 0.5) / self.total
            self.optimizer.param_groups[0]["lr"] = self.rate * min(done / WARM_UP, 1) * (1 - done)
        self.optimizer.step()
        return task_loss.detach() / len(batches)

    def validate(self) -> dict[str, dict[str, float]]:
        results: dict[str, dict[str, float]] = {}
        for language, (samples, prepared) in self.validation.items():
            results[language] = {
                f"{metric}_{size}": round(100 * float(rate), 3)
                for size, choices in choose(self.model, samples, prepared).items()
                for metric, rate in zip(METRICS, hits(samples, choices, size).mean(0), strict=True)
            }
        return results

    def _epoch(self, at: Position, checkpoint: Callable[[], None]) -> None:
        first = at.epoch * self.per_epoch
        steps = self.steps(at.epoch)[: self.total - first]
        label = f"{self.stage.name} {','.join(self.stage.languages)}, epoch {at.epoch + 1}"
        started = saved = monotonic()
        seen = sum(len(rows) for step in steps[at.step :] for _, rows in step)
        loss = torch.tensor(at.loss, device=self.model.device)
        self.model.train()
        with progress(label, len(steps) - at.step, show=self.team.leader) as advance:
            while at.step < len(steps):
                loss += self.step(steps[at.step], first + at.step)
                at.step += 1
                advance(1)
                if monotonic() - saved > CHECKPOINT_SECONDS:
                    at.loss, saved = loss.item(), monotonic()
                    checkpoint()
        mean_loss, speed = loss.item() / len(steps), seen / (monotonic() - started)
        if not np.isfinite(mean_loss):
            raise MarsError("The loss is no longer finite. Train into a new --out with a lower --learning-rate.")

        results = self.team.agree(self.validate())
        two, ten = (float(np.mean([result[f"adr_res_{size}"] for result in results.values()])) for size in (2, 10))
        at.epoch, at.step, at.loss = at.epoch + 1, 0, 0.0
        entry = {"stage": self.stage.name, "epoch": at.epoch, "loss": mean_loss, "criterion": (two + ten) / 2}
        at.history.append(entry | {"samples_per_second": round(speed), "validation": results})
        if best := not self._epochs_without_gain(at):
            self.best = deepcopy(self.model.state_dict())
        if self.team.leader:
            verdict = f"validation ADR-RES {two:.1f} / {ten:.1f}{' (best)' * best}"
            note(f"{label}: loss {mean_loss:.3f}, {verdict}, {speed:,.0f} samples/s")

    def _epochs_without_gain(self, at: Position) -> int:
        criteria = [entry["criterion"] for entry in at.history if entry["stage"] == self.stage.name]
        return len(criteria) - 1 - int(np.argmax(criteria)) if criteria else 0

    def _random(self, *more: int) -> np.random.Generator:
        # joint and wgan see the same batches, so that they differ by the critics alone.
        name = "joint" if self.stage.pace else self.stage.name
        return np.random.default_rng([self.settings.seed, zlib.crc32(name.encode()), *more])
