"""Putting a split's questions to an endpoint, several at a time, and reading the replies."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import anyio
import numpy as np
from anyio.from_thread import start_blocking_portal

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_corpus.support.files import digest_of, is_stream, locked
from mars_model.embeddings.cache import cache_folder
from mars_model.evaluation.conditions import merged
from mars_model.evaluation.metrics import Choices, Score
from mars_model.evaluation.predictions import NO_RESPONSE, check_writable, write_predictions
from mars_model.evaluation.splits import Answers
from mars_model.llm.endpoint import Endpoint, Reply, RequestFailed
from mars_model.llm.journal import Journal
from mars_model.llm.prompts import Prompts, Question
from mars_model.llm.replies import read_reply
from mars_model.llm.window import WindowCheck

GIVE_UP_AFTER = 8  # failures in a row
ENOUGH_REPLIES = 10  # to tell that most are cut off
NAMED_SAMPLES = 3
COUNTS = ("requests", "refused", "cut_off", "unreadable", "prompt_tokens", "completion_tokens")


def score_llm(
    prompts: Prompts,
    endpoint: Endpoint,
    predictions: Path | None = None,
    concurrency: int = 4,
    allow_cut_off: bool = False,
) -> tuple[list[Score], dict[str, int]]:
    """The scores, and COUNTS. The replies stay beside `predictions`, or else wait in the cache until all are in."""
    key = digest_of([endpoint.base_url, endpoint.model, prompts.split.release.fingerprint])
    path = in_cache = cache_folder() / f"replies-{key[:16]}.jsonl"
    if predictions and not is_stream(predictions):
        check_writable(predictions)
        path = predictions.with_name(f"{predictions.stem}.replies.jsonl")
    with locked(path):
        session = Session(prompts, endpoint, Journal(path), allow_cut_off)
        session.ask_all(concurrency)
        answers, counts = session.read_all()
        if predictions:
            write_predictions(predictions, prompts.split, answers)
        if path == in_cache:
            path.unlink()  # the server may hold another model under this name tomorrow
    return prompts.split.scores(endpoint.model, answers), counts


class Session:
    """Gets the replies that the journal lacks, and stops as soon as going on would be a waste."""

    def __init__(self, prompts: Prompts, endpoint: Endpoint, journal: Journal, allow_cut_off: bool) -> None:
        self.prompts, self.endpoint, self.journal, self.allow_cut_off = prompts, endpoint, journal, allow_cut_off
        self._window = WindowCheck(endpoint)
        self._endings: Counter[str] = Counter()
        self._failures: list[tuple[str, RequestFailed]] = []  # with their samples' ids
        self._failures_in_a_row = self._tokens = 0

    def ask_all(self, concurrency: int) -> None:
        """Raises MarsError if any question is left without a reply."""
        self._endings.update(reply.ending for reply in map(self._stored, self.prompts) if reply)
        if stored := self._endings.total():
            note(f"{stored:,} of the {len(self.prompts):,} replies are in {self.journal.path} already.")
        self._check_cut_off()
        # The event loop has a thread of its own, so that Ctrl-C cancels all requests and a notebook can call this.
        with (
            progress("Asking", len(self.prompts) - stored, detail=lambda: f"{self._tokens:,} tokens") as advance,
            start_blocking_portal() as portal,
        ):
            portal.call(self._ask_at_once, concurrency, advance)
        if self._failures:
            names = list(dict.fromkeys(name for name, _ in self._failures))[-NAMED_SAMPLES:]
            raise MarsError(
                f"{len(self._failures):,} requests failed, so nothing is scored. Among them are {', '.join(names)}. "
                f"In the last, {self._failures[-1][1]} The replies so far are kept for the same command."
            )

    def read_all(self) -> tuple[Answers, dict[str, int]]:
        """The answers, and COUNTS. What was refused, was cut off or cannot be read is a wrong answer."""
        counts, conditions = Counter(dict.fromkeys(COUNTS, 0)), []
        chosen: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
        for question in self.prompts:
            reply = self.journal.replies[self._digest(question)]
            fault = {"refusal": "refused", "length": "cut_off"}.get(reply.ending)
            addressee, response = read_reply("" if fault else reply.text, question.names, question.candidates)
            slot = 0 if addressee is None else addressee + 1
            chosen[question.language][question.candidates].append((slot, NO_RESPONSE if response is None else response))
            counts.update(requests=1, prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
            if response is None or (addressee is None and question.names):
                counts[fault or "unreadable"] += 1
            conditions.append({"options": reply.options} if reply.options else {})
        choices = {
            language: {size: Choices(*np.transpose(pairs)) for size, pairs in by_size.items()}
            for language, by_size in chosen.items()
        }
        asked = {"model": self.endpoint.model, **self.prompts.facts, "context": self.prompts.split.context_length}
        return Answers(choices, merged([asked, *conditions])), dict(counts)

    async def _ask_at_once(self, concurrency: int, advance: Callable[[int], None]) -> None:
        due = (question for question in self.prompts if not self._stored(question))

        async def work() -> None:
            for question in due:
                await self._ask(question)
                advance(1)
                if self._failures_in_a_row >= GIVE_UP_AFTER:
                    workers.cancel_scope.cancel()

        try:
            async with self.endpoint, anyio.create_task_group() as workers:
                for _ in range(concurrency):
                    workers.start_soon(work)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _ask(self, question: Question) -> None:
        try:
            reply = await self.endpoint.ask(question.messages)
            await self._window.check(question.messages, reply)
        except RequestFailed as error:
            self._failures.append((question.id, error))
            self._failures_in_a_row += 1
            return
        self.journal.add(self._digest(question), question.id, question.candidates, reply)
        self._failures_in_a_row = 0
        self._tokens += reply.prompt_tokens + reply.completion_tokens
        self._endings[reply.ending] += 1
        self._check_cut_off()

    def _check_cut_off(self) -> None:
        cut_off, replies = self._endings["length"], self._endings.total()
        if replies >= min(ENOUGH_REPLIES, len(self.prompts)) and cut_off > replies / 2 and not self.allow_cut_off:
            raise MarsError(
                f"{cut_off:,} of {replies:,} replies were cut off at the token limit, so a score would say little. "
                "Allow longer ones, as in --option max_tokens=32000, or count them as wrong with --allow-cut-off."
            )

    def _stored(self, question: Question) -> Reply | None:
        return self.journal.replies.get(self._digest(question))

    def _digest(self, question: Question) -> str:
        return digest_of([self.endpoint.model, self.endpoint.options, question.id, question.messages])[:32]
