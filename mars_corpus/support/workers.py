"""Worker processes that give results in order, hold few of them at once, and never outlive the command."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import pyarrow as pa

from mars_corpus.errors import MarsError
from mars_corpus.support.commandline import ENDING_SIGNALS

MOST_BY_DEFAULT = 8
Result = TypeVar("Result")
_shared: Any = None


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_BY_DEFAULT)


class Workers:
    """Runs `function(shared, task)`. One worker means this process."""

    def __init__(self, count: int, shared: Any) -> None:
        self.count, self.shared = count, shared
        self.pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "Workers":
        _reuse_freed_memory()
        if self.count > 1:
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self.pool = ProcessPoolExecutor(self.count, context, _start, (self.shared,))
            if sys.platform == "linux":
                # Fork now, before the progress bar has a thread, and let no worker see a Ctrl-C while it starts.
                before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                try:
                    self.pool.submit(int)
                finally:
                    signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise MarsError(
                "A worker process died, perhaps for lack of memory. Run the command again, or with fewer --workers."
            ) from error

    def map(self, function: Callable[[Any, Any], Result], tasks: Iterable[Any]) -> Iterator[Result]:
        if not self.pool:
            yield from (function(self.shared, task) for task in tasks)
            return
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(self.pool.submit(_call, function, task))
            if len(running) > 4 * self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _start(shared: Any) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in ENDING_SIGNALS:
        if callable(signal.getsignal(number)):  # the command's handler, which only its own process needs
            signal.signal(number, signal.SIG_DFL)
    end_with_parent()
    tune_own_process()


def _reuse_freed_memory() -> None:
    """Workers make arrays of megabytes, and up to a sixth of their time would go to asking for fresh pages.

    Linux's allocator hands freed memory back to the system, until it has once seen a block this large freed.
    """
    bytes(30 * 2**20)


def tune_own_process() -> None:
    """For a worker or a command that goes through many messages, and never for a user's own program."""
    gc.freeze()  # the collector would keep scanning the modules, and so copy all that a worker inherits
    gc.set_threshold(100_000)
    _spare_pandas()


def _spare_pandas() -> None:
    """pyarrow imports pandas with its first array, unless that fails: 0.3 s and 50 MB."""
    sys.meta_path.insert(0, finder := _WithoutPandas())
    pa.array([0])
    sys.meta_path.remove(finder)


class _WithoutPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def end_with_parent() -> None:
    """For a worker, which would otherwise wait for ever if the command is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _call(function: Callable[[Any, Any], Result], task: Any) -> Result:
    return function(_shared, task)
