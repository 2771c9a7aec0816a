"""Slack's workspace export, and saved answers of its API."""

import json

import pytest

from tests.support import formats
from tests.support.commands import previewed, refuses
from tests.support.formats import read_chat
from tests.support.logs import write


def ts(second):
    return f"{1578218400 + second}.000100"


def said(second, name, text, **more):
    return {"type": "message", "user": f"U{name.upper()}", "text": text, "ts": ts(second), **more}


def export(*records):
    formats.slack("logs", [])
    write(f"logs/lab/{formats.DAY}.json", json.dumps(records))
    return "logs"


def answer(*records):
    return {"ok": True, "messages": records, "has_more": False}


def test_records_that_are_no_ordinary_message():
    messages, fates = read_chat(
        export(
            said(0, "ann", "a person", bot_id=None),
            {"username": "ci", "text": "a bot", "bot_id": "B1", "subtype": "bot_message", "ts": ts(1)},
            {"text": "an app", "bot_id": "B2", "bot_profile": {"name": "watchdog"}, "ts": ts(2)},
            said(3, "ann", "<@UANN|ann> uploaded a file: <https://x|y>", subtype="file_share"),
            {"user": "UANN", "text": "no time"},
        )
    )
    assert [(one.speaker, one.bot) for one in messages] == [("ann", False), ("ci", True), ("watchdog", True)]
    assert fates == {"kept": 3, "system line": 1, "incomplete record": 1}


@pytest.mark.parametrize(
    ("profile", "shown"),
    [({"display_name": "inky", "real_name": "Ingrid"}, "inky"), ({"real_name": "Ingrid"}, "Ingrid")],
)
@pytest.mark.parametrize("is_guest", [False, True])
def test_a_user_goes_by_the_name_that_others_see(profile, shown, is_guest):
    handle = {"name": "i.solvang84"}
    attached = {"user_profile": profile | handle} if is_guest else {}
    export(said(0, "ink", "hi", **attached), said(1, "bob", "<@UINK|i.solvang84>'s turn"))
    write("logs/users.json", json.dumps([] if is_guest else [{"id": "UINK", "profile": profile} | handle]))
    assert previewed("logs", keys=("speaker", "text")) == [(shown, "hi"), ("UBOB", f"@{shown}'s turn")]


def test_only_a_threads_first_answer_is_addressed_to_its_opener():
    thread = {"thread_ts": ts(0), "parent_user_id": "UANN"}
    lines = [("ann", "stuck"), ("ann", "again"), ("bob", "try this"), ("cyd", "where?"), ("bob", "<@UCYD> here")]
    path = export(
        *(said(second, *line, **thread) for second, line in enumerate(lines)),
        said(9, "dee", "in an older thread", thread_ts=ts(-90_000), parent_user_id="UANN"),
    )
    assert previewed(path, keys="addressee") == [None, None, "ann", None, "cyd", None]


def test_what_was_typed_with_a_file_is_kept():
    notice = "<@UANN> uploaded a file: <https://x|y>"
    path = export(
        said(0, "ann", f"{notice} and commented: my error", subtype="file_share"),
        said(1, "ann", notice, subtype="file_share", file={"initial_comment": {"comment": "and the log"}}),
        {"subtype": "file_comment", "comment": {"user": "UBOB", "comment": "a full disk"}, "ts": ts(2)},
    )
    expected = [("ann", "my error"), ("ann", "and the log"), ("bob", "a full disk")]
    assert previewed(path, keys=("speaker", "text")) == expected


def test_what_slack_marks_as_a_phone_number_is_masked():
    assert previewed(export(said(0, "ann", "ring <tel:5550142|555-0142>")), keys="text") == ["ring <phone>"]


NEWER = answer(said(2, "bob", "<@UANN> is it &lt; 3?"), said(1, "cyd", "<@UCYD> has joined", subtype="channel_join"))
OLDER = answer(said(0, "ann", "scan &amp; print"))


@pytest.mark.parametrize(
    "files",
    [
        {"lab/page1.json": json.dumps(NEWER), "lab/page2.json": json.dumps(OLDER)},
        {"lab_history_1.json": json.dumps(NEWER, sort_keys=True), "lab_history_2.json": json.dumps(OLDER)},
        {"lab.json": json.dumps([NEWER, OLDER])},
        {"C1.jsonl": [json.dumps(NEWER), json.dumps(OLDER)]},
        {"lab.json": json.dumps([*NEWER["messages"], *OLDER["messages"]])},
        {"lab/conversations.history.json": json.dumps(OLDER), f"lab/replies-{ts(0)}.json": json.dumps([OLDER, NEWER])},
    ],
)
def test_answers_of_the_api_however_they_were_saved(files):
    for name, content in files.items():
        write(f"api/{name}", content)
    assert "left out as private" in refuses("mars-corpus", "preview", "api")

    write("api/channels.json", json.dumps({"ok": True, "channels": [{"id": "C1", "name": "lab"}]}))
    write("api/users.json", json.dumps({"ok": True, "members": [{"id": "UANN", "name": "ann"}]}))
    found = previewed("api", keys=("channel", "speaker", "addressee", "text"))
    assert found == [("#lab", "ann", None, "scan & print"), ("#lab", "UBOB", "ann", "is it < 3?")]

    write("api/channels.json", json.dumps({"ok": True, "channels": [{"id": "C1", "name": "lab", "is_private": True}]}))
    assert "left out as private" in refuses("mars-corpus", "preview", "api")


def test_a_table_of_many_channels_is_no_answer_of_the_api():
    rows = [said(0, "ann", "hi", channel="#lab"), said(1, "bob", "hi", channel="#help")]
    assert previewed(write("all.json", json.dumps(rows)), keys="channel") == ["#help", "#lab"]


def test_a_folder_garbled_by_another_code_page_needs_that_encoding():
    formats.slack("logs", [("10:00", "ann", None, "hi")]).joinpath("lab").rename(
        "logs/" + "чат".encode().decode("cp866")
    )
    write("logs/channels.json", json.dumps([{"id": "C1", "name": "чат"}]))
    assert "--encoding" in refuses("mars-corpus", "preview", "logs")
    assert previewed("logs", "--encoding", "cp866", keys="channel") == ["#чат"]
