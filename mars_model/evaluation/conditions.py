"""How a system's answers were made. A predictions file records this, and every table shows it."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

Conditions = Mapping[str, Any]
RECORDED = ("model", "prompt", "shots", "neutral_names", "options", "context")
UNCHECKED = "unchecked"  # of a file that does not say which candidates it answers


def merged(recorded: Iterable[Conditions]) -> dict[str, Any]:
    """The conditions of a file, from those of its lines. Where lines differ, the value is a list."""
    values: dict[str, list[Any]] = {name: [] for name in RECORDED}
    for conditions in recorded:
        for name, found in values.items():
            if name in conditions and conditions[name] not in found:
                found.append(conditions[name])
    return {name: found[0] if len(found) == 1 else found for name, found in values.items() if found}


def describe(conditions: Conditions) -> str:
    """Such as `model qwen3, prompt-2, shots 3, context 3`. What is off or empty is left out."""
    return ", ".join(_phrase(name, value) for name, value in conditions.items() if value or value is None)


def _phrase(name: str, value: Any) -> str:
    if value is True:
        return name.replace("_", " ")
    if isinstance(value, dict):
        return " ".join(f"{option}={json.dumps(setting)}" for option, setting in value.items())
    if str(value).startswith(name):
        return str(value)
    return f"{name} {'unknown' if value is None else value}"
