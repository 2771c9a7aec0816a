"""Element's export of a Matrix room."""

import json
from pathlib import Path

import pytest

from mars_corpus.readers import logfile
from mars_corpus.readers.folders import walk
from mars_corpus.readers.matrix import MATRIX
from tests.support.commands import previewed, refuses
from tests.support.formats import read_chat
from tests.support.logs import write


def rule(name, **more):
    return {"type": "m.room.join_rules", "content": {"join_rule": name}, **more}


def said(name, body, pings=(), relation=None, **content):
    content = {"msgtype": "m.text", "body": body, "m.relates_to": relation, **content}
    content["m.mentions"] = {"user_ids": [f"@{user}:example.org" for user in pings]}
    return {"type": "m.room.message", "sender": f"@{name}:example.org", "content": content}


def reply_to(number):
    return {"m.in_reply_to": {"event_id": f"${number}"}}


def room(*events):
    """Each event's id is its position."""
    stamped = [
        {"event_id": f"${at}", "origin_server_ts": 1578218400000 + 1000 * at} | event for at, event in enumerate(events)
    ]
    return write("export.json", json.dumps({"room_name": "#lab", "messages": stamped}))


def test_edits_and_what_is_encrypted_are_left_out():
    edit = said("ann", "* better", relation={"rel_type": "m.replace"})
    fates = read_chat(room(rule("public"), said("ann", "hi"), edit, {"type": "m.room.encrypted", "content": {}}))[1]
    assert fates == {"kept": 1, "edit": 1, "could not be decrypted": 1, "system line": 1}


@pytest.mark.parametrize(
    "state",
    [
        [],
        [rule("restricted")],
        [rule("knock_restricted")],
        [rule("public"), rule("invite")],
        [rule("public"), {"type": "m.room.encryption", "content": {}}],
    ],
)
def test_a_room_stays_out_unless_it_is_shown_to_be_open(state):
    path = room(*state, *(said(name, "hi") for name in ("ann", "bob", "cyd")))
    assert "left out as private" in refuses("mars-corpus", "preview", path)


def test_what_was_said_before_a_room_was_opened_stays_out():
    before, after = said("ann", "before"), said("ann", "after")
    assert previewed(room(rule("invite"), before, rule("public"), after), keys="text") == ["after"]
    opened = rule("public", unsigned={"prev_content": {"join_rule": "invite"}})
    assert previewed(room(before, opened, after), keys="text") == ["after"]


def test_captions_are_kept_and_replies_to_pictures_or_older_messages_are_addressed():
    path = room(
        rule("public"),
        said("ann", "cat.png", msgtype="m.image", filename="cat.png"),
        said("bob", "this is mine", msgtype="m.image", filename="dog.png"),
        said("cyd", "nice cat", relation=reply_to(1)),
        said("cyd", "about last week", ["zed"], reply_to(999)),
        said("cyd", "one of you", ["zed", "yan"], reply_to(999)),
    )
    assert previewed(path, keys=("addressee", "text")) == [
        (None, "this is mine"),
        ("ann", "nice cat"),
        ("zed", "about last week"),
        (None, "one of you"),
    ]


def test_a_reply_to_a_picture_is_addressed_when_another_worker_reads_the_picture(monkeypatch):
    monkeypatch.setattr(logfile, "RUN_RECORDS", 2)
    path = room(rule("public"), said("ann", "cat.png", msgtype="m.image"), said("cyd", "nice", relation=reply_to(1)))
    (where,) = walk(Path(path))
    (log,) = MATRIX.read(logfile.LogFile(where, share=logfile.Share(1, of=2)))
    assert [(one.text, one.origin.reply_author) for one in log.messages] == [("nice", "matrix:@ann:example.org")]


def test_only_a_threads_first_answer_is_addressed_to_its_opener():
    def in_thread(name, latest, is_reply=False):
        thread = {"rel_type": "m.thread", "event_id": "$1", "is_falling_back": not is_reply}
        return said(name, "hm", relation=thread | reply_to(latest))

    answers = [in_thread("bob", 1), in_thread("cyd", 2), in_thread("dee", 2, is_reply=True)]
    path = room(rule("public"), said("ann", "stuck"), *answers)
    assert previewed(path, keys="addressee") == [None, "ann", None, "bob"]
