"""A stand-in for an OpenAI-compatible endpoint. It knows a release's answers, and can be told to misbehave."""

import json
import re
import threading

from tests.support.logs import rows
from tests.support.server import Server

KEY = "-".join(["not", "a", "real", "key"])


class Endpoint(Server):
    def __init__(self, release):
        super().__init__()
        self.rows = {
            (row["context"][-1]["text"], row["speaker"]): row for one in release.languages for row in rows(release, one)
        }
        self.requests, self.keys, self.lock = [], set(), threading.Lock()
        self.fault = lambda number: None  # gives a function of the request, in place of the right answer

    def respond(self, request):
        body = json.loads(request.body)
        with self.lock:
            self.requests.append(body)
            self.keys.update(request.headers[name] for name in ("Authorization", "OpenAI-Organization"))
            fault = self.fault(len(self.requests))
        (fault or says(self.right_answer(body)))(request)

    def right_answer(self, body):
        return self.answer(body["messages"][-1]["content"])

    def answer(self, prompt):
        last, speaker = map(json.loads, re.search(r': (".*")\n\n(".*?") speaks next', prompt).groups())
        row = self.rows[last, speaker]
        offered = list(map(json.loads, re.findall(r"(?m)^\d+\. (.*)", prompt)))
        position = offered.index(row["responses_10"][row["label_10"]])
        return json.dumps({"addressee": row["addressee"], "response": position + 1})


def says(content, ending="stop", refusal=None, prompt_tokens=100):
    choice = {"message": {"role": "assistant", "content": content, "refusal": refusal}, "finish_reason": ending}
    return sends(200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 7}})


def sends(status, body, **headers):
    headers = {"Content-Type": "application/json"} | headers
    return lambda request: request.send(status, json.dumps(body).encode(), headers)


def rejects(status, message, code=None, param=None, kind="invalid_request_error", **headers):
    """In the form of OpenAI's errors."""
    return sends(status, {"error": {"message": message, "type": kind, "param": param, "code": code}}, **headers)


def reasoning_model(body, with_param=True):
    """The fault with which OpenAI's reasoning models meet a request, if any. They think for 2,000 tokens."""
    if "max_tokens" in body:
        said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return rejects(400, said, "unsupported_parameter", "max_tokens" if with_param else None)
    if body.get("temperature", 1) != 1:
        said = f"Unsupported value: 'temperature' does not support {body['temperature']} with this model."
        return rejects(400, said, "unsupported_value", "temperature" if with_param else None)
    return says("", "length") if body.get("max_completion_tokens", 100_000) < 2_000 else None


def tokens_kept(messages, window, halves):
    """What Ollama reads: it drops the oldest messages that do not fit, and then cuts the last to the window or half."""
    tokens = [round(len(message["content"]) / 3.3) for message in messages]
    while len(tokens) > 1 and sum(tokens) > window:
        tokens.pop(0)
    return sum(tokens) if sum(tokens) <= window else window // 2 + 2 if halves else window


def line(endpoint, *more):
    """A command of twenty requests."""
    where = "--base-url", f"{endpoint.url}/v1", "--model", "ours"
    return "mars-model", "llm", *where, "--languages", "de", "--subset", 10, "--json", *more


def macro(output):
    return json.loads(output)[-1]
