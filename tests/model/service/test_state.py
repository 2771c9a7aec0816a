"""What the state folder keeps, and what it must not."""

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mars_model.service.database import FILE, Database
from tests.model.service.conftest import CHAT, HELLO, stored_bytes
from tests.support.commands import refuses
from tests.support.logs import tree, write


def change(statement):
    with closing(sqlite3.connect(f"state/{FILE}")) as connection, connection:
        connection.execute(statement)


def test_a_server_that_restarts_answers_as_a_room_that_never_stopped(service, threader):
    client, room = service("state"), threader.room(bot="Nova")
    for at, message in enumerate(CHAT):
        if at in (0, 1, 48, 49, 50, 51, 75, 120):
            client = service("state")
            client.put("/rooms/a", json={"bot": "Nova"})
        if at == 70:
            client.delete("/rooms/a/messages/m68"), room.delete("m68")
        assert client.post("/rooms/a/messages", json=message).json() == room.add(message)


@pytest.mark.parametrize("route", ["DELETE /messages/gone", "PATCH /messages/gone", "DELETE "])
@pytest.mark.parametrize("later", [1, 55])  # messages, so that it is a record of its own or part of a snapshot
def test_erased_text_is_gone_from_the_files_of_a_running_server(service, route, later):
    client, (method, path) = service("state"), route.split(" ")
    client.post("/rooms/other/messages", json=HELLO | {"text": "stays"})
    for message in [HELLO, HELLO | {"id": "gone", "text": "Nova zorblat"}, *CHAT[:later]]:
        client.post("/rooms/a/messages", json=message)
    assert b"zorblat" in stored_bytes()
    assert client.request(method, f"/rooms/a{path}", json={"text": "new"}).is_success
    client.post("/rooms/a/messages", json=HELLO | {"id": "gone", "text": "zorblat" if path else "anew"})
    assert b"zorblat" not in stored_bytes()
    assert b"stays" in stored_bytes()


@pytest.mark.parametrize("seed", range(4))
def test_a_busy_database_holds_exactly_its_live_records(seed):
    rng, live = random.Random(seed), {}
    with closing(Database(Path("state"))) as database:
        for number in range(3_000):
            name, record = str(rng.randrange(20)), f"said {number}.{'x' * rng.randrange(200)}"
            if rng.random() < 0.05:
                database.replace(name, record)
                live[name] = []
            else:
                database.append(name, record)
            live.setdefault(name, []).append(number)
        database.erase_old_records()
        found = set(map(int, re.findall(rb"said (\d+)\.", stored_bytes())))
    assert found
    assert found <= {number for numbers in live.values() for number in numbers}


def test_what_the_masks_hide_and_unknown_keys_are_never_stored(service):
    client = service("state")
    client.post("/rooms/a/messages", json=HELLO)
    client.post("/rooms/a/messages", json=HELLO | {"id": 2, "text": "write to zorblat@mailbox.org"})
    client.post("/rooms/a/messages", json=HELLO | {"id": 3, "author": {"phone": "zorblat"}})
    assert b"write to <email>" in stored_bytes()
    assert b"zorblat" not in stored_bytes()
    assert service("state").put("/rooms/a", json={}).json()["messages"] == 3


def test_the_folder_is_private_and_a_rooms_name_is_no_path(service):
    Path("state").mkdir(0o755)
    client = service("state")
    for name in ("%2E%2E", "..%5Czorblat", "%00", "%23ヘルプ", "A", "a"):
        assert client.post(f"/rooms/{name}/messages", json=CHAT[0] | {"id": name}).json()["number"] == 0
    modes = {str(path): path.stat().st_mode & 0o777 for path in Path().rglob("*")}
    assert modes == {"state": 0o700, f"state/{FILE}": 0o600, f"state/{FILE}-wal": 0o600}


def test_a_message_that_cannot_be_stored_is_not_answered_and_can_be_posted_again(service, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    client = service("state")
    client.post("/rooms/a/messages", json=CHAT[0])
    with monkeypatch.context() as patch:
        patch.setattr(Database, "append", full)
        response = client.post("/rooms/a/messages", json=CHAT[1])
    assert response.status_code == 503
    assert "disk is full" in response.json()["detail"]
    client.post("/rooms/a/messages", json=CHAT[1])
    assert service("state").put("/rooms/a", json={}).json()["messages"] == 2


def test_a_damaged_room_is_named_as_such_and_can_be_deleted(service):
    service("state").post("/rooms/a/messages", json=HELLO)
    service()
    change("UPDATE records SET record = '{}'")
    client = service("state")
    assert "damaged" in client.post("/rooms/a/messages", json=HELLO).json()["detail"]
    assert client.delete("/rooms/a").is_success
    assert client.post("/rooms/a/messages", json=HELLO).is_success


@pytest.mark.parametrize(
    ("prepare", "said"),
    [
        (lambda: write("state/notes.txt", "mine"), "not a state folder of ours"),
        (lambda: write("state", "mine"), "not a state folder of ours"),
        (lambda: write(f"state/{FILE}", "mine " * 100), "Cannot open"),
        (lambda: (Path("state").mkdir(), change("CREATE TABLE mine (a)")), "not ours"),
        (lambda: (Database(Path("state")).close(), change("PRAGMA user_version = 2")), "newer version"),
    ],
)
def test_a_folder_that_is_not_ours_to_use_is_left_alone(prepare, said):
    prepare()
    before = tree(Path()), Path("state").stat().st_mode
    assert said in refuses("mars-model", "serve", "--port", 0, "--state", "state")
    assert (tree(Path()), Path("state").stat().st_mode) == before
