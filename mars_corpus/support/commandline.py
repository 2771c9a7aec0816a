"""What both command lines share: one-line errors and option types."""

import errno
import io
import sys
from pathlib import Path
from typing import Any

import click

from mars_corpus.errors import MarsError
from mars_corpus.support.console import printable

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
REMEDIES = {
    errno.ENOSPC: "Free some disk space and run the same command again.",
    errno.EDQUOT: "Free some disk space and run the same command again.",
    errno.EACCES: "Check its permissions.",
}


class Commands(click.Group):
    """A group whose commands fail with one line, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # chat is in more scripts than some terminals have
        try:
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
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Nothing finished was lost: run the same command again.", err=True)
            ctx.exit(130)


def comma_list(_ctx: click.Context, _param: click.Parameter, value: str | None) -> tuple[str, ...]:
    """Option callback: `de, IT,de` becomes ("de", "it")."""
    return tuple(dict.fromkeys((value or "").lower().replace(",", " ").split()))
