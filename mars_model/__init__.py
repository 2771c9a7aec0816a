"""Baselines and models for addressee and response selection."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mars_model.selector import Selector

__all__ = ["Selector"]


def __getattr__(name: str) -> Any:
    """Selector needs torch, which the baselines and `--help` must not import."""
    if name != "Selector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mars_model.selector import Selector

    return Selector
