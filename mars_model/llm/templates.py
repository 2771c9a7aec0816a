"""A prompt's text, in which chat stays text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mars_corpus.errors import MarsError
from mars_corpus.support.files import digest_of
from mars_model.data.samples import id_hash

FOLDER = Path(__file__).parent  # of our templates. A changed text gets a new number.
MOST_CHARACTERS = 1_000  # of each text


class Template:
    def __init__(self, ours: Path, theirs: Path | None, variables: Sequence[str]) -> None:
        """It gets the `variables` of a sample, and nothing else."""
        self.path, self.variables = theirs or ours, variables
        environment = SandboxedEnvironment(trim_blocks=True, undefined=jinja2.StrictUndefined)
        environment.filters["quoted"] = quoted
        try:
            source = self.path.read_text("utf-8-sig")
            self._template = environment.from_string(source)
        except (jinja2.TemplateError, UnicodeError) as error:
            raise self._refusal(error) from None
        self.name = f"{self.path.stem}-{digest_of(source)[:8]}" if theirs else self.path.stem

    def render(self, sample: Mapping[str, Any]) -> str:
        shown = {name: sample[name] for name in self.variables}
        shown["context"] = [turn | {"text": turn["text"][:MOST_CHARACTERS]} for turn in shown["context"]]
        try:
            return self._template.render(shown)
        except (jinja2.TemplateError, TypeError) as error:
            raise self._refusal(error) from None

    def _refusal(self, error: Exception) -> MarsError:
        return MarsError(
            f"{self.path} is not a valid Jinja template in UTF-8 ({error}). It may use {', '.join(self.variables)}."
        )


def shuffled(names: Iterable[str], sample: str) -> list[str]:
    """In the same way for everyone."""
    return sorted(names, key=lambda name: id_hash(sample + name))


def quoted(text: str) -> str:
    """On one line and in quotes, so that chat text cannot pass for a part of the prompt."""
    return inert(json.dumps(text, ensure_ascii=False))


def inert(text: str) -> str:
    """Without anything that a server would take for a chat's own tokens, or for the end of a line in JSON."""
    return re.sub(r"<(?=\||/?s>)|\[(?=/?INST\])|[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
