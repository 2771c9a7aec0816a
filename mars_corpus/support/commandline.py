"""What both command lines share: one-line errors and option types."""

import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from mars_corpus.errors import MarsError
from mars_corpus.support.console import printable

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
workers_option = click.option(
    "--workers", type=click.IntRange(1, 256), help="Processes. [default: the cores, at most 8]"
)
REMEDIES = {
    errno.ENOSPC: "Free some disk space and run the same command again.",
    errno.EDQUOT: "Free some disk space and run the same command again.",
    errno.EACCES: "Check its permissions.",
}
ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """A request to end, raised as Ctrl-C is, so that every temporary file is removed on the way out."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """A signal that someone else handles or ignores, as nohup does, is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in ENDING_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def handle_all(handler: Any) -> None:
        for number in ours:
            signal.signal(number, handler)

    def end(number: int, _frame: object) -> None:
        handle_all(signal.SIG_IGN)  # `timeout` sends it twice, and the second must not cut the cleaning short
        raise Terminated(number)

    handle_all(end)
    try:
        yield
    finally:
        handle_all(signal.SIG_DFL)


class Commands(click.Group):
    """A group whose commands fail with one line, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps what it frees, and is no faster
        gc.set_threshold(20_000)  # at Python's 700, the collector takes a good part of the time of importing
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # chat is in more scripts than some terminals have
        try:
            with _ending_like_ctrl_c():
                return super().invoke(ctx)
        except click.UsageError as error:
            error.ctx = None
            raise
        except MarsError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
            remedy = REMEDIES.get(error.errno or 0, "Fix that and run the same command again.")
            raise click.ClickException(printable(f"{cause}. {remedy}")) from error
        except KeyboardInterrupt as error:
            click.echo("\nInterrupted. Nothing finished was lost: run the same command again.", err=True)
            ctx.exit(128 + (error.number if isinstance(error, Terminated) else signal.SIGINT))


def comma_list(_ctx: click.Context, _param: click.Parameter, value: str | None) -> tuple[str, ...]:
    """Option callback: `de, IT,de` becomes ("de", "it")."""
    return tuple(dict.fromkeys((value or "").lower().replace(",", " ").split()))
