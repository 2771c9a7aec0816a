"""`mars-model serve` as a real process."""

import json
import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.model.service.conftest import CHAT, HELLO, real_server
from tests.support.commands import refuses, wait_for

DOCS = (Path(__file__).parents[3] / "docs/serve.md").read_text("utf-8")


def test_the_curl_example_gets_what_the_docs_say():
    example, shown = re.search(r"```sh\n(curl.*?)```.*?```json\n(.*?)```", DOCS, re.S).groups()
    with real_server("--state", "rooms") as (process, url):
        assert url.startswith("http://127.0.0.1:")
        printed = subprocess.check_output(["sh", "-ec", example.replace("http://127.0.0.1:8000", url)], text=True)
        assert "Another server" in refuses("mars-model", "serve", "--port", 0, "--state", "rooms")
        process.terminate()
        assert "Traceback" not in process.stderr.read()
    answer = json.loads(printed[json.JSONDecoder().raw_decode(printed)[1] :])
    assert answer.items() >= json.loads(shown).items()


def test_a_kill_loses_no_answered_message(threader):
    def post_the_rest():
        with suppress(requests.RequestException):
            for message in CHAT[len(answers) :]:
                answers.append(requests.post(f"{url}/rooms/a/messages", json=message).json())

    answers = []
    with ThreadPoolExecutor() as pool:
        with real_server("--state", "state") as (process, url):
            posting = pool.submit(post_the_rest)
            wait_for(lambda: len(answers) >= 60)
            process.kill()
        posting.result()
    with real_server("--state", "state") as (_, url):
        assert requests.put(f"{url}/rooms/a", json={}).json()["messages"] - len(answers) in (0, 1)
        post_the_rest()
    assert answers == list(map(threader.room().add, CHAT))


def test_it_takes_its_token_from_the_environment_and_logs_no_chat():
    token = "sixteen letters and more"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with real_server(env=os.environ | {"MARS_SERVE_TOKEN": token}) as (process, url):
        messages = f"{url}/rooms/zorblat/messages"
        responses = [
            requests.post(messages, json=HELLO),
            requests.post(messages, json=HELLO | {"text": "zorblat"}, headers=headers),
            requests.post(messages, json=HELLO | {"time": "zorblat"}, headers=headers),
            requests.post(messages, data=iter([b"zorblat " * 1_000] * 9), headers=headers),  # in chunks
        ]
        assert [response.status_code for response in responses] == [401, 200, 422, 413]
        process.terminate()
        assert "zorblat" not in process.stderr.read()
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("token", "said"), [("", "needs a token"), ("short", "at least 16")])
def test_another_address_needs_a_good_token(monkeypatch, token, said):
    monkeypatch.setenv("MARS_SERVE_TOKEN", token)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would listen"))
    assert said in refuses("mars-model", "serve", "--host", "0.0.0.0")


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --host or --port" in refuses("mars-model", "serve", "--port", taken.getsockname()[1])
