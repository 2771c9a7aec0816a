"""What the routes answer, and what they refuse."""

import json
import re

import pytest

from mars_model import Selector
from mars_model.room import Room
from mars_model.service.limits import MOST_BODY_BYTES, MOST_RESPONSES
from mars_model.service.schemas import Answer, Ranking
from tests.model.service.conftest import CHAT, HELLO
from tests.support.commands import wait_for

JSON = {"Content-Type": "application/json"}
TOKEN = "sixteen letters and more"


def test_the_answers_are_those_of_a_room(service, threader, run):
    selector, settings = Selector.from_pretrained(run), {"bot": "Nova", "aliases": ["<@9>"], "participants": ["zed"]}
    client, room = service(selector=selector), threader.room(**settings, selector=selector)
    asked = {"speaker": "Nova", "responses": ["not today", "restart samba"]}
    assert client.post("/rooms/a/rank", json=asked).json() == threader.room(selector=selector).rank(**asked)
    assert client.get("/health").json()["rooms"] == 0

    assert client.put("/rooms/a", json=settings).json() == settings | {"messages": 0}
    for at, message in enumerate(CHAT[:12]):
        answer = client.post("/rooms/a/messages", json=message).json()
        assert answer == room.add(message)
        if at == 4:
            assert client.patch("/rooms/a/messages/m4", json={"text": "zed: a printer"}).is_success
            assert client.delete("/rooms/a/messages/m3").is_success
            room.edit("m4", "zed: a printer"), room.delete("m3")
    ranking = client.post("/rooms/a/rank", json=asked).json()
    assert ranking == room.rank(**asked)
    assert Answer(**answer).model_dump() == answer
    assert Ranking(**ranking).model_dump() == ranking


def test_a_message_that_is_posted_twice_counts_once(service):
    client = service()
    first, _, again, last = (client.post("/rooms/a/messages", json=CHAT[at]).json() for at in (0, 1, 0, 2))
    assert again == first
    assert last["number"] == 2


@pytest.mark.parametrize("settings", [{"bot": "Nova"}, {"bot": "Nova", "aliases": ["<@9>"]}])
def test_setting_a_room_up_again_keeps_its_messages(service, settings):
    client = service()
    client.put("/rooms/a", json={"bot": "Nova"})
    client.post("/rooms/a/messages", json={"id": 1, "speaker": "Nova", "text": "hello"})
    assert client.put("/rooms/a", json=settings).json()["messages"] == 1
    assert client.post("/rooms/a/messages", json={"id": 2, "speaker": "ann", "text": "hi", "reply_to": 1}).json()[
        "for_bot"
    ]
    mention = client.post("/rooms/a/messages", json={"id": 3, "speaker": "bob", "text": "<@9> hm", "reply_to": 2})
    assert mention.json()["for_bot"] == ("aliases" in settings)


def test_a_room_may_get_its_bot_after_its_first_message(service):
    client = service()
    assert "for_bot" not in client.post("/rooms/a/messages", json=CHAT[0]).json()
    client.put("/rooms/a", json={"bot": "Nova"})
    answer = client.post("/rooms/a/messages", json=HELLO).json()
    assert (answer["number"], answer["for_bot"]) == (1, True)


def test_a_message_is_named_by_any_id_or_else_by_its_number(service):
    client = service()
    client.post("/rooms/a/messages", json=HELLO | {"id": "$a/b+c"})
    client.post("/rooms/a/messages", json=HELLO | {"id": 7})
    client.post("/rooms/b/messages", json={"speaker": "ann", "text": None})
    paths = {"a/messages/%24a%2Fb%2Bc": 200, "a/messages/7": 200, "b/messages/0": 200}
    paths |= {"a/messages/007": 404, "a/messages/0": 404, "b/messages/1": 404, "c/messages/0": 404, "c": 404}
    assert {path: client.delete(f"/rooms/{path}").status_code for path in paths} == paths


@pytest.mark.parametrize(
    ("route", "body", "status", "said"),
    [
        ("POST a/messages", "{", 422, "character 1"),
        ("POST a/messages", "", 422, "required"),
        ("POST a/messages", "[]", 422, "dictionary"),
        ("POST a/messages", "[" * 50_000, 400, "body"),
        ("POST a/messages", b'"\xff"', 400, "body"),
        ("POST a/messages", {"text": "hi"}, 422, "speaker"),
        ("POST a/messages", HELLO | {"speaker": True}, 422, "speaker"),
        ("POST a/messages", HELLO | {"speaker": " "}, 422, "needs a speaker"),
        ("POST a/messages", HELLO | {"text": 5}, 422, "text"),
        ("POST a/messages", HELLO | {"time": "teatime"}, 422, "Cannot read the time"),
        ("POST a/messages", HELLO | {"time": float("nan")}, 422, "Cannot read the time"),
        ("POST a/messages", HELLO | {"id": None, "reply_to": 3}, 422, "no earlier message"),
        ("POST a/messages", HELLO | {"id": "9" * 301}, 422, "limit of 300"),
        ("POST a/messages", HELLO | {"text": "a" * MOST_BODY_BYTES}, 413, "65,536 bytes"),
        ("POST a%2Fb/messages", HELLO, 422, "slash"),
        (f"POST {'a' * 201}/messages", HELLO, 422, "200 characters"),
        ("POST a/rank", {"speaker": "ann", "responses": ["hi"] * (MOST_RESPONSES + 1)}, 422, "100 items"),
        ("POST a/rank", {"speaker": "ann", "responses": [" "]}, 422, "not empty"),
        ("PUT a", {"aliases": ["Nova"]}, 422, "Give its name"),
        ("PUT a", {"bot": "Nova", "alias": ["N"]}, 422, "alias"),
        ("PATCH a/messages/1", {}, 422, "text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_clearly_and_begins_no_room(service, route, body, status, said):
    client, (method, path) = service(), route.split()
    content = json.dumps(body) if isinstance(body, dict) else body
    response = client.request(method, f"/rooms/{path}", content=content, headers=JSON)
    assert response.status_code == status
    assert said in response.json()["detail"]
    assert client.get("/health").json()["rooms"] == 0


@pytest.mark.parametrize("key", ["id", "speaker", "text", "addressee"])
def test_half_of_a_surrogate_pair_is_no_error(service, key):
    """JavaScript makes one when it cuts a text inside an emoji."""
    for number in range(3):
        message = HELLO | {"id": number, key: f"cut {number} \ud83d"}
        response = service("state").post("/rooms/a/messages", content=json.dumps(message), headers=JSON)
        assert response.json()["number"] == number


def test_rooms_past_the_limit_are_refused_until_one_is_deleted(service):
    service("state").put("/rooms/a", json={})
    client = service("state", max_rooms=1)
    for response in client.put("/rooms/b", json={}), client.post("/rooms/b/messages", json=HELLO):
        assert response.status_code == 409
        assert "--max-rooms" in response.json()["detail"]
    assert client.post("/rooms/a/messages", json=HELLO).is_success
    client.delete("/rooms/a")
    assert client.post("/rooms/b/messages", json=HELLO).is_success


@pytest.mark.parametrize("state", [None, "state"])
def test_an_idle_room_leaves_memory_and_comes_back(service, threader, monkeypatch, state):
    monkeypatch.setattr("mars_model.service.app.SWEEP_SECONDS", 0.01)
    client, room = service(state, idle_minutes=1e-4), threader.room()
    for message in CHAT[:4]:
        assert client.post("/rooms/a/messages", json=message).json() == room.add(message)
        wait_for(lambda: client.get("/health").json()["rooms_in_memory"] == 0, seconds=10)


def test_only_so_many_rooms_are_in_memory(service):
    client = service(rooms_in_memory=2)
    numbers = [client.post(f"/rooms/{at % 3}/messages", json=CHAT[at]).json()["number"] for at in range(6)]
    assert numbers == [0, 0, 0, 1, 1, 1]
    assert client.get("/health").json().items() >= {"rooms": 3, "rooms_in_memory": 2}.items()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "page.example:8000", "Origin": "http://page.example:8000"}, 403),
        ({"Host": "127.0.0.1.page.example:8000"}, 403),
        ({"Host": "["}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
        ({"Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "localhost:8000", "Content-Type": "application/json; charset=utf-8"}, 200),
        ({"Host": "[::1]:8000"}, 200),
    ],
)
def test_no_web_page_but_our_own_can_call_it(service, headers, status):
    client = service()
    response = client.post("/rooms/a/messages", content=json.dumps(HELLO), headers=JSON | headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert client.get("/health").json()["rooms"] == (status == 200)


def test_every_route_of_a_room_needs_the_token(service):
    client = service(token=TOKEN)
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/health"]
    assert len(routes) == 6
    for method, path in routes:
        for given in (b"", b"Bearer " + TOKEN[:-1].encode(), b"Bearer \xe9", TOKEN.encode()):
            assert client.request(method, path, json=HELLO, headers={"Authorization": given}).status_code == 401
    allowed = {"Authorization": f"Bearer {TOKEN}", "Host": "bots.example"}
    assert client.post("/rooms/a/messages", json=HELLO, headers=allowed).is_success
    assert client.get("/health").is_success


def test_the_openapi_page_fetches_only_from_the_server(service):
    client = service()
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", client.get("/docs").text)
    assert len(links) >= 3
    assert all(link.startswith("/") and client.get(link).is_success for link in links)


def test_a_failure_logs_no_chat_and_leaves_the_room_as_it_was(service, monkeypatch, capfd):
    def fails(room, message):
        add(room, message)
        raise KeyError(message["text"])

    client, add = service(), Room.add
    client.post("/rooms/a/messages", json=CHAT[0])
    with monkeypatch.context() as patch:
        patch.setattr(Room, "add", fails)
        assert client.post("/rooms/a/messages", json=HELLO | {"text": "zorblat"}).status_code == 500
    log = capfd.readouterr().err
    assert "KeyError" in log
    assert "zorblat" not in log
    assert client.post("/rooms/a/messages", json=CHAT[1]).json()["number"] == 1
