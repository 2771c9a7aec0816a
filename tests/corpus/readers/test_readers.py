"""What holds for every reader."""

import gzip
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from bs4 import NavigableString
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mars_corpus.build import build
from mars_corpus.chats import open_chats
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers import Reader, folders
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, messages, rows, tree, write

TURNS = [*conversation(length=40), ("11:00", "ann", "bob", 'a <b> & "c", =1; d'), ("11:01", "bob", None, "ünïcode ✓")]


def turns_of(release):
    return [tuple(message[key] for key in ("time", "speaker", "addressee", "text")) for message in messages(release)]


@pytest.mark.parametrize("writer", formats.WRITERS)
def test_every_format_gives_the_same_conversation(writer):
    release = built(writer("logs", TURNS))
    assert turns_of(release) == TURNS
    assert [row["document"].replace("#", "") for row in rows(release, "en-corpus")] == ["2020-01-05/lab"]
    assert not {"not understood", "no known format"} & {
        *release.manifest["account"]["lines"],
        *release.manifest["account"]["files"],
    }


def test_each_reader_claims_only_its_own_files():
    for number, writer in enumerate(formats.WRITERS):
        writer(f"logs/{writer.__name__}", conversation(seed=number))
    read_as = {"csv": 1, "discord": 3, "irc": 8, "jsonl": 1, "matrix": 1, "slack": 2, "telegram": 1, "ubuntu": 1}
    assert built().manifest["formats"] == read_as


def test_preview_shows_what_is_understood_and_what_is_dropped():
    formats.irssi("logs", TURNS)
    output = succeeds("mars-corpus", "preview", "logs")
    assert all(part in output for part in ("#lab", "irc", TURNS[0][3][:30], "dropped: action"))
    first = json.loads(succeeds("mars-corpus", "preview", "logs", "--jsonl").splitlines()[0])
    expected = dict(zip(("time", "speaker", "addressee", "text"), TURNS[0], strict=True))
    assert first == expected | {"channel": "#lab", "day": formats.DAY, "line": 5, "reply_to": None}
    assert list(tree(".")) == ["logs/#lab.log"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "time,speaker,text\n10:00,a,x\n10:01,a,yes, it is", "line 3: 4 cells"),
        ("a.csv", 'time,speaker,text\n10:00,a,"x\n10:01,a,y', "line 2"),
        ("a.jsonl", '{"time": 1578218400, "speaker": "a", "text": "x"}\n{"time"', "line 2"),
        ("result.json", '{"type": "public_supergroup", "messages": [{"id"', "not a valid Telegram export"),
        ("a.json", '{"guild": {}, "channel": {"name": "a"}, "messages": [{', "not a valid Discord export"),
        ("a.json", '{"room_name": "a", "messages": [{', "not a valid Matrix export"),
        ("a/2020-01-05.json", '[{"ts": "1", ', "not a valid Slack export"),
        ("#a.log.gz", gzip.compress(b"10:00 <a> x", mtime=0)[:-6], "not a whole gzip file"),
        ("a.zip", b"PK\3\4 cut", "not a whole zip file"),
        ("a.xlsx", b"PK\3\4", "Save it as CSV"),
        ("#a.txt", "[10:00] <a> x\n[10:00] <a> " + "x" * 1_000_000, "line 2, is over the limit"),
        ("#a.log", "ann said at noon: hi", "no format that we understand"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_gets_one_line_with_its_name_and_cause(name, content, cause):
    error = refuses("mars-corpus", "build", write(name, content))
    assert name in error
    assert cause in error
    assert list(tree(".")) == [name]


def zipped(content):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("#a.log", content)
    return "a.zip"


@pytest.mark.parametrize("limit", ["MAX_BYTES", "HARMLESS_BYTES"])
@pytest.mark.parametrize("pack", [zipped, lambda content: write("#a.log.gz", gzip.compress(content))])
def test_what_unpacks_past_a_limit_is_refused(pack, limit, monkeypatch):
    monkeypatch.setattr(folders, limit, 100_000)
    assert "is over the limit" in refuses("mars-corpus", "build", pack(b"10:00 <a> x\n" * 200_000))


def test_format_overrules_recognition():
    path = formats.ubuntu("logs", TURNS)
    assert built(path).manifest["formats"] == {"ubuntu": 1}
    assert built(path, format="irc").manifest["formats"] == {"irc": 1}


@pytest.mark.parametrize(("number", "string"), [(int, str), (np.int64, np.str_), (int, NavigableString)])
def test_a_python_user_brings_a_reader(number, string):
    def read_ours(file):
        rows = enumerate(json.loads(file.text), 1)
        messages = [Message(number(n), string(time), by, string(text), to) for n, (time, by, to, text) in rows]
        yield Log("ours", file.day, messages)

    write("logs/chat.ours", json.dumps(TURNS))
    reader = Reader("ours", lambda file: file.name.endswith(".ours"), read_ours)
    assert turns_of(build("logs", "out", readers=[reader], workers=2).release) == TURNS


@pytest.mark.parametrize("writer", formats.WRITERS)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from([b"", b"9", b'"', b"\n", b"\xff", b"[]", b"\0"])),
        max_size=4,
    )
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(writer, edits):
    writer("logs", TURNS[:4])
    files = tree("logs", hidden=False)
    name = max(files, key=lambda name: len(files[name]))
    content = files[name]
    for place, length, inserted in edits:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + length :]
    write(Path("logs", name), content)
    with suppress(MarsError), open_chats("logs") as chats:
        assert all(message.text and len(message.time) == 5 for one in chats.documents() for message in one.messages)
