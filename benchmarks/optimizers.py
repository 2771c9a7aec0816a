"""A step of our Muon against one of torch.optim.Muon, on the matrices of `ranker`, in processor time.

python -m benchmarks.optimizers
ONEDNN_MAX_CPU_ISA=AVX2 python -m benchmarks.optimizers    # as on a CPU without bfloat16
"""

import time
from statistics import median

import torch

from mars_model.store import RUN, StoredModel
from mars_model.training.optimizers import NARROWEST_MATRIX, NO_MATRIX, Muon

STEPS = 30
matrices = [
    torch.nn.Parameter(torch.tensor(weights).float())
    for name, weights in StoredModel.load(RUN, RUN.find(None)).weights.items()
    if weights.ndim == 2 and min(weights.shape) >= NARROWEST_MATRIX and not NO_MATRIX.search(name)
]
optimizers = Muon(matrices, {"lr": 1e-3, "weight_decay": 0.05}), torch.optim.Muon(matrices)


def milliseconds(optimizer):
    for weights in matrices:
        weights.grad = torch.randn_like(weights)
    start = time.process_time()
    optimizer.step()
    return 1000 * (time.process_time() - start)


ours, theirs = map(median, zip(*(map(milliseconds, optimizers) for _ in range(STEPS)), strict=True))
print(
    f"{len(matrices)} matrices: ours {ours:.1f} ms a step, torch's {theirs:.1f} ms, or {theirs / ours:.1f} times that"
)
