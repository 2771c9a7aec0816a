"""Terminal output. Results go to stdout, progress and notes to stderr, and chat text stays text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
NUMBER = re.compile(r"[-+<]?\d|-?$")
LOG_EVERY_SECONDS = 30


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """It says how much it leaves out."""
    return text if len(text) <= most else f"{text[:most]}... [{len(text) - most:,} more characters]"


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose cells are never cut and never read as markup. Columns of numbers align right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[f"{cell:,}" if isinstance(cell, int) else printable(str(cell)) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(header):
        table.add_column(Text(name), justify="right" if all(NUMBER.match(row[at]) for row in cells) else "left")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=1000)
    console.print(Text(printable(title), style="bold"), table, Text(), sep="\n")


@contextmanager
def progress(
    label: str, total: int, show: bool = True, detail: Callable[[], str] = str
) -> Iterator[Callable[[int], None]]:
    """Yield `advance(n)`. Shows a bar with the time left on a terminal, and an occasional line elsewhere."""
    if show and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress, TextColumn

        name = TextColumn("{task.description}", markup=False)
        columns = name, MofNCompleteColumn(), *Progress.get_default_columns()[1:], TextColumn("{task.fields[detail]}")
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(printable(label), total=total, detail="")
            yield lambda steps: bar.update(task, advance=steps, detail=detail())
        return

    started = logged = monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, logged
        done += steps
        if show and done and monotonic() - logged >= LOG_EVERY_SECONDS:
            logged = monotonic()
            left = f"about {(logged - started) * (total - done) / done:,.0f} s left"
            note(", ".join(filter(None, [f"{label}: {done:,} of {total:,}", detail(), left])))

    yield advance
