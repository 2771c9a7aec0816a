import json
from pathlib import Path

import pytest

from mars_model import Threader
from mars_model.networks.links.distant import REACH
from mars_model.threads.distant import fitted_distant
from mars_model.threads.labels import LabelledChat
from tests.support.commands import succeeds
from tests.support.logs import conversation, typed, write
from tests.support.threads import turns_of

QUESTION = "how do I get my canon scanner to work? simple-scan says that no device is found"
AGAIN = "does anyone know how to get a canon scanner to work? simple-scan finds no device"
ANOTHER = "which video editor would you recommend for holiday films?"


def chat(second, between, time="18:00", speaker="zoe"):
    """Others talk between zoe's question and the `second` message."""
    others = [
        {"speaker": by, "text": typed(to, text), "time": "18:00"} for _, by, to, text in conversation(length=between)
    ]
    first = {"speaker": "zoe", "text": QUESTION, "time": "18:00"}
    return [first, *others, {"speaker": speaker, "text": second, "time": time}]


def parent_of_the_last(messages, *options):
    write("chat.jsonl", [json.dumps(message | {"time": f"2024-01-31 {message['time']}"}) for message in messages])
    succeeds("mars-model", "threads", "chat.jsonl", "--out", "answers.jsonl", *options)
    return json.loads(Path("answers.jsonl").read_text().splitlines()[-1])["reply_to"]


@pytest.mark.parametrize("between", [70, REACH - 1])
def test_a_question_that_is_asked_again_joins_its_thread(between):
    assert parent_of_the_last(chat(AGAIN, between, "18:20")) == 1


def test_another_question_or_another_asker_starts_a_thread():
    assert parent_of_the_last(chat(ANOTHER, 70, "18:20")) is None
    assert parent_of_the_last(chat(AGAIN, 70, "18:20", speaker="yan")) is None


def test_no_link_goes_beyond_the_reach_or_is_made_live():
    assert parent_of_the_last(chat(AGAIN, REACH, "18:20")) is None
    assert parent_of_the_last(chat(AGAIN, 70, "18:20"), "--live") is None


def annotated(second, parent):
    turns = turns_of(chat(second, 70))
    last = len(turns) - 1
    links = {(0, 0), (last if parent is None else parent, last), *((1, at) for at in range(1, last))}
    return LabelledChat("chat", "en", turns, lines=range(len(turns)), links=links)


def test_the_layer_is_learnt_from_annotated_chats_and_calibrated_on_others():
    model, again, another = Threader.from_pretrained().model, annotated(AGAIN, 0), annotated(ANOTHER, None)
    weights = fitted_distant(model, {}, [again, another] * 10, [])
    assert weights["words_shared"] > 1
    calibrated = fitted_distant(model, weights, [], [again] * 10)
    assert calibrated["bias"] > weights["bias"]
    assert calibrated | {"bias": weights["bias"]} == weights
    assert fitted_distant(model, weights, [again], [again]) == weights
    assert fitted_distant(model, {}, [again], [again] * 10) == {}
