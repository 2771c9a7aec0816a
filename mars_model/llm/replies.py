"""Reading a language model's reply. The task for lm-evaluation-harness holds a copy, so it imports nothing of ours."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
MOST_CHARACTERS = 4_000  # of a reply's end


def read_reply(reply: str, names: list[str], size: int) -> tuple[int | None, int | None]:
    """The positions of the addressee and the response, from 0, by the reply's last JSON object. None if unreadable."""
    answer = last_object(reply, {"addressee", "response"})
    numbers = [str(number + 1) for number in range(size)]
    return position_of(answer.get("addressee"), names), position_of(answer.get("response"), numbers)


def last_object(reply: str, keys: set[str]) -> dict[str, Any]:
    """The last JSON object that has one of these keys, or an empty one."""
    text = THINKING.sub("", reply)[-MOST_CHARACTERS:]
    for start in reversed([match.start() for match in re.finditer(r"\{\s*\"", text)]):
        with suppress(ValueError, RecursionError):
            answer = {key.lower(): value for key, value in json.JSONDecoder().raw_decode(text, start)[0].items()}
            if answer.keys() & keys:
                return answer
    return {}


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    """For the harness."""
    addressee, response = read_reply(results[0], doc["names"], doc["candidates"])
    true_addressee, true_response = read_reply(doc["target"], doc["names"], doc["candidates"])
    adr, res = addressee is not None and addressee == true_addressee, response == true_response
    return {"adr_res": float(adr and res), "adr": float(adr), "res": float(res)}


def position_of(value: Any, options: Sequence[str]) -> int | None:
    wanted, known = str(value).strip().lower(), [option.lower() for option in options]
    forms = () if value is None else (wanted, wanted.removeprefix("@"))
    return next((known.index(form) for form in forms if form in known), None)
