"""What every request passes first: it is not a web page's, it is small, and its failure logs no chat."""

import sqlite3
from ipaddress import ip_address
from traceback import extract_tb
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mars_corpus.support.console import note
from mars_model.service.limits import MOST_BODY_BYTES


class Guard:
    def __init__(self, app: ASGIApp, has_token: bool) -> None:
        self.app, self.has_token = app, has_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            self._check(scope)
            return await self.app(scope, _limited(receive), send)
        except HTTPException as error:
            status, detail = error.status_code, error.detail
        except sqlite3.DatabaseError as error:
            status, detail = 503, f"The server cannot use its state ({error}). Check its disk, and try again."
            note(detail)
        except Exception as error:  # its message may quote the chat, so only its type and place are logged
            places = ", ".join(f"{frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__)[-4:])
            note(f"A request failed with {type(error).__name__} at {places}")
            status, detail = 500, "The server failed. Its log says where."
        await JSONResponse({"detail": detail}, status)(scope, receive, send)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # A page whose name is made to point at loopback is its own origin, but it sends that name, and has no token.
        if not self.has_token and not _names_loopback(host):
            raise HTTPException(403, "Without a token, the server answers only to localhost and loopback addresses.")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "A web page may not call this server. Call it from your bot.")
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] in ("POST", "PUT", "PATCH") and media_type != "application/json":
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
        if b"%2f" in b"".join(scope["raw_path"].lower().split(b"/")[:3]):  # routes would take it for a slash
            raise HTTPException(422, "A room's name cannot hold a slash. Use another character.")


def is_loopback(address: str) -> bool:
    return ip_address(address).is_loopback


def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or is_loopback(name)
    except ValueError:
        return False


def _limited(receive: Receive) -> Receive:
    """It counts what arrives, since a body in chunks states no length."""
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > MOST_BODY_BYTES:
            raise HTTPException(413, f"The body is over the limit of {MOST_BODY_BYTES:,} bytes. Send less.")
        return message

    return receive_within_limit
