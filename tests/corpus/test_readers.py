import gzip
import json
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mars_corpus.build import build
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message
from mars_corpus.readers import LogFile, Reader, base, choose_reader
from tests.support import formats
from tests.support.logs import built, conversation, messages, rows, write

TURNS = [*conversation(length=40), ("11:00", "ann", "bob", 'a <b> & "c", =1; d'), ("11:01", "bob", None, "ünïcode ✓")]


def turns_of(release):
    return [tuple(message[key] for key in ("time", "speaker", "addressee", "text")) for message in messages(release)]


def read(path):
    file = LogFile(Path(path))
    reader = choose_reader(file)
    return list(reader.read(file)) if reader else []


@pytest.mark.parametrize("writer", formats.WRITERS)
def test_every_format_gives_the_same_conversation(writer):
    release = built(writer("logs", TURNS))
    assert turns_of(release) == TURNS
    assert [row["document"] for row in rows(release, "en-corpus")] == ["2020-01-05/#lab"]
    assert not {"not understood", "no known format"} & {
        *release.manifest["account"]["lines"],
        *release.manifest["account"]["files"],
    }


@pytest.mark.parametrize(
    ("writer", "where"),
    [
        (formats.slack, "groups.json"),
        (formats.slack, "dms.json"),
        (formats.telegram, "private_group"),
        (formats.telegram, "personal_chat"),
        (formats.irssi, "bob.log"),
        (formats.weechat, "irc.libera.bob.weechatlog"),
        (formats.znc, "libera/bob/2020-01-05.log"),
    ],
)
def test_private_conversations_stay_out_unless_asked_for(writer, where):
    writer("logs", TURNS, where)
    with pytest.raises(MarsError, match=r"private conversation.*--include-private"):
        built()
    assert turns_of(built(include_private=True)) == TURNS


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "#a.log",
            [
                "--- Log opened Di Dez 31 23:00:00 2019",
                "23:59 < a> x",
                "--- Day changed Mi Jan 01 2020",
                "00:01 < a> y",
            ],
        ),
        ("a.#a.weechatlog", ["2019-12-31 23:59:00\ta\tx", "2020-01-01 00:01:00\ta\ty"]),
        ("a.log.yesterday", ["[23:59:00] <a> x", "[00:00:00] --- Wed Jan  1 2020", "[00:01:00] <a> y"]),
        ("a.log.31Dec2019", ["[23:59] <a> x", "[00:01] <a> y"]),
        ("a.csv", ["time,speaker,text", "2020-01-01 00:01,a,y", "2019-12-31 23:59,a,x"]),
        ("a.csv", ["Date;Time;Nick;Message", "31/12/2019;23:59;a;x", "01/01/2020;0:01;a;y"]),
    ],
)
def test_a_file_of_many_days_is_cut_into_days(name, lines):
    found = [(log.day, *(message.text.strip() for message in log.messages)) for log in read(write(name, lines))]
    assert found == [("2019-12-31", "x"), ("2020-01-01", "y")]


@pytest.mark.parametrize(
    "time",
    [
        lambda time: f"{time:%d.%m.%Y %H:%M}",
        lambda time: f"{time:%b %d, %Y %I:%M %p}",
        lambda time: f"{time:%Y/%m/%d %H:%M}",
        lambda time: time.astimezone(timezone(timedelta(hours=5.5))).isoformat(),
        lambda time: int(time.timestamp()),
        lambda time: int(time.timestamp() * 1000),
        lambda time: f"{time.timestamp() / 86400 + 25569:.8f}",
    ],
)
def test_times_as_spreadsheets_write_them(time):
    path = formats.csv_table("logs", TURNS, ";", lambda clock: time(datetime.fromisoformat(f"{formats.DAY}T{clock}Z")))
    write(path, "\ufeffExported chat;;\r\n\r\n" + path.read_text("utf-8") + ";;;;\r\n")
    assert turns_of(release := built()) == TURNS
    assert rows(release, "en-corpus")[0]["day"] == formats.DAY


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "time,speaker,text\n01/02/2020 10:00,a,x", "line 2.*day or month first"),
        ("a.csv", "time,speaker,text\nsoon,a,x", "line 2.*not a time"),
        ("a.csv", "time,speaker,text\n10:00,a,x\n10:01,a,yes, it is", "line 3.*4 cells"),
        ("a.csv", 'time,speaker,text\n10:00,a,"x\n10:01,a,y', "line 2"),
        ("a.csv", "time,speaker,text\n10:00,,x", "line 2.*no speaker"),
        ("a.jsonl", '{"time": 1578218400, "speaker": "a", "text": "x"}\n{"time"', "line 2"),
        ("result.json", '{"type": "public_supergroup", "messages": [{"id"', "not a sound Telegram export"),
        ("a/2020-01-05.json", "[{", "not a sound Slack export"),
        ("#a.log.gz", gzip.compress(b"10:00 <a> x")[:-6], "not a whole gzip file"),
        ("#a.txt", "[10:00] <a> x\n[10:00] <a> " + "x" * 100_000, "line 2.*limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_is_named_with_its_cause(name, content, cause):
    with pytest.raises(MarsError, match=f"{name}.*{cause}"):
        read(write(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [("#a.txt", b"x" * 2000), ("#a.txt.gz", gzip.compress(b"x" * 10**6)[:900])],
    ids=["plain", "gzip"],
)
def test_a_file_past_the_size_limit_is_refused(name, content, monkeypatch):
    monkeypatch.setattr(base, "MAX_FILE_BYTES", 1000)
    with pytest.raises(MarsError, match=f"{name} is over the limit"):
        read(write(name, content))


def test_telegram_keeps_namesakes_apart_and_reads_a_whole_account():
    said = [
        {
            "id": n,
            "type": "message",
            "date": "2020-01-05T10:00:00",
            "from": "Ann Lee",
            "from_id": f"user{n}",
            "text": "x",
        }
        for n in (1, 2)
    ]
    chats = [{"name": kind, "type": kind, "messages": said} for kind in ("public_supergroup", "saved_messages")]
    (log,) = read(write("result.json", json.dumps({"about": "", "chats": {"list": chats}})))
    assert [message.speaker for message in log.messages] == ["Ann Lee", "Ann Lee_2"]


def test_a_log_that_quotes_a_header_is_no_table():
    (log,) = read(write("#a.txt", ["[10:00] <ann> my columns are id,time,user,message"]))
    assert len(log.messages) == 1


def test_format_overrules_recognition():
    path = formats.eggdrop("logs", TURNS).rename("logs/2020-01-05.log")
    assert rows(built(path), "en-corpus")[0]["channel"] == "logs"
    assert built(path, format="eggdrop").manifest["formats"] == {"eggdrop": 1}


def test_a_python_user_brings_a_reader():
    def read_ours(file):
        yield Log(
            "ours",
            file.day,
            [Message(n, time, by, text, to) for n, (time, by, to, text) in enumerate(json.loads(file.text), 1)],
        )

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
    path = writer("logs", TURNS[:4])
    path = next(path.glob("lab/*"), path / "result.json") if path.is_dir() else path
    content = path.read_bytes()
    for place, length, inserted in edits:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + length :]
    with suppress(MarsError):
        for log in read(write(path, content)):
            assert all(isinstance(message.text, str) and len(message.time) == 5 for message in log.messages)
