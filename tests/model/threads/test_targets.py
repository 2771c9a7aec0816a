"""What each kind of label teaches."""

import json

import numpy as np
import pytest

from mars_corpus.options import BuildOptions
from mars_model.threads import targets
from mars_model.threads.sources import read_labelled
from tests.support.commands import refuses
from tests.support.logs import write

CHAT = [("ann", None), ("bob", None), ("cyd", 0), ("cyd", None), ("ann", 1)]


def table(name="chat.jsonl"):
    rows = [
        {"id": f"m{at}", "speaker": by, "text": f"text {at}", "reply_to": f"m{to}"} for at, (by, to) in enumerate(CHAT)
    ]
    return write(name, list(map(json.dumps, rows)))


@pytest.fixture
def taught(monkeypatch):
    monkeypatch.setattr(targets, "WITHOUT_RECORDS", 1)

    def with_all_records_hidden(path):
        (chat,) = read_labelled(path, BuildOptions())
        excerpt = targets.Excerpt(chat, 0, len(chat.turns), np.random.default_rng(0))
        return excerpt, excerpt.targets(0)

    return with_all_records_hidden


def test_a_hidden_link_is_the_target_and_a_message_without_one_is_not_for_the_room(taught):
    excerpt, found = taught(table())
    assert not any(turn.addressee or turn.steps_back for turn in excerpt.turns)
    assert found.is_recorded.tolist() == [-1, -1, 1, -1, 1]
    assert [np.flatnonzero(found.right[at]).tolist() for at in (2, 4)] == [[2], [3]]
    assert found.right[[0, 1, 3]].all()


def test_some_rows_of_a_table_can_be_annotated(taught):
    table()
    _, found = taught(write("chat.annotation.txt", ["1 1 -", "2 3 -"]))
    assert [np.flatnonzero(found.right[at]).tolist() for at in (1, 2, 3)] == [[0], [2], [1]]
    assert found.right[0].all()
    assert np.flatnonzero(found.same_addressee[3]).tolist() == [1, 3]  # cyd goes on talking to ann


def test_a_written_chat_says_whom_each_message_is_for_apart_from_its_link(taught):
    lines = ["# en|Nova|", "0|ann|0|Nova|is it raining nova", "3|Nova|1|ann|No.", "9|ann|1|-|Nova says no | shall we?"]
    excerpt, found = taught(write("ours.chats.txt", lines))
    assert found.for_room_and_bot.tolist() == [[False, True], [False, False], [True, False]]
    assert np.flatnonzero(found.right[2]).tolist() == [1]
    assert excerpt.calls()[0].tolist() == [True, False]


def test_a_written_chat_of_another_shape_is_refused():
    path = write("ours.chats.txt", ["# en|Nova|", "ann: hello"])
    assert "SECONDS|SPEAKER" in refuses("mars-model", "score-threads", path)
