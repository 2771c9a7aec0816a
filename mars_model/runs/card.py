"""A run's model card."""

from pathlib import Path
from typing import Any

import jinja2

TEMPLATE = Path(__file__).with_name("model_card.md")


def render_card(config: dict[str, Any], history: list[dict[str, Any]]) -> str:
    last_stage = [entry for entry in history if entry["stage"] == history[-1]["stage"]]
    languages = dict.fromkeys(language for stage in config["stages"] for language in stage["languages"])
    encoder = config["vectors"].get("encoder", "")
    template = jinja2.Template(TEMPLATE.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
    return template.render(
        config,
        languages=list(languages),
        encoder=None if Path(encoder).is_absolute() else encoder,
        best=max(last_stage, key=lambda entry: entry["criterion"]),
    )
