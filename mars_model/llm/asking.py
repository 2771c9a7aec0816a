"""Putting a split's questions to an endpoint, several at a time, and reading the replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_corpus.support.files import digest_of
from mars_model.evaluation.metrics import Choices
from mars_model.evaluation.predictions import NO_RESPONSE
from mars_model.evaluation.splits import Answers, ScoredSplit
from mars_model.llm.endpoint import Endpoint, RequestFailed
from mars_model.llm.journal import Journal
from mars_model.llm.prompts import Prompts, Question
from mars_model.llm.replies import read_reply

GIVE_UP_AFTER = 8  # failures in a row
COUNTS = ("requests", "refused", "cut_off", "unreadable", "prompt_tokens", "completion_tokens")


class Job:
    def __init__(self, split: ScoredSplit, prompts: Prompts, sizes: Sequence[int]) -> None:
        if prompts.shots and split.name == "train":
            raise MarsError("--shots takes its examples from train. Score validation or test.")
        self.split, self.prompts, self.sizes = split, prompts, sizes
        self.examples = {one: prompts.examples(split.release, one, split.context) for one in split.samples}

    def __len__(self) -> int:
        return len(self.split) * len(self.sizes)

    def questions(self) -> Iterator[Question]:
        for language, examples in self.examples.items():
            for row in self.split.rows(language):
                for size in self.sizes:
                    yield self.prompts.question(row, language, size, examples)


def ask_all(job: Job, endpoint: Endpoint, journal: Journal, concurrency: int) -> None:
    """Those that the journal lacks. Raises MarsError if any is left without a reply."""

    def ask(question: Question) -> int:
        reply = endpoint.ask(question.messages)
        journal.add(_request(endpoint, question), question.id, question.candidates, reply)
        return reply.prompt_tokens + reply.completion_tokens

    def due() -> Iterator[Question]:
        return (question for question in job.questions() if _request(endpoint, question) not in journal.replies)

    total = sum(1 for _ in due())
    if total < len(job):
        note(f"{len(job) - total:,} of the {len(job):,} replies are in {journal.path} already.")
    failed = in_a_row = tokens = 0
    with (
        ThreadPoolExecutor(concurrency) as pool,
        progress("Asking", total, detail=lambda: f"{tokens:,} tokens") as advance,
    ):
        for future in _as_they_end((pool.submit(ask, question) for question in due()), concurrency):
            try:
                tokens += future.result()
                in_a_row = 0
            except RequestFailed as error:
                failed, in_a_row, reason = failed + 1, in_a_row + 1, error
                if in_a_row >= GIVE_UP_AFTER:
                    break
            advance(1)
    if failed:
        raise MarsError(
            f"{failed:,} requests failed, so nothing is scored. The last: {reason}. The replies so far are kept: "
            "run the same command again, or see --timeout, --concurrency and --option."
        )


def read_all(job: Job, endpoint: Endpoint, journal: Journal) -> tuple[Answers, dict[str, int]]:
    """The answers, and COUNTS. What cannot be read is a wrong answer."""
    counts = Counter(dict.fromkeys(COUNTS, 0))
    chosen: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for question in job.questions():
        reply = journal.replies[_request(endpoint, question)]
        text = "" if reply.ending == "refusal" else reply.text
        addressee, response = read_reply(text, question.names, question.candidates)
        slot = 0 if addressee is None else addressee + 1
        chosen[question.language][question.candidates].append((slot, NO_RESPONSE if response is None else response))
        counts.update(requests=1, prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        if response is None or (addressee is None and question.names):
            counts[{"refusal": "refused", "length": "cut_off"}.get(reply.ending, "unreadable")] += 1
    answers = {
        language: {size: Choices(*np.transpose(pairs)) for size, pairs in by_size.items()}
        for language, by_size in chosen.items()
    }
    return answers, dict(counts)


def _request(endpoint: Endpoint, question: Question) -> str:
    return digest_of([endpoint.model, endpoint.options, question.id, question.messages])[:32]


def _as_they_end(futures: Iterable[Future[int]], most: int) -> Iterator[Future[int]]:
    """Starts no more than `most` at a time, so that stopping leaves none waiting."""
    futures, running = iter(futures), set[Future[int]]()
    while running := running | set(islice(futures, most - len(running))):
        ended, running = wait(running, return_when=FIRST_COMPLETED)
        yield from ended
