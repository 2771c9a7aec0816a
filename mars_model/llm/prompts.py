"""From a sample to the messages that a language model is sent."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mars_corpus.errors import MarsError
from mars_corpus.release import Release
from mars_corpus.support.files import digest_of
from mars_model.data.samples import id_hash
from mars_model.evaluation.splits import ScoredSplit
from mars_model.llm.neutral import NeutralNames

TEMPLATE = Path(__file__).with_name("prompt-2.txt")  # a changed text gets a new number
MAX_TOKENS = 512  # of a reply, by default
MOST_CHARACTERS = 1_000  # of each text
EXAMPLES_LOOKED_AT = 4  # for each that is needed: some have their addressee outside the context
Row = Mapping[str, Any]
Messages = list[dict[str, str]]


class Question(NamedTuple):
    id: str
    language: str
    candidates: int
    messages: Messages
    names: list[str]  # the addressee candidates, as the prompt calls them


class Prompts:
    def __init__(self, template: Path | None = None, shots: int = 0, neutral_names: bool = False) -> None:
        self.path, self.shots, self.neutral_names = template or TEMPLATE, shots, neutral_names
        environment = SandboxedEnvironment(trim_blocks=True, undefined=jinja2.StrictUndefined)
        environment.filters["quoted"] = quoted
        try:
            source = self.path.read_text("utf-8-sig")
            self.template = environment.from_string(source)
        except (jinja2.TemplateError, UnicodeError) as error:
            raise self._refusal(error) from None
        name = f"{self.path.stem}-{digest_of(source)[:8]}" if template else self.path.stem
        self.facts = {"prompt": name, "shots": shots, "neutral_names": neutral_names}

    def examples(self, release: Release, language: str, context: int | None) -> Sequence[Row]:
        """The same training samples for everyone."""
        if not self.shots:
            return []
        looked_at = EXAMPLES_LOOKED_AT * self.shots
        while True:  # the shorter the context, the fewer samples have their addressee in it
            rows = ScoredSplit.load(release, [language], "train", looked_at, context).rows(language)
            answerable = [row for row in rows if row["addressee"] in row["addressee_candidates"]]
            if len(answerable) >= self.shots:
                return answerable[: self.shots]
            if looked_at >= release.rows(language, "train"):
                raise MarsError(f"There are too few training samples in {language} for --shots {self.shots}. Lower it.")
            looked_at *= EXAMPLES_LOOKED_AT

    def question(
        self, row: Row, language: str, size: int, examples: Sequence[Row], neutral: NeutralNames | None = None
    ) -> Question:
        messages = []
        for example in examples:
            prompt, names = self._render(example, size, neutral)
            addressee = names[example["addressee_candidates"].index(example["addressee"])]
            answer = json.dumps({"addressee": addressee, "response": example[f"label_{size}"] + 1}, ensure_ascii=False)
            messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
        prompt, names = self._render(row, size, neutral)
        return Question(row["id"], language, size, [*messages, {"role": "user", "content": prompt}], names)

    def _render(self, row: Row, size: int, neutral: NeutralNames | None) -> tuple[str, list[str]]:
        """The template gets what a model may see, and no other column."""
        shown = {
            "context": row["context"],
            "speaker": row["speaker"],
            "addressee_candidates": row["addressee_candidates"],
            "responses": row[f"responses_{size}"],
        }
        if neutral:
            shown = neutral.renamed(shown)
        shown["context"] = [turn | {"text": turn["text"][:MOST_CHARACTERS]} for turn in shown["context"]]
        shown["responses"] = [text[:MOST_CHARACTERS] for text in shown["responses"]]
        shown["shuffled_candidates"] = sorted(shown["addressee_candidates"], key=lambda name: id_hash(row["id"] + name))
        try:
            return self.template.render(shown), shown["addressee_candidates"]
        except (jinja2.TemplateError, TypeError) as error:
            raise self._refusal(error) from None

    def _refusal(self, error: Exception) -> MarsError:
        return MarsError(
            f"{self.path} is not a valid Jinja template in UTF-8 ({error}). "
            "It may use context, speaker, addressee_candidates, shuffled_candidates and responses."
        )


def quoted(text: str) -> str:
    """On one line and in quotes, so that chat text cannot pass for a part of the prompt or for a chat's own tokens."""
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub(r"<(?=\||/?s>)|\[(?=/?INST\])|[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", escaped)
