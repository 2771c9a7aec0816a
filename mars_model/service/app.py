"""The routes. They run one at a time on the event loop, so messages are stored in the order of their answers."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from secrets import compare_digest
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline

from mars_corpus.errors import MarsError
from mars_corpus.version import __version__
from mars_model.chat.messages import LONGEST_NAME
from mars_model.service.guard import Guard
from mars_model.service.limits import LONGEST_ROOM_NAME
from mars_model.service.rooms import DamagedRoom, NotFound, Rooms, TooManyRooms
from mars_model.service.schemas import Answer, Candidates, Edit, Message, Problem, Ranking, Settings

SWEEP_SECONDS = 1  # between two looks for idle rooms
STATUSES = {NotFound: 404, TooManyRooms: 409, DamagedRoom: 500}  # any other MarsError is bad input
RoomName = Annotated[str, Path(max_length=LONGEST_ROOM_NAME)]
MessageId = Annotated[str, Path(min_length=1, max_length=LONGEST_NAME)]


def app_of(rooms: Rooms, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(_close_idle(rooms))
        yield
        sweeping.cancel()

    app = FastAPIOffline(
        title="M-ARS",
        summary="Whom each message in a group chat is for.",
        version=__version__,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        telemetry={"logs": False},  # they would quote bad input
        exception_handlers={MarsError: _refused, RequestValidationError: _invalid},
    )
    app.add_middleware(Guard, has_token=bool(token))
    app.include_router(_routes(rooms), dependencies=[_requiring(token)] if token else [])

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Needs no token."""
        return {"status": "ok", "version": __version__, **rooms.counts()}

    return app


def _routes(rooms: Rooms) -> APIRouter:
    router = APIRouter(prefix="/rooms/{name}", responses={"4XX": {"model": Problem}})
    ranking = asyncio.Lock()

    @router.put("")
    async def set_up_room(name: RoomName, settings: Settings) -> Response:
        """Names the room's bot and participants. A room that exists keeps its messages."""
        return _json(rooms.configure(name, settings.model_dump()))

    @router.post("/messages", response_model=Answer)
    async def add_message(name: RoomName, message: Message) -> Response:
        """Says whom the chat's next message is for. Post the bot's own messages too."""
        return _json(rooms.add(name, message.model_dump(exclude_unset=True)))

    @router.post("/rank", response_model=Ranking)
    async def rank(name: RoomName, asked: Candidates) -> Response:
        """Says whom the speaker would address next, and with which of the responses."""
        async with ranking:  # in a thread, since the first call loads a model
            return _json(await asyncio.to_thread(rooms.get(name).rank, **asked.model_dump()))

    @router.patch("/messages/{id:path}")
    async def edit_message(name: RoomName, id: MessageId, edit: Edit) -> Response:
        """Later answers go by the new text, and the old one is erased."""
        rooms.edit(name, id, edit.text)
        return _json({"status": "ok"})

    @router.delete("/messages/{id:path}")
    async def delete_message(name: RoomName, id: MessageId) -> Response:
        """Erases its text. Replies to it are still understood."""
        rooms.edit(name, id, None)
        return _json({"status": "ok"})

    @router.delete("")
    async def delete_room(name: RoomName) -> Response:
        """Erases its messages and settings."""
        rooms.delete(name)
        return _json({"status": "ok"})

    return router


def _requiring(token: str) -> Any:
    async def check(
        given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    ) -> None:
        if not given or not compare_digest(given.credentials.encode(), token.encode()):
            remedy = "Send the server's token, in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, remedy, {"WWW-Authenticate": "Bearer"})

    return Depends(check)


async def _close_idle(rooms: Rooms) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        rooms.close_idle()


async def _refused(_: Request, error: MarsError) -> Response:
    return _json({"detail": str(error)}, STATUSES.get(type(error), 422))


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place = " ".join(map(str, first["loc"][:2]))
    if first["type"] == "json_invalid":
        place = f"character {first['loc'][1]} of the body"
    return _json({"detail": f"{first['msg']} (at {place:.80}). /docs shows what to send."}, 422)


def _json(value: Any, status: int = 200) -> Response:
    """In ASCII, since chat may hold half of a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(value), status, media_type="application/json")
