import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mars_corpus.commands.reading import build_options, reading_options
from mars_corpus.errors import MarsError
from mars_corpus.support.console import note, progress
from mars_corpus.support.files import check_distinct, check_replaceable, write_text, written_aside
from mars_model.commands import options

if TYPE_CHECKING:
    from mars_model.threads.transcript import Entry


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@options.threads_model
@options.live
@click.option("--out", type=options.NEW_FILE, help="Write each message and its answers as JSON Lines.")
@click.option("--html", type=options.NEW_FILE, help="Write one page on which to follow the threads.")
@click.option("--channel", help="Only this one. [default: all]")
@click.option("--participant", "participants", multiple=True, metavar="NAME", help="Can be addressed before speaking.")
@reading_options
def threads(
    log: Path,
    model: str | None,
    live: bool,
    out: Path | None,
    html: Path | None,
    channel: str | None,
    participants: tuple[str, ...],
    **reading: Any,
) -> None:
    """Sort LOG into conversations, and say whom each message is for. Needs no torch and no download."""
    from mars_corpus.chats import open_chats
    from mars_corpus.support.workers import spare_pandas
    from mars_model.threader import Threader
    from mars_model.threads import page
    from mars_model.threads.transcript import entries_of, terminal_lines

    check_distinct(log, out, html)
    if out:
        check_replaceable(out, '"link_probability": ', "a list of answers")
    if html:
        check_replaceable(html, page.SIGNATURE, "a page")
    spare_pandas()
    threader = Threader.from_pretrained(model)
    with open_chats(log, build_options(reading), for_own_use=True) as chats:
        channels = [chats.channel_named(channel)] if channel else list(chats.formats)
        total = sum(map(chats.most_messages, channels))
        if html and total > page.MOST_MESSAGES:
            raise MarsError(
                f"{log} has {total:,} messages, over a page's limit of {page.MOST_MESSAGES:,}. "
                "Choose a --channel or fewer days, or use --out."
            )
        entries = entries_of(threader.model, chats, channels, participants, live)
        if out or html:
            kept = _write(entries, total, out, keep=bool(html))
            if html:
                write_text(html, page.render_page(kept, log.resolve().name))
            note(f"Wrote {' and '.join(str(path) for path in (out, html) if path)}.")
        else:
            for line in terminal_lines(entries):
                click.echo(line)
        for line in chats.account.notes() if channels else [f"{log} has no messages."]:
            note(line)


def _write(entries: Iterable["Entry"], total: int, out: Path | None, keep: bool) -> list["Entry"]:
    kept = []
    with ExitStack() as stack:
        advance = stack.enter_context(progress("Reading messages", total))
        file = out and stack.enter_context(stack.enter_context(written_aside(out)).open("w", encoding="ascii"))
        for entry in entries:
            if file:
                file.write(json.dumps(entry.as_record()) + "\n")
            if keep:
                kept.append(entry)
            advance(1)
    return kept
