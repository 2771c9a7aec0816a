"""Addresses outside IRC."""

import json

import pytest

from tests.support import formats
from tests.support.commands import previewed
from tests.support.formats import discord_export, discord_user
from tests.support.logs import built, conversation, messages, write


def understood(text, **more):
    said = [{"speaker": name, "text": "hello"} for name in ("ann", "Cy Lee", "dee-2")] + [
        {"speaker": "bob", "text": text}
    ]
    said[-1] |= more
    records = [{"time": f"2020-01-05 10:0{at}", "id": at, "reply_to": None} | one for at, one in enumerate(said)]
    return previewed(write("chat.jsonl", list(map(json.dumps, records))), keys=("addressee", "text"))[-1]


@pytest.mark.parametrize(
    ("typed", "addressee", "text"),
    [
        ("thanks @ann", "ann", "thanks"),
        ("thanks, @ANN!", "ann", "thanks!"),
        ("well @ann it works", "ann", "well it works"),
        ("@Cy Lee try this", "Cy Lee", "try this"),
        ("@dee-2: yes, @dee-2", "dee-2", "yes"),
        ("谢谢@ann的帮助", "ann", "谢谢的帮助"),
        ("@ann ask @dee-2", "ann", "ask @dee-2"),
    ],
)
def test_one_mention_gives_the_addressee_and_leaves_no_trace(typed, addressee, text):
    assert understood(typed) == (addressee, text)


def test_a_name_is_found_even_if_it_is_longer_in_lower_case():
    said = [{"speaker": "İpek Su", "text": "merhaba"}, {"speaker": "bob", "text": "thanks @İpek Su"}]
    log = write("chat.jsonl", [json.dumps({"time": "2020-01-05 10:00"} | one) for one in said])
    assert previewed(log, "--include-private", keys=("addressee", "text"))[-1] == ("İpek Su", "thanks")


@pytest.mark.parametrize(
    "typed",
    [
        "@ann @dee-2 look",
        "thanks @ann and @dee-2",
        "thanks @ann @stranger",
        "that is @ann's idea",
        "that is @ann 's idea",
        "use `@ann` there",
        "```\n@ann\ndef f(): pass\n```",
        "> @ann said so\nno",
        "see example.org/@ann",
        "ask @annie",
        "I am @bob",
        "@ann",
    ],
)
def test_what_is_no_address(typed):
    assert understood(typed) == (None, typed)


def test_a_reply_link_yields_only_to_a_name_at_the_start():
    assert understood("ask @dee-2", reply_to=0) == ("ann", "ask @dee-2")
    assert understood("@dee-2 see this", reply_to=0) == ("dee-2", "see this")


def test_namesakes_stay_two_and_one_persons_names_are_one():
    ann, other = discord_user("ann", discriminator="1234", nickname="Annie"), discord_user("cyd", name="ann")
    said = [
        (ann, "hi"),
        (other | {"nickname": None}, "hi"),
        *((discord_user("bob"), f"yes @{name}") for name in ("Annie", "ann#1234")),
    ]
    path = discord_export("chat.json", [{"author": author, "content": text} for author, text in said])
    assert previewed(path, keys=("speaker", "addressee")) == [("ann", None), ("ann_2", None), *[("bob", "ann")] * 2]


@pytest.mark.parametrize("writer", [formats.discord, formats.matrix, formats.telegram])
def test_reply_links_are_kept_in_the_corpus(writer):
    stored = {message["line"]: message for message in messages(built(writer("logs", conversation())))}
    replies = [message for message in stored.values() if message["reply_to"]]
    assert len(replies) > 10
    assert all(stored[message["reply_to"]]["speaker"] == message["addressee"] for message in replies)
