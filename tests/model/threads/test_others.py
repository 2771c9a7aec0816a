"""`score-threads --links`."""

import json
from pathlib import Path

import pytest

from tests.support.commands import refuses, succeeds
from tests.support.logs import write
from tests.support.threads import write_annotated


@pytest.fixture(autouse=True)
def chats(in_own_folder):
    return write_annotated("chats", [0, 1])


def scores(*paths, kind="links"):
    links = (part for path in paths for part in ("--links", path))
    found = json.loads(succeeds("mars-model", "score-threads", "chats", *links, "--json"))[kind]
    return {row.pop("system").removeprefix("links of "): row for row in found}


def test_what_threads_writes_scores_as_the_model_does():
    Path("ours").mkdir()
    for name in ("chat0", "chat1"):
        succeeds("mars-model", "threads", f"chats/{name}.raw.txt", "--out", f"ours/{name}.jsonl")
    found = scores("ours")
    assert found["ours"] == found["model"] != found["the previous message"]


def test_the_true_links_are_perfect_in_a_folder_and_in_one_file(chats):
    rows = [
        f"test/{path.name}:{row}" for path in chats.glob("*.annotation.txt") for row in path.read_text().splitlines()
    ]
    write("one.out", "\ufeff# a comment\r\n" + "\r\n".join(rows))
    found = scores("chats", "one.out")
    assert found["chats"] == found["one.out"] == dict.fromkeys(("link_f", "vi", "one_to_one", "thread_f"), 100)
    assert scores("one.out", kind="unnamed")["one.out"]["accuracy"] == 100


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("", "no links for 1 chats (chat1)"),
        ('{"line": 3}', "line 1, is no link"),
        ('{"line": 3, "reply_to": 4}', "a later line"),
        ('{"line": 900, "reply_to": 4}', "none of the annotated lines of chat1"),
    ],
)
def test_bad_links_get_one_line(second, cause):
    write("theirs/chat0.jsonl", '{"line": 3, "reply_to": 2}'), write("theirs/chat1.jsonl", second)
    assert cause in refuses("mars-model", "score-threads", "chats", "--links", "theirs")


def test_links_need_annotations():
    assert "needs annotated logs" in refuses("mars-model", "score-threads", "chats/chat0.raw.txt", "--links", "chats")
