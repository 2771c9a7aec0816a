"""Whom a message in a group chat is for: threads, and addressee and response selection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mars_model.evaluation import score
    from mars_model.evaluation.functions import batched
    from mars_model.selector import Selector
    from mars_model.threader import Threader
    from mars_model.threads.logs import read_conversations

__all__ = ["Selector", "Threader", "batched", "read_conversations", "score"]
_MODULES = {
    "Selector": "selector",
    "Threader": "threader",
    "batched": "evaluation.functions",
    "read_conversations": "threads.logs",
    "score": "evaluation",
}
PACKAGE_MODEL = "default"  # what commands call the models in the package


def __getattr__(name: str) -> Any:
    """On first use, since `--help` must be quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"mars_model.{_MODULES[name]}"), name)
