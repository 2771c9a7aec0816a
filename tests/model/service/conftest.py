import re
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from mars_model import Threader
from mars_model.service.app import app_of
from mars_model.service.database import Database
from mars_model.service.limits import RoomLimits
from mars_model.service.rooms import Rooms
from tests.support.commands import started
from tests.support.logs import conversation, typed

CHAT = [
    {"id": f"m{at}", "speaker": by, "text": typed(to, text), "time": time}
    for at, (time, by, to, text) in enumerate(conversation(length=130))
]
HELLO = {"id": "1", "speaker": "ann", "text": "@Nova hello"}


@pytest.fixture(scope="session")
def threader():
    return Threader.from_pretrained()


@pytest.fixture
def service(threader):
    """Starts the service in this process, in place of the one before, and gives a client."""
    with ExitStack() as stack:

        def start(state=None, token=None, selector=None, **limits):
            stack.close()
            database = stack.enter_context(closing(Database(state and Path(state))))
            app = app_of(Rooms(threader, database, RoomLimits(**limits), selector), token)
            return stack.enter_context(TestClient(app, "http://127.0.0.1:8000"))

        yield start


@contextmanager
def real_server(*options, **popen):
    """The process and its address."""
    with started("mars-model", "serve", "--port", 0, *options, **popen) as process:
        line = process.stderr.readline()
        assert line.startswith("Listening"), line
        yield process, re.search(r"http://\S+", line)[0]


def stored_bytes(folder="state"):
    return b"".join(path.read_bytes() for path in Path(folder).iterdir())
