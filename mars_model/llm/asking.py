"""Putting a task's questions to an endpoint, several at a time, and reading the replies."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_corpus.support.files import digest_of, is_stream, locked
from mars_model.embeddings.cache import cache_folder
from mars_model.evaluation.conditions import Conditions, merged
from mars_model.evaluation.metrics import Score
from mars_model.llm.endpoint import Endpoint, Reply, RequestFailed
from mars_model.llm.journal import Journal
from mars_model.llm.questions import Question, Questions
from mars_model.llm.window import WindowCheck

GIVE_UP_AFTER = 8  # failures in a row
ENOUGH_REPLIES = 10  # to tell that most are cut off
NAMED_SAMPLES = 3
COUNTS = ("requests", "refused", "cut_off", "unreadable", "prompt_tokens", "completion_tokens")


def score_llm(
    prompts: Questions,
    endpoint: Endpoint,
    predictions: Path | None = None,
    concurrency: int = 4,
    allow_cut_off: bool = False,
) -> tuple[list[Score], dict[str, int]]:
    """The scores, and COUNTS. The replies stay beside `predictions`, or else wait in the cache until all are in."""
    key = digest_of([endpoint.base_url, endpoint.model, *prompts.key])
    path = in_cache = cache_folder() / f"replies-{key[:16]}.jsonl"
    if predictions and not is_stream(predictions):
        prompts.check_writable(predictions)
        path = predictions.with_name(f"{predictions.stem}.replies.jsonl")
    with locked(path):
        session = Session(prompts, endpoint, Journal(path), allow_cut_off)
        session.ask_all(concurrency)
        answers, conditions, counts = session.read_all()
        scores = prompts.scores(endpoint.model, answers, conditions, predictions)
        if path == in_cache:
            path.unlink()  # the server may hold another model under this name tomorrow
    return scores, counts


class Session:
    """Gets the replies that the journal lacks, and stops as soon as going on would be a waste."""

    def __init__(self, prompts: Questions, endpoint: Endpoint, journal: Journal, allow_cut_off: bool) -> None:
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

    def read_all(self) -> tuple[list[Any], Conditions, dict[str, int]]:
        """The answers, how they were made, and COUNTS."""
        answers, counts, conditions = [], Counter(dict.fromkeys(COUNTS, 0)), []
        for question in self.prompts:
            reply = self.journal.replies[self._digest(question)]
            fault = {"refusal": "refused", "length": "cut_off"}.get(reply.ending)
            is_read = not fault or (fault == "cut_off" and self.prompts.reads_cut_off)
            answer, is_whole = self.prompts.read(question, reply.text if is_read else "")
            answers.append(answer)
            counts.update(requests=1, prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
            if fault or not is_whole:
                counts[fault or "unreadable"] += 1
            conditions.append({"options": reply.options} if reply.options else {})
        return answers, merged([{"model": self.endpoint.model, **self.prompts.facts}, *conditions]), dict(counts)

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
                "Allow longer ones, as in --option max_tokens=32000, or score the run anyway with --allow-cut-off."
            )

    def _stored(self, question: Question) -> Reply | None:
        return self.journal.replies.get(self._digest(question))

    def _digest(self, question: Question) -> str:
        return digest_of([self.endpoint.model, self.endpoint.options, question.id, question.messages])[:32]
