"""From a release's samples to the messages that a language model is sent, for selection and for generation."""

import json
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import SIZES
from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.generation import Replies, replies_of
from mars_model.evaluation.metrics import Choices, Score
from mars_model.evaluation.predictions import NO_RESPONSE
from mars_model.evaluation.printing import print_scores
from mars_model.evaluation.splits import Answers, Sample, ScoredSplit
from mars_model.evaluation.tasks import GENERATE, SELECT, Task
from mars_model.llm.neutral import NeutralNames
from mars_model.llm.questions import Question, Questions
from mars_model.llm.replies import THINKING, read_reply
from mars_model.llm.templates import FOLDER, MOST_CHARACTERS, Template, inert, shuffled

TEMPLATE, REPLY_TEMPLATE = FOLDER / "prompt-2.txt", FOLDER / "generate-1.txt"
EXAMPLES_LOOKED_AT = 4  # for each that is needed: some have their addressee outside the context
HEADING = re.compile(r'\A(\[[\d:]*\] )?"[^"\n]+"( to "[^"\n]+")?: ')  # of a message in the prompt
IN_QUOTES = re.compile(r'"((?:[^"\\]|\\.)*)"?')  # a reply that was cut off lacks the last


class SplitPrompts(Questions):
    """The questions of a split, each after `shots` examples."""

    task: Task
    sizes: Sequence[int]

    def __init__(self, split: ScoredSplit, template: Template, shots: int, neutral_names: bool) -> None:
        if shots and split.name == "train":
            raise MarsError("--shots takes its examples from train. Score validation or test.")
        self.split, self.template, self.shots, self.sample_count = split, template, shots, len(split)
        self.key = [split.release.fingerprint]
        self.facts = {"prompt": template.name, "shots": shots, "neutral_names": neutral_names}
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

    @abstractmethod
    def question(self, sample: Sample, language: str, size: int) -> Question:
        """Without examples."""

    @abstractmethod
    def gathered(self, answers: Sequence[Any], conditions: Conditions) -> Any:
        """As the task scores them."""

    def check_writable(self, predictions: Path) -> None:
        self.task.check_writable(predictions)

    def scores(self, model: str, answers: Sequence[Any], conditions: Conditions, out: Path | None) -> list[Score]:
        gathered = self.gathered(answers, {**conditions, "context": self.split.context_length})
        if out:
            self.task.write(out, self.split, gathered)
        return self.task.scores(self.split, model, gathered)

    def print(self, scores: Sequence[Score], as_json: bool, **more: Any) -> None:
        print_scores(self.split, scores, as_json, **more)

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

    def _shown(self, sample: Sample, language: str, addressees: list[str], responses: list[str]) -> dict[str, Any]:
        """What a model may see, and no other column."""
        shown = {name: sample[name] for name in ("context", "speaker")}
        shown |= {"addressee_candidates": addressees, "responses": responses}
        if self._neutral:
            shown = self._neutral[language].renamed(shown)
        return shown | {"responses": [text[:MOST_CHARACTERS] for text in shown["responses"]]}


class Prompts(SplitPrompts):
    """For selection: with 2 and with 10 candidates, unless `candidates` is one of those."""

    task = SELECT

    def __init__(
        self,
        split: ScoredSplit,
        candidates: int | None = None,
        template: Path | None = None,
        shots: int = 0,
        neutral_names: bool = False,
    ) -> None:
        variables = "context", "speaker", "addressee_candidates", "shuffled_candidates", "responses"
        super().__init__(split, Template(TEMPLATE, template, variables), shots, neutral_names)
        self.sizes = [candidates] if candidates else SIZES

    def question(self, sample: Sample, language: str, size: int) -> Question:
        shown = self._shown(sample, language, sample["addressee_candidates"], sample[f"responses_{size}"])
        names = shown["addressee_candidates"]
        prompt = self.template.render(shown | {"shuffled_candidates": shuffled(names, sample["id"])})
        addressee = dict(zip(sample["addressee_candidates"], names, strict=True)).get(sample["addressee"])
        right_reply = json.dumps({"addressee": addressee, "response": sample[f"label_{size}"] + 1}, ensure_ascii=False)
        return Question(sample["id"], language, size, [{"role": "user", "content": prompt}], names, right_reply)

    def read(self, question: Question, reply: str) -> tuple[Any, bool]:
        addressee, response = read_reply(reply, question.names, question.candidates)
        choice = 0 if addressee is None else addressee + 1, NO_RESPONSE if response is None else response
        is_whole = response is not None and (addressee is not None or not question.names)
        return (question.language, question.candidates, choice), is_whole

    def gathered(self, answers: Sequence[Any], conditions: Conditions) -> Answers:
        chosen: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
        for language, size, choice in answers:
            chosen[language][size].append(choice)
        choices = {
            language: {size: Choices(*np.transpose(pairs)) for size, pairs in by_size.items()}
            for language, by_size in chosen.items()
        }
        return Answers(choices, conditions)


class ReplyPrompts(SplitPrompts):
    """For generation: the model is told the addressee, and writes the reply."""

    task, sizes, reads_cut_off = GENERATE, (0,), True

    def __init__(
        self, split: ScoredSplit, template: Path | None = None, shots: int = 0, neutral_names: bool = False
    ) -> None:
        variables = "context", "speaker", "addressee"
        super().__init__(split, Template(REPLY_TEMPLATE, template, variables), shots, neutral_names)
        self.key.append(GENERATE.name)

    def question(self, sample: Sample, language: str, size: int = 0) -> Question:
        shown = self._shown(sample, language, [sample["addressee"]], [sample["responses_2"][sample["label_2"]]])
        (addressee,), (true_reply,) = shown["addressee_candidates"], shown["responses"]
        messages = [{"role": "user", "content": self.template.render(shown | {"addressee": addressee})}]
        return Question(sample["id"], language, size, messages, [shown["speaker"], addressee], inert(true_reply))

    def read(self, question: Question, reply: str) -> tuple[Any, bool]:
        """Less what no true reply has, but a model may copy from the prompt: the time, the names and the quotes."""
        text = HEADING.sub("", THINKING.sub("", reply).strip())
        if in_quotes := IN_QUOTES.fullmatch(text):
            text = in_quotes[1].replace('\\"', '"')
        names = "|".join(map(re.escape, question.names))
        text = re.sub(rf"(?i)\A(@?({names})[:,;]\s+|@({names})\s+)+", "", text)
        return (question.id, text), bool(text)

    def gathered(self, answers: Sequence[Any], conditions: Conditions) -> Replies:
        return replies_of(self.split, dict(answers), conditions)
