"""What real servers do, played by stand-ins on loopback."""

import signal
import time
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import anyio
import pytest

from mars_corpus.errors import MarsError
from mars_model.llm.keys import key_for
from tests.support.commands import invoke, refuses, started, succeeds, wait_for
from tests.support.llm import KEY, line, macro, reasoning_model, rejects, says, sends, tokens_kept
from tests.support.logs import tree
from tests.support.site import endless, error_page, stall

TOO_LONG = "This model's maximum context length is 2048 tokens. However, you requested 2348 tokens."


@pytest.fixture
def clock(monkeypatch):
    """The endpoint's pauses pass at once, and move this clock on."""
    clock, real_sleep = SimpleNamespace(now=0), anyio.sleep

    async def sleep(seconds):
        clock.now += seconds
        await real_sleep(0)

    monkeypatch.setattr("mars_model.llm.endpoint.time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(anyio, "sleep", sleep)
    return clock


@pytest.mark.parametrize("with_param", [True, False])
def test_a_reasoning_model_works_by_default_and_resumes(endpoint, with_param):
    endpoint.fault = lambda _: reasoning_model(endpoint.requests[-1], with_param)
    found = macro(succeeds(*line(endpoint, "--predictions", "ours.jsonl")))
    assert found["res"] == 100
    assert found["options"] == {"max_tokens": None, "max_completion_tokens": 16_000, "temperature": None}
    endpoint.requests.clear()
    assert macro(succeeds(*line(endpoint, "--predictions", "ours.jsonl"))) == found
    assert not endpoint.requests


@pytest.mark.parametrize("option", ["max_completion_tokens=3000", "max_tokens=3000"])
def test_a_reasoning_model_gets_the_users_limit(endpoint, option):
    endpoint.fault = lambda _: reasoning_model(endpoint.requests[-1])
    assert macro(succeeds(*line(endpoint, "--option", option)))["res"] == 100
    assert endpoint.requests[-1]["max_completion_tokens"] == 3000


def test_an_option_of_the_users_is_never_dropped(endpoint):
    endpoint.fault = lambda _: reasoning_model(endpoint.requests[-1])
    assert "refuses --option temperature" in refuses(*line(endpoint, "--option", "temperature=0.5"))


def test_the_text_chunks_of_a_reply_are_joined(endpoint):
    def chunks(_):
        answer = endpoint.right_answer(endpoint.requests[-1])
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": '{"response": 0}'}]}
        return says([{"type": "text", "text": answer[:9]}, {"type": "text", "text": answer[9:]}, thought])

    endpoint.fault = chunks
    assert macro(succeeds(*line(endpoint)))["res"] == 100


FAILURES = {
    "stall": stall,
    "trickle": endless(b" ", 0.1),
    "page": error_page,
    "429": sends(429, {}),
    "500": sends(500, {}),
    "error as 200": sends(200, {"error": "overloaded"}),
    "broken off": says("", "error"),
    "empty": says("", None),
    "null": says(None, None),
    "redirect": sends(307, {}, Location="/elsewhere"),
}


@pytest.mark.parametrize("fault", FAILURES)
def test_a_failed_request_is_never_scored_and_only_it_is_sent_again(endpoint, fault):
    endpoint.fault = lambda number: FAILURES[fault] if number == 5 else None
    given = line(endpoint, "--timeout", 2, "--retries", 0, "--predictions", "ours.jsonl")
    error = refuses(*given)
    assert "1 requests failed, so nothing is scored" in error
    assert ("within 2 seconds" in error) == (fault in ("stall", "trickle"))
    assert not Path("ours.jsonl").exists()
    assert macro(succeeds(*given))["res"] == 100
    assert len(endpoint.requests) == 21


@pytest.mark.parametrize(
    "fault",
    [
        rejects(400, TOO_LONG, "context_length_exceeded", "messages"),
        rejects(400, f"'max_tokens' is too large: 512. {TOO_LONG}", 400, "max_tokens", "BadRequestError"),
        sends(400, {"object": "error", "message": TOO_LONG, "type": "BadRequestError", "param": None, "code": 400}),
        sends(413, {}),
    ],
)
def test_a_prompt_that_is_too_long_is_named_and_not_retried(endpoint, fault):
    endpoint.fault = lambda number: fault if number == 5 else None
    error = refuses(*line(endpoint))
    assert all(part in error for part in ("#ubuntu-de:", "--context", "--shots"))
    assert len(endpoint.requests) == 20


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_a_pause_that_the_server_asks_for_is_kept_and_announced(endpoint, clock, form):
    headers = {
        "seconds": {"Retry-After": 300},
        "milliseconds": {"Retry-After-Ms": 300_000},
        "date": {"Retry-After": formatdate(time.time() + 400, usegmt=True)},
    }
    endpoint.fault = lambda _: sends(429, {}, **headers[form]) if clock.now < 300 else None
    result = invoke(*line(endpoint, "--concurrency", 1))
    assert macro(result.stdout)["res"] == 100
    assert "so we wait" in result.stderr
    assert len(endpoint.requests) == 21
    assert not tree("cache"), "a finished run leaves no chat text behind"


def test_a_rate_limit_holds_over_all_requests(endpoint, clock):
    succeeds(*line(endpoint, "--requests-per-minute", 6))
    assert clock.now >= 19 * 10


@pytest.mark.parametrize(
    ("fault", "remedy", "most"),
    [
        (rejects(401, f"bad key {KEY}"), "(bad key <key>). Name the variable", 4),
        (rejects(429, "You exceeded your current quota", "insufficient_quota", kind="insufficient_quota"), "credit", 4),
        (sends(429, {}, **{"Retry-After": 86_400}), "wait 86,400 seconds", 4),
        (sends(500, {}), "same command", 12),
    ],
)
def test_a_lasting_failure_stops_the_run_early(endpoint, fault, remedy, most):
    endpoint.fault = lambda _: fault
    retries = 4 if most == 4 else 0
    assert remedy in refuses(*line(endpoint, "--retries", retries, "--api-key-env", "OPENAI_API_KEY"))
    assert len(endpoint.requests) <= most


def test_one_press_of_ctrl_c_ends_stalled_requests(endpoint):
    endpoint.fault = lambda _: lambda request: request.server.closing.wait()
    with started(*line(endpoint)) as process:
        wait_for(lambda: len(endpoint.requests) == 4)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said.strip()[:11]) == (130, "Interrupted")


@pytest.mark.parametrize(
    ("shots", "window", "halves", "is_cut"),
    [(0, 256, False, True), (0, 512, True, True), (3, 2048, False, True), (3, 8192, False, False)],
)
def test_a_prompt_that_the_server_cut_in_silence_is_not_scored(endpoint, shots, window, halves, is_cut):
    def ollama(_):
        body = endpoint.requests[-1]
        return says(endpoint.right_answer(body), prompt_tokens=tokens_kept(body["messages"], window, halves))

    endpoint.fault = ollama
    given = line(endpoint, "--shots", shots, "--candidates", 10, "--subset", 30, "--predictions", "ours.jsonl")
    if is_cut:
        assert "the server cut its prompt" in refuses(*given)
        assert not Path("ours.replies.jsonl").exists()
    else:
        assert macro(succeeds(*given))["res"] == 100
        assert len(endpoint.requests) < 45


def test_no_key_goes_to_a_server_unless_it_is_named(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "ours")
    succeeds(*line(endpoint))
    assert endpoint.keys == {None}
    endpoint.requests.clear()
    error = refuses(*line(endpoint, "--api-key-env", KEY))
    assert "--api-key-env names is empty or not set" in error
    assert KEY not in error
    assert not endpoint.requests


def test_openais_key_is_chosen_for_its_own_server_alone(monkeypatch):
    """This only reads the addresses."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert key_for("https://api.openai.com/v1", None) == KEY
    for other in ("http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://api.openai.com@a.example"):
        assert key_for(other, None) is None
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(MarsError, match="OPENAI_API_KEY is empty or not set"):
        key_for("https://api.openai.com/v1", None)


@pytest.mark.parametrize("typo", ["{url}o/v1", "{url}00000/v1", "{url}:/v1", "{url} /v1", "x{url}", "http:/v1"])
def test_a_mistyped_address_gets_one_line(endpoint, typo):
    assert "--base-url is not valid" in refuses(*line(endpoint, "--base-url", typo.format(url=endpoint.url)))
