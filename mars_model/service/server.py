"""Listening, and running the service until it is told to stop."""

import os
import socket
from contextlib import closing
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_model.selector import Selector
from mars_model.service.app import app_of
from mars_model.service.database import Database
from mars_model.service.guard import is_loopback
from mars_model.service.limits import SHORTEST_TOKEN, RoomLimits
from mars_model.service.rooms import Rooms
from mars_model.threader import Threader

TOKEN_VARIABLE = "MARS_SERVE_TOKEN"
KEEP_ALIVE_SECONDS = 120  # longer than clients keep an idle connection, so that they are the ones to close it
SHUTDOWN_SECONDS = 5


def serve(
    host: str, port: int, state: Path | None, limits: RoomLimits, model: str | None = None, selector: str | None = None
) -> None:
    token = _token()
    with _listening(host, port, token) as listener:
        threader, chosen = Threader.from_pretrained(model), Selector.from_pretrained(selector) if selector else None
        with closing(Database(state)) as database, threadpool_limits(1):  # the matrices are too small for more threads
            config = uvicorn.Config(
                app_of(Rooms(threader, database, limits, chosen), token),
                log_level="warning",
                access_log=False,
                ws="none",
                headers=[("X-Frame-Options", "DENY")],
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            )
            url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            kept = f"Rooms are kept in {state}." if state else "Without --state, rooms end with the server."
            note(f"Listening on {url} and describing the routes at {url}/docs. {kept}")
            uvicorn.Server(config).run([listener])


def _token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not (len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise MarsError(
            f"{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} characters, all ASCII. `openssl rand -hex 32` makes one."
        )
    return token or None


def _listening(host: str, port: int, token: str | None) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not token and not is_loopback(str(address[0])):
            raise MarsError(f"Other machines can reach {host}, so it needs a token. Set {TOKEN_VARIABLE} to a secret.")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise MarsError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits for a delayed ACK
    return listener
