import pytest
import torch

from mars_model.training.optimizers import UPDATE_SIZE, Muon


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="torch has it from 2.9")
@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_muon_steps_as_torchs_own_does(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.zeros(shape)) for _ in range(2))
    rate = UPDATE_SIZE / 0.2  # torch's own size of an update
    optimizers = (
        Muon([ours], {"lr": 1, "weight_decay": 0.15}),
        torch.optim.Muon([theirs], lr=rate, weight_decay=0.15 / rate, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(4):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * theirs.norm()
