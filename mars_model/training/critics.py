"""The Wasserstein critics of the paper's section 5.2.2: one for each (source, target) pair."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from mars_model.models.base import Network
from mars_model.training.processes import ALONE, Processes

HIDDEN, CLIP, LEARNING_RATE = 512, 0.01, 5e-5


class Distance(Network):
    """The sum of Eq. 3 over the pairs, as the critics estimate it."""

    def __init__(self, pairs: Sequence[tuple[str, str]], width: int) -> None:
        super().__init__()
        self.pairs = pairs
        self.networks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1, bias=False)) for _ in pairs
        )

    def forward(self, features: Mapping[str, Tensor]) -> Tensor:
        gaps = [
            network(features[source].float()).mean() - network(features[target].float()).mean()
            for (source, target), network in zip(self.pairs, self.networks, strict=True)
        ]
        return torch.stack(gaps).sum()


class Critics:
    def __init__(
        self, pairs: Sequence[tuple[str, str]], width: int, device: torch.device, processes: Processes = ALONE
    ) -> None:
        self.distance = Distance(pairs, width).to(device)
        self.optimizer = torch.optim.Adam(self.distance.parameters(), LEARNING_RATE, fused=True)
        self._shared = processes.sharing_gradients(self.distance)
        self._clip()

    def improve(self, features: Mapping[str, Tensor], steps: int) -> None:
        """Widen the estimate, and leave the critics frozen for the model's own step."""
        fixed = {language: values.detach() for language, values in features.items()}
        self.distance.requires_grad_(True)
        for _ in range(steps):
            self.optimizer.zero_grad()
            (-self._shared(fixed)).backward()
            self.optimizer.step()
            self._clip()
        self.distance.requires_grad_(False)

    @torch.no_grad()
    def _clip(self) -> None:
        for parameter in self.distance.parameters():
            parameter.clamp_(-CLIP, CLIP)
