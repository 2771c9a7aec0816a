"""A stand-in for an OpenAI-compatible endpoint. It knows a release's answers, and can be told to misbehave."""

import json
import re

from tests.support.logs import rows
from tests.support.server import Server


class Endpoint(Server):
    def __init__(self, release):
        super().__init__()
        self.rows = {
            (row["context"][-1]["text"], row["speaker"]): row for one in release.languages for row in rows(release, one)
        }
        self.requests, self.keys = [], set()
        self.fault = lambda number: None  # gives a function of the request, in place of the right answer

    def respond(self, request):
        self.requests.append(json.loads(request.body))
        self.keys.add(request.headers["Authorization"])
        fault = self.fault(len(self.requests))
        (fault or says(self.answer(json.loads(request.body)["messages"][-1]["content"])))(request)

    def answer(self, prompt):
        last, speaker = map(json.loads, re.search(r': (".*")\n\n(".*?") speaks next', prompt).groups())
        row = self.rows[last, speaker]
        offered = list(map(json.loads, re.findall(r"(?m)^\d+\. (.*)", prompt)))
        position = offered.index(row["responses_10"][row["label_10"]])
        return json.dumps({"addressee": row["addressee"], "response": position + 1})


def says(content, ending="stop", refusal=None):
    choice = {"message": {"role": "assistant", "content": content, "refusal": refusal}, "finish_reason": ending}
    return sends(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


def sends(status, body, **headers):
    headers = {"Content-Type": "application/json", "Retry-After-Ms": 1} | headers
    return lambda request: request.send(status, json.dumps(body).encode(), headers)
