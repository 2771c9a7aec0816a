from pathlib import Path
from typing import Any

import click

from mars_model.commands import options
from mars_model.extras import require_modules
from mars_model.service.limits import RoomLimits

DEFAULT = RoomLimits()


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Any but a loopback address needs a token in MARS_SERVE_TOKEN.")
@click.option("--port", default=8000, type=click.IntRange(0, 65_535), help="0 takes a free one.")
@click.option(
    "--state", type=options.FOLDER, metavar="FOLDER", help="Keep the rooms here, so that they outlast a kill."
)
@options.threads_model
@click.option("--selector", help="The run that ranks responses, or NAMESPACE/NAME. [default: the package's]")
@click.option("--max-rooms", default=DEFAULT.max_rooms, type=options.COUNT, help="Refuse to begin more.")
@click.option("--rooms-in-memory", default=DEFAULT.rooms_in_memory, type=options.COUNT, help="Put away any more.")
@click.option("--idle-minutes", default=DEFAULT.idle_minutes, type=options.POSITIVE, help="Then a room is put away.")
def serve(host: str, port: int, state: Path | None, model: str | None, selector: str | None, **limits: Any) -> None:
    """Tell bots over HTTP whom each message is for."""
    require_modules("fastapi", "fastapi_offline", "uvicorn", extra="serve")
    from mars_model.service import server

    server.serve(host, port, state, RoomLimits(**limits), model, selector)
