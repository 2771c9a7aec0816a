import json
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.chats import open_chats
from mars_corpus.readers.times import TimeColumn
from tests.support import formats
from tests.support.commands import previewed, refuses, succeeds
from tests.support.logs import built, conversation, messages, typed, write

TURNS = conversation(length=20)
KEYS = "time", "speaker", "addressee", "text"
SAID = [(f"2020-01-05T10:0{at}:00Z", name, f"line {at}") for at, name in enumerate(["ann", "bob", "cyd"])]


def with_times(*times):
    return write("a.csv", ["time;channel;speaker;text", *(f"{time};#a;ann;line {at}" for at, time in enumerate(times))])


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
    assert previewed(path, keys=("day", *KEYS)) == [(formats.DAY, *turn) for turn in TURNS]


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["05. 02. 2024 18:00"], "2024-02-05 18:00"),
        (["18:00 05.02.2024"], "2024-02-05 18:00"),
        (["Mon 05/02/2024 18:00", "Thu 15/02/2024 18:00"], "2024-02-05 18:00"),
        (["02/05/2024 6:00 PM", "02/15/2024 6:00 PM"], "2024-02-05 18:00"),
        (["31.01.2024 18:00:00 UTC+03:00"], "2024-01-31 15:00"),
        (["2024-01-31 23:00 GMT+2"], "2024-01-31 21:00"),
        (["202401311800"], "2024-01-31 18:00"),
        (["24-01-31 18:00", "24-02-01 18:00"], "2024-01-31 18:00"),
    ],
)
def test_one_format_holds_for_a_whole_column(times, first):
    assert " ".join(previewed(with_times(*times), keys=("day", "time"))[0]) == first


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["01/02/2020 10:00"], "--date-order"),
        (["2024-01-31 18:00 PST"], "zone PST"),
        (["soon"], "line 2: 'soon' is not a time"),
        (["15/02/2024 18:00", "02/16/2024 18:00"], "line 3: '02/16/2024 18:00' is not written as the other times"),
    ],
)
def test_a_time_that_is_unclear_or_does_not_fit_is_named(times, cause):
    assert cause in refuses("mars-corpus", "preview", with_times(*times))


def test_date_order_settles_what_no_row_does():
    assert previewed(with_times("01/02/2020 10:00"), "--date-order", "mdy", keys="day") == ["2020-01-02"]


@given(
    st.lists(st.datetimes(datetime(2001, 1, 1), datetime(2024, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y, %H:%M", "%Y-%m-%dT%H:%M", "%d %b %Y %H:%M"]),
)
def test_a_column_is_read_rightly_or_refused(times, form):
    written = [time.strftime(form) for time in times]
    column = TimeColumn(lambda: written)
    try:
        assert list(map(column.parse, written)) == [time.replace(second=0, microsecond=0) for time in times]
    except ValueError:
        assert "/" in form
        assert all(time.day <= 12 for time in times)


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.tsv", [f"7\t{time}\t{by}\t{text}" for time, by, text in reversed(SAID)], "time=2,speaker=3,text=4"),
        ("a.csv", ["Wann,Wer,Was", *map(",".join, SAID)], "time=Wann,speaker=wer,text=3"),
        ("a.json", json.dumps([{"at": at, "by": by, "text": text} for at, by, text in SAID]), "time=at,speaker=by"),
        (
            "a.json",
            json.dumps({"data": {"log": [{"ts": at, "who": {"is": by}, "body": text} for at, by, text in SAID]}}),
            "speaker=who.is",
        ),
    ],
)
def test_any_table_is_read_through_columns_and_without_them_gets_advice(name, content, columns):
    assert "--columns time=" in refuses("mars-corpus", "preview", write(name, content))
    assert previewed(name, "--columns", columns, keys=("speaker", "text")) == [said[1:] for said in SAID]


def test_a_channel_or_day_column_is_understood_and_an_unused_one_is_named():
    write(
        "a.csv", ["Day,Time,channel_name,Nick,Message,mood", "2020-01-05,10:00,#a,ann,x,", "2020-01-06,9:00,#b,ann,y,"]
    )
    assert previewed("a.csv", keys=("channel", "day")) == [("#a", "2020-01-05"), ("#b", "2020-01-06")]
    assert "not used: mood" in succeeds("mars-corpus", "preview", "a.csv")


def test_numbers_as_pandas_writes_them_are_the_same_person():
    write("a.csv", ["time,channel,speaker,addressee,text", "10:00,#a,101,NaN,x", "10:01,#a,102,101.0,y"])
    assert previewed("a.csv") == [("101", None, "x"), ("102", "101", "y")]


def test_rows_without_a_speaker_are_dropped_and_counted():
    path = formats.csv_table("logs", [*TURNS, ("11:00", "", None, "lost")])
    assert previewed(path, keys=KEYS) == TURNS
    assert "dropped: no speaker" in succeeds("mars-corpus", "preview", path)


UNTIMED = [(by, to, text) for _, by, to, text in conversation()]


@pytest.mark.parametrize(
    ("name", "lines", "options"),
    [
        ("a.jsonl", [json.dumps({"speaker": by, "addressee": to, "text": text}) for by, to, text in UNTIMED], {}),
        ("a.tsv", ["nick\ttext", *(f"{by}\t{typed(to, text)}" for by, to, text in UNTIMED)], {}),
        ("a.tsv", ["time\tnick\ttext", *(f"\t{by}\t{typed(to, text)}" for by, to, text in UNTIMED)], {}),
        ("a.tsv", [f"{by}\t{typed(to, text)}" for by, to, text in UNTIMED], {"speaker": "1", "text": "2"}),
    ],
)
def test_a_table_without_times_is_built_in_the_order_of_its_rows(name, lines, options):
    stored = messages(built(write(name, lines), columns=tuple(options.items())))
    assert [tuple(map(message.get, KEYS)) for message in stored] == [("", *turn) for turn in UNTIMED]


def test_times_under_an_unknown_heading_are_not_ignored_unasked():
    write("a.csv", ["Zeit,speaker,text", *map(",".join, reversed(SAID))])
    assert "--columns time=Zeit" in refuses("mars-corpus", "preview", "a.csv")
    assert previewed("a.csv", "--columns", "time=Zeit", keys="speaker") == ["ann", "bob", "cyd"]
    assert previewed("a.csv", "--columns", "time=none", keys="speaker") == ["cyd", "bob", "ann"]


def test_for_ones_own_use_a_row_with_a_blank_time_keeps_its_place():
    rows = [",#a,0", "2020-01-05 10:00:05,#a,1", ",#a,2", ",#a,2", "2020-01-06 10:00,#a,3", ",#b,4", "2020-01-01,#b,5"]
    write("a.csv", ["time,channel,text,speaker", *(f"{row},ann" for row in rows)])
    with open_chats("a.csv", for_own_use=True) as chats:
        said = [message for document in chats.documents() for message in document.messages]
    assert "".join(message.text for message in said) == "0122345"
    assert [message.time for message in said[:3]] == ["", "10:00", ""]


@pytest.mark.parametrize("header", [["Wann,Wer,Was"], []])
def test_advice_for_many_tables_is_given_once(header):
    for number in range(30):
        write(f"logs/{number}.csv", [*header, f"2020-01-05 10:{number:02},user{number},some words"])
    error = refuses("mars-corpus", "build")
    assert error.count("--columns") == 1
    assert "30 files in all" in error


def test_the_output_of_threads_is_read_only_where_it_is_named():
    rows = [{"time": time, "speaker": by, "text": text} for time, by, text in SAID]
    write("logs/lab.jsonl", list(map(json.dumps, rows)))
    write("logs/threads.jsonl", [json.dumps(row | {"link_probability": 1}) for row in rows])
    assert len(previewed("logs")) == len(previewed("logs/threads.jsonl")) == len(rows)
