"""The model in the package, as a bot's author and a reader of logs use it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mars_corpus.errors import MarsError
from mars_model import Threader
from mars_model.networks.links import answers
from mars_model.store import THREADS
from mars_model.threads import page
from tests.support import formats
from tests.support.commands import previewed, refuses, succeeds
from tests.support.logs import conversation, tree, typed, write, write_day

ROOT = Path(__file__).parents[2]
CHAT = [
    ("ann", "hello everyone, my wifi drops every few minutes since the update, any ideas?"),
    ("cyd", "does anyone know how to share a printer with samba?"),
    ("bob", "ann: which wifi card is it?"),
    ("dee", "cyd: add the printer to smb.conf"),
    ("ann", "it is a Realtek card"),
    ("cyd", "thanks, where do I find smb.conf?"),
]


@pytest.fixture(scope="module")
def threader():
    return Threader.from_pretrained()


def answered(room, chat=CHAT, **more):
    return [room.add({"speaker": speaker, "text": text, **more}) for speaker, text in chat]


def threads_of(log, *options):
    succeeds("mars-model", "threads", log, "--out", "out.jsonl", *options)
    return list(map(json.loads, Path("out.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("time", [None, "18:05"])
def test_two_tangled_conversations_are_told_apart(threader, time):
    found = answered(threader.room(), time=time)
    assert [answer["reply_to"] for answer in found] == [None, None, 0, 1, 2, 3]
    assert [answer["thread"] for answer in found] == [0, 1, 0, 1, 0, 1]
    assert [answer["addressee"] for answer in found] == [None, None, "ann", "cyd", "bob", "dee"]
    assert found[2]["probability"] == pytest.approx(1, abs=0.01)
    assert sum(entry["probability"] for entry in found[4]["addressees"]) == pytest.approx(1, abs=0.01)


def test_a_recorded_reply_or_addressee_is_respected(threader):
    room = threader.room()
    answered(room)
    replied = room.add({"speaker": "dee", "text": "smb.conf is in /etc", "reply_to": 0})
    assert (replied["reply_to"], replied["thread"], replied["addressee"]) == (0, 0, "ann")
    assert room.add({"speaker": "cyd", "text": "ok", "addressee": "zed"})["addressee"] == "zed"


@pytest.mark.parametrize("text", ["helper: ping", "@Helper", "helper what time is it", "are you there, helper?"])
def test_a_participant_can_be_addressed_before_speaking(threader, text):
    assert answered(threader.room(["helper"]), [("ann", text)])[0]["addressee"] == "helper"
    assert answered(threader.room(), [("ann", text)])[0]["addressee"] is None


def test_one_speaker_and_a_huge_or_empty_message_are_for_the_room(threader):
    found = answered(
        threader.room(), [("ann", text) for text in ("hi", "word " * 20_000, "", "音が出ません 🎧", "\ud800")]
    )
    assert {(answer["addressee"], round(answer["probability"], 2)) for answer in found} == {(None, 1)}


@pytest.mark.parametrize(
    "message",
    [
        "hello",
        {"text": "hi"},
        {"speaker": " ", "text": "hi"},
        {"speaker": "eli", "text": 5},
        *({"speaker": "eli", "text": "hi"} | one for one in ({"time": "soon"}, {"reply_to": 3}, {"reply_to": "0"})),
    ],
)
def test_a_malformed_message_is_refused_and_changes_nothing(threader, message):
    room = threader.room()
    first = answered(room, CHAT[:3])
    with pytest.raises(MarsError):
        room.add(message)
    assert first + answered(room, CHAT[3:]) == answered(threader.room())


def test_a_log_gives_the_answers_of_its_messages_added_one_by_one(threader):
    turns, room = conversation(length=150), threader.room()
    records = threads_of(formats.irssi("logs", turns), "--live")
    assert records[0].keys() >= json.loads(succeeds("mars-corpus", "preview", "logs", "--jsonl").split("\n")[0]).keys()
    for (time, speaker, addressee, text), record in zip(turns, records, strict=True):
        answer = room.add({"speaker": speaker, "text": typed(addressee, text), "time": time})
        assert record["reply_to"] == (None if answer["reply_to"] is None else records[answer["reply_to"]]["line"])
        assert (record["addressee"], record["thread"]) == (answer["addressee"], answer["thread"])
        assert record["probability"] == pytest.approx(answer["probability"], abs=1e-3)


@pytest.mark.parametrize("writer", [formats.slack, formats.telegram, formats.discord, formats.matrix])
def test_an_exports_mentions_and_reply_links_are_respected(writer):
    path = writer("logs", conversation())
    known = previewed(path, keys=("speaker", "addressee", "reply_to"))
    spoken = set()
    for (speaker, addressee, reply_to), record in zip(known, threads_of(path), strict=True):
        assert addressee not in spoken or record["addressee"] == addressee
        assert reply_to in (None, record["reply_to"])
        spoken.add(speaker)


def test_a_reply_to_a_forgotten_message_starts_a_thread(threader, monkeypatch):
    monkeypatch.setattr(answers, "REMEMBERED", 2)
    room = threader.room()
    threads = {answer["thread"] for answer in answered(room)}
    assert room.add({"speaker": "dee", "text": "yes", "reply_to": 0})["thread"] not in threads


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("chat.log", [f"<{speaker}> {text}" for speaker, text in CHAT]),
        ("chat.csv", ["speaker;text", *map(";".join, CHAT)]),
        ("chat.jsonl", [json.dumps({"speaker": speaker, "text": text}) for speaker, text in CHAT]),
    ],
)
def test_a_log_without_times_is_threaded(name, lines):
    assert [record["thread"] for record in threads_of(write(name, lines))] == [0, 1, 0, 1, 0, 1]


def test_an_empty_log_gives_empty_output():
    assert threads_of(write("#empty.log", ""), "--html", "page.html") == []
    assert succeeds("mars-model", "threads", "#empty.log") == ""


def test_chat_text_stays_text_in_the_terminal():
    hostile = "</div><script>alert(1)</script> \x1b[2J \x9b2J {{ 7 * 7 }}"
    path = formats.csv_table("logs", [(time, f"<b>{by}", None, hostile + text) for time, by, _, text in conversation()])
    terminal = succeeds("mars-model", "threads", path)
    assert len(terminal.splitlines()) == 61
    assert not {"\x1b", "\x9b"} & set(terminal)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "mine.txt"], "not a list of answers of ours"),
        (["--html", "mine.txt"], "not a page of ours"),
        (["--html", "page.html"], "over a page's limit"),
        (["--channel", "other"], "Choose one channel"),
        (["--model", "logs"], "not a threads model"),
    ],
)
def test_bad_options_get_one_line_and_lose_nothing(options, cause, monkeypatch):
    monkeypatch.setattr(page, "MOST_MESSAGES", 10)
    write_day("logs"), write("mine.txt", "mine")
    before = tree(".")
    assert cause in refuses("mars-model", "threads", "logs", *options)
    assert tree(".") == before


def test_the_package_holds_a_small_model_that_needs_no_torch_and_no_hub():
    assert sum(map(len, tree(THREADS.find(None)).values())) < 20e6
    program = "import sys, mars_model; mars_model.Threader.from_pretrained().room().add({'speaker': 'a', 'text': 'b'})"
    modules = subprocess.check_output([sys.executable, "-c", f"{program}; print(*sys.modules)"], text=True)
    assert not {"torch", "huggingface_hub"} & set(modules.split())


@pytest.mark.parametrize("name", ["README.md", "docs/bots.md", "docs/threads.md"])
def test_the_first_example_prints_what_the_docs_say(name, capsys):
    example, printed = re.search(
        r"```python\n(.*?)```\n\n```text\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S
    ).groups()
    exec(example, {})
    assert capsys.readouterr().out == printed
