"""From a sample to the messages that a language model is sent."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import SIZES
from mars_corpus.support.files import digest_of
from mars_model.data.samples import id_hash
from mars_model.evaluation.splits import Sample, ScoredSplit
from mars_model.llm.neutral import NeutralNames

TEMPLATE = Path(__file__).with_name("prompt-2.txt")  # a changed text gets a new number
MAX_TOKENS = 512  # of a reply, by default
CHARACTERS_A_TOKEN = 3.3  # roughly, in chat
MOST_CHARACTERS = 1_000  # of each text
EXAMPLES_LOOKED_AT = 4  # for each that is needed: some have their addressee outside the context
Messages = list[dict[str, str]]


class Question(NamedTuple):
    id: str
    language: str
    candidates: int
    messages: Messages
    names: list[str]  # the addressee candidates, as the prompt calls them
    right_reply: str


class Prompts:
    """The questions of a split, with 2 and with 10 candidates unless `candidates` is one of those."""

    def __init__(
        self,
        split: ScoredSplit,
        candidates: int | None = None,
        template: Path | None = None,
        shots: int = 0,
        neutral_names: bool = False,
    ) -> None:
        if shots and split.name == "train":
            raise MarsError("--shots takes its examples from train. Score validation or test.")
        self.split, self.path, self.shots = split, template or TEMPLATE, shots
        self.sizes = [candidates] if candidates else SIZES
        environment = SandboxedEnvironment(trim_blocks=True, undefined=jinja2.StrictUndefined)
        environment.filters["quoted"] = quoted
        try:
            source = self.path.read_text("utf-8-sig")
            self.template = environment.from_string(source)
        except (jinja2.TemplateError, UnicodeError) as error:
            raise self._refusal(error) from None
        name = f"{self.path.stem}-{digest_of(source)[:8]}" if template else self.path.stem
        self.facts = {"prompt": name, "shots": shots, "neutral_names": neutral_names}
        self.examples = {language: self._examples(language) if shots else [] for language in split.samples}
        self._neutral = {language: NeutralNames(split.release, language) for language in split.samples if neutral_names}

    def __len__(self) -> int:
        return len(self.split) * len(self.sizes)

    def __iter__(self) -> Iterator[Question]:
        for language, examples in self.examples.items():
            for sample in self.split.rows(language):
                for size in self.sizes:
                    messages = []
                    for example in (self.question(one, language, size) for one in examples):
                        messages += [*example.messages, {"role": "assistant", "content": example.right_reply}]
                    question = self.question(sample, language, size)
                    yield question._replace(messages=messages + question.messages)

    def question(self, sample: Sample, language: str, size: int) -> Question:
        """Without examples."""
        prompt, names = self._render(sample, language, size)
        addressee = dict(zip(sample["addressee_candidates"], names, strict=True)).get(sample["addressee"])
        right_reply = json.dumps({"addressee": addressee, "response": sample[f"label_{size}"] + 1}, ensure_ascii=False)
        return Question(sample["id"], language, size, [{"role": "user", "content": prompt}], names, right_reply)

    def preview(self) -> str:
        """The first question, and the size of the whole job."""
        first = "".join(f"--- {message['role']}\n{message['content']}\n" for message in next(iter(self)).messages)
        characters = sum(len(message["content"]) for question in self for message in question.messages)
        return (
            f"{first}\nWould send {len(self):,} requests for {len(self.split):,} samples: {characters:,} characters, "
            f"or roughly {characters / CHARACTERS_A_TOKEN:,.0f} tokens."
        )

    def _examples(self, language: str) -> list[Sample]:
        """The same training samples for everyone."""
        release, looked_at = self.split.release, EXAMPLES_LOOKED_AT * self.shots
        while True:  # the shorter the context, the fewer samples have their addressee in it
            samples = ScoredSplit.load(release, [language], "train", looked_at, self.split.context).rows(language)
            answerable = [one for one in samples if one["addressee"] in one["addressee_candidates"]]
            if len(answerable) >= self.shots:
                return answerable[: self.shots]
            if looked_at >= release.rows(language, "train"):
                raise MarsError(f"There are too few training samples in {language} for --shots {self.shots}. Lower it.")
            looked_at *= EXAMPLES_LOOKED_AT

    def _render(self, sample: Sample, language: str, size: int) -> tuple[str, list[str]]:
        """The template gets what a model may see, and no other column."""
        shown = {name: sample[name] for name in ("context", "speaker", "addressee_candidates")}
        shown["responses"] = sample[f"responses_{size}"]
        if self._neutral:
            shown = self._neutral[language].renamed(shown)
        shown["context"] = [turn | {"text": turn["text"][:MOST_CHARACTERS]} for turn in shown["context"]]
        shown["responses"] = [text[:MOST_CHARACTERS] for text in shown["responses"]]
        shown["shuffled_candidates"] = sorted(
            shown["addressee_candidates"], key=lambda one: id_hash(sample["id"] + one)
        )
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
