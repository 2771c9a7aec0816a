"""Where a model runs, and in which precision."""

import os
from contextlib import AbstractContextManager
from typing import Any

import torch

from mars_corpus.errors import MarsError


def choose_device(name: str = "auto") -> torch.device:
    if name in ("auto", "cuda") and torch.cuda.is_available():
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        device = torch.device("cpu" if name == "auto" else name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise MarsError(f"There is no device {name!r} here. Use --device cpu, or auto.") from None
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[Any]:
    """bfloat16 where a GPU has it. It needs no loss scaling, which would make the host wait at every step."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", torch.bfloat16, enabled=on_cpu and device.type == "cpu")
