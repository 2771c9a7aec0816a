"""The options that say how logs are read. Commands of both packages take them."""

from typing import TYPE_CHECKING, Any

import click

from mars_corpus.support.commandline import FILE

if TYPE_CHECKING:
    from mars_corpus.options import BuildOptions

FORMATS = "irc, ubuntu, slack, telegram, discord, matrix, zulip, whatsapp, csv, jsonl or json"


def _pairs(_ctx: click.Context, _param: click.Parameter, value: str | None) -> tuple[tuple[str, str], ...]:
    pairs = (part.partition("=") for part in (value or "").split(",") if part.strip())
    return tuple((role.strip().lower(), column.strip()) for role, _, column in pairs)


OPTIONS = (
    click.option("--format", help=f"{FORMATS}. [default: whichever recognises each file]"),
    click.option(
        "--columns",
        callback=_pairs,
        metavar="time=3,speaker=nick,text=a.b",
        help="A table's columns, by heading, position from 1 or JSON path. Also: channel, date, addressee, "
        "speaker_id, id, reply_to. With time=none, rows keep their order.",
    ),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 01/02/24."),
    click.option("--encoding", default="utf-8", show_default=True, help="The logs' text encoding."),
    click.option("--include-private", is_flag=True, help="Also read private channels and direct messages."),
    click.option("--source", type=FILE, help="A TOML file of your bots, bridges and channels' languages."),
)


def reading_options(command: Any) -> Any:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def build_options(given: dict[str, Any]) -> "BuildOptions":
    from mars_corpus.documents.sources import Source
    from mars_corpus.documents.takedowns import read_nicks
    from mars_corpus.options import BuildOptions

    given = {name: value for name, value in given.items() if value not in (None, ())}
    if "exclude_nicks" in given:
        given["exclude_nicks"] = read_nicks(given["exclude_nicks"])
    if "source" in given:
        given["source"] = Source.from_file(given["source"])
    return BuildOptions(**given)
