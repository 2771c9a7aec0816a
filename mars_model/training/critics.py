"""The Wasserstein critics of the paper's section 5.2.2: one for each (source, target) pair."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

HIDDEN, CLIP, LEARNING_RATE = 512, 0.01, 5e-5


class Critics(nn.Module):
    def __init__(self, pairs: Sequence[tuple[str, str]], width: int, device: torch.device) -> None:
        super().__init__()
        self.pairs = pairs
        self.networks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1, bias=False)) for _ in pairs
        ).to(device)
        self.optimizer = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)
        self._clip()

    def distance(self, features: Mapping[str, Tensor]) -> Tensor:
        """The sum of Eq. 3 over the pairs, as these critics estimate it."""
        gaps = []
        for (source, target), network in zip(self.pairs, self.networks, strict=True):
            values = network(torch.cat([features[source], features[target]]).float())
            gaps.append(values[: len(features[source])].mean() - values[len(features[source]) :].mean())
        return torch.stack(gaps).sum()

    def improve(
        self, features: Mapping[str, Tensor], steps: int, share: Callable[[Iterable[Tensor]], None] = lambda _: None
    ) -> None:
        """Widen the estimate. `share` averages gradients between processes."""
        fixed = {language: values.detach() for language, values in features.items()}
        self.requires_grad_(True)
        for _ in range(steps):
            self.optimizer.zero_grad()
            (-self.distance(fixed)).backward()
            share(self.parameters())
            self.optimizer.step()
            self._clip()
        self.requires_grad_(False)

    @torch.no_grad()
    def _clip(self) -> None:
        for parameter in self.parameters():
            parameter.clamp_(-CLIP, CLIP)
