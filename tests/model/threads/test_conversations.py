import json
import re
from pathlib import Path

import pytest
from datasets import load_dataset
from hypothesis import given
from hypothesis import strategies as st

from mars_model import read_conversations
from mars_model.threads import conversations
from mars_model.threads.questions import has_question_mark, package_model
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import conversation, typed, write


def lines_of(path):
    return list(map(json.loads, Path(path).read_text().splitlines()))


def table(path, rows):
    return write(path, list(map(json.dumps, rows)))


def test_a_conversation_has_its_times_people_ids_and_masked_messages():
    said = [
        ("#help", "ann", "hello all", None),
        ("#help", "ann", "how do I write to ann@mail.org", "m0"),
        ("#help", "bob", "use the form", "m1"),
        ("#news", "cyd", "version two is out", None),
        ("#quiet", "dee", "does anyone read this", None),
        ("#quiet", "dee", "apparently not", "m4"),
    ]
    keys = "channel", "speaker", "text", "reply_to"
    rows = [
        dict(zip(keys, one, strict=True), id=f"m{at}", time=f"2024-01-31T19:0{at}:07.25+01:00")
        for at, one in enumerate(said)
    ]
    succeeds("mars-model", "threads", table("chat.jsonl", rows), "--conversations", "threads.jsonl")
    threads = lines_of("threads.jsonl")
    assert threads == list(read_conversations("chat.jsonl"))
    assert [[one[key] for key in ("thread", "channel", "people", "question", "answered")] for one in threads] == [
        [0, "#help", ["ann", "bob"], True, True],
        [1, "#news", ["cyd"], False, False],
        [2, "#quiet", ["dee"], True, False],
    ]
    assert (threads[0]["start"], threads[0]["end"]) == ("2024-01-31T18:00:07.250", "2024-01-31T18:02:07.250")
    assert threads[0]["text"] == "ann: hello all\nann: how do I write to <email>\nbob: use the form"
    assert [(one["id"], one["reply_to"]) for one in threads[2]["messages"]] == [("m4", None), ("m5", 0)]


def test_a_thread_has_one_number_in_the_terminal_and_in_every_file():
    for seed in range(2):
        formats.irssi("logs", conversation(length=30, seed=seed), f"#room{seed}.log")
    succeeds("mars-model", "threads", "logs", "--out", "out.jsonl", "--conversations", "all.jsonl", "--html", "a.html")
    records, threads = lines_of("out.jsonl"), lines_of("all.jsonl")
    numbers = [record["thread"] for record in records]
    assert [thread["thread"] for thread in threads] == list(range(max(numbers) + 1))
    assert {(one["thread"], one["channel"], message["line"]) for one in threads for message in one["messages"]} == {
        (record["thread"], record["channel"], record["line"]) for record in records
    }
    assert list(map(int, re.findall(r"(?m)^\d\d:\d\d +(\d+)", succeeds("mars-model", "threads", "logs")))) == numbers
    data = json.loads(re.search(r'application/json">(.*?)</script>', Path("a.html").read_text("utf-8"))[1])
    assert [message[0] for message in data["messages"]] == numbers


@pytest.mark.parametrize("channels", [("#a", "#b"), ("#b", "#a")])
def test_datasets_loads_channels_with_and_without_times_and_ids_whichever_comes_first(channels):
    rows = [{"speaker": by, "text": typed(to, text)} for _, by, to, text in conversation(length=20)]
    table("logs/plain.jsonl", [row | {"channel": channels[0]} for row in rows])
    more = [{"channel": channels[1], "id": f"m{at}", "time": f"2024-01-31 18:{at:02}"} for at in range(20)]
    table("logs/timed.jsonl", map(dict.__or__, rows, more))
    succeeds("mars-model", "threads", "logs", "--conversations", "threads.jsonl")
    threads = lines_of("threads.jsonl")
    first_channel = sum(len(json.dumps(thread)) for thread in threads if thread["channel"] == "#a")
    loaded = load_dataset("json", data_files="threads.jsonl", split="train", chunksize=first_channel)
    assert loaded.to_list() == threads


def test_threads_are_let_go_as_a_long_log_is_read_and_stay_whole(monkeypatch):
    rows = [
        {
            "channel": f"#room{room}",
            "id": f"{room}-{at}",
            "reply_to": f"{room}-0" if at else None,
            "speaker": "ann",
            "text": "hi",
        }
        for room in range(6)
        for at in range(3)
    ]
    whole = list(read_conversations(table("chat.jsonl", rows)))
    monkeypatch.setattr(conversations, "REMEMBERED", 2)
    assert list(read_conversations("chat.jsonl")) == whole
    assert [len(thread["messages"]) for thread in whole] == [3] * 6


def test_the_file_replaces_only_its_like_and_is_not_read_as_a_log():
    formats.irssi("logs", conversation(length=20), "#room.log")
    written = []
    for _ in range(2):
        succeeds("mars-model", "threads", "logs", "--conversations", "logs/threads.jsonl")
        written.append(lines_of("logs/threads.jsonl"))
    assert written[0] == written[1]
    assert "not a list of conversations" in refuses(
        "mars-model", "threads", "logs", "--conversations", write("x", "mine")
    )
    assert "named twice" in refuses("mars-model", "threads", "logs", "--conversations", "y", "--out", "y")


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("does anybody know how to resize a photo", "I resized all the photos last night"),
        ("can someone explain this error to me", "thanks everyone, see you next week"),
        ("wie richte ich einen zweiten Monitor ein", "ich habe heute den zweiten Monitor bekommen"),
        ("alguien sabe cómo cambiar el idioma", "hoy cambié el idioma de la página"),
        ("подскажите, где скачать документацию", "документация лежит в общей папке"),
        ("この機能はどこで設定できますか", "この機能はとても便利でした"),
        ("请问怎么导出数据", "数据已经导出了"),
        ("هل يمكنني تغيير اللغة", "قمت بتغيير اللغة أمس"),
        ("bu dosyayı nasıl açabilirim", "dosyayı dün akşam gönderdim"),
    ],
)
def test_a_question_needs_no_question_mark(question, statement):
    assert package_model().asks([question, statement]) == [True, False]


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        *((text, True) for text in ("ok?", "好吗？", "لماذا؟", "τι ώρα;", "seen https://example.org/a?", "what?why")),
        *((text, False) for text in ("see https://example.org/?q=1", "it is `a ? b : c`", "echo $?", "a; b")),
    ],
)
def test_a_question_mark_counts_only_in_prose(text, is_marked):
    assert has_question_mark(text) == is_marked


@given(st.lists(st.text(st.characters(), max_size=30), max_size=4))
def test_any_text_is_judged_as_it_would_be_alone(texts):
    assert package_model().asks(texts) == [package_model().asks([text])[0] for text in texts]
