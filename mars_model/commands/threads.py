from pathlib import Path
from typing import Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.support.commandline import workers_option
from mars_corpus.support.console import note
from mars_model.commands import options


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@options.threads_model
@options.live
@click.option("--out", type=options.NEW_FILE, help="Write each message and its answers as JSON Lines.")
@click.option("--conversations", type=options.NEW_FILE, help="Write each whole thread as JSON Lines.")
@click.option("--html", type=options.NEW_FILE, help="Write one page on which to search and read the threads.")
@click.option("--channel", help="Only this one. [default: all]")
@click.option("--participant", "participants", multiple=True, metavar="NAME", help="Can be addressed before speaking.")
@reading_options
@workers_option
def threads(
    log: Path,
    model: str | None,
    live: bool,
    out: Path | None,
    conversations: Path | None,
    html: Path | None,
    channel: str | None,
    participants: tuple[str, ...],
    workers: int | None,
    **reading: Any,
) -> None:
    """Sort LOG into conversations, and say whom each message is for. Needs no torch and no download."""
    from mars_corpus.support.workers import default_workers, tune_own_process
    from mars_model.threads.logs import Outputs, open_threads
    from mars_model.threads.transcript import terminal_lines

    outputs = Outputs(out, conversations, html)
    outputs.check(log)
    tune_own_process()
    workers = workers or default_workers()
    with open_threads(
        log, build_options(reading), channel=channel, model=model, participants=participants, live=live, workers=workers
    ) as threaded:
        if outputs.paths:
            threaded.write(outputs)
            note(f"Wrote {' and '.join(map(str, outputs.paths))}.")
        else:
            for line in terminal_lines(threaded.entries):
                click.echo(line)
        for line in threaded.notes():
            note(line)
