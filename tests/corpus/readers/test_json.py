"""JSON as programs really write it, and its limits."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.readers import LogFile, mending, outlines
from mars_corpus.readers.folders import InputFile
from tests.support import formats
from tests.support.commands import previewed, refuses, succeeds
from tests.support.logs import conversation, tree, write

TURNS = [*conversation(length=9), ("11:00", "ann", None, "before FLAW after")]
ROWS = [{"time": f"{formats.DAY} {time}", "speaker": by, "text": text} for time, by, _, text in TURNS]
VALUES = st.recursive(
    st.none() | st.integers(-(2**63) + 1, 2**63 - 1) | st.floats(-1e300, 1e300) | st.text('\\"x01ud[{N \n😀'),
    lambda values: st.lists(values) | st.dictionaries(st.text(), values),
    max_leaves=8,
)


def json_table(folder, _turns):
    return write(f"{folder}/lab.json", json.dumps(ROWS))


def json_lines(folder, _turns):
    return write(f"{folder}/lab.jsonl", list(map(json.dumps, ROWS)))


def with_flaw(writer, flaw):
    writer("logs", TURNS)
    for name, content in tree("logs").items():
        write(f"logs/{name}", content.replace(b"FLAW", flaw.encode()))
    return "logs"


WRITERS = [formats.telegram, formats.discord, formats.matrix, formats.slack, json_table, json_lines]


@pytest.mark.parametrize("writer", WRITERS)
def test_control_characters_and_half_emoji_cost_no_message(writer):
    logs = with_flaw(writer, "a\\x01b\x02c \\ude00 \\ud83d \\ud83d\\ude00 C:\\\\x01")
    assert previewed(logs, keys="text")[-1] == "before abc \ufffd \ufffd 😀 C:\\x01 after"
    assert "2 damaged characters" in succeeds("mars-corpus", "preview", logs)


@pytest.mark.parametrize("writer", [formats.telegram, formats.discord, json_table])
@pytest.mark.parametrize("number", [str(2**63 + 5), "-" + "9" * 5_000, "NaN"], ids=len)
def test_an_unused_number_may_be_anything(writer, number):
    assert len(previewed(with_flaw(writer, f'", "unused": {number}, "more": "'))) == len(TURNS)


@given(VALUES, st.booleans())
def test_mending_keeps_the_meaning_of_valid_json(value, ascii_only):
    text, halves = mending.without_half_emoji(json.dumps(value, ensure_ascii=ascii_only).encode())
    assert (json.loads(mending.mended(text)), halves) == (value, 0)


@given(
    st.lists(st.lists(VALUES), max_size=3), st.integers(1, 9), st.booleans(), st.sampled_from([None, 1]), st.booleans()
)
def test_arrays_give_their_items_wherever_the_blocks_end(arrays, size, ascii_only, indent, is_nested):
    chats = [{"name": "[", "messages": items} for items in arrays]
    text = json.dumps(chats if is_nested else dict(enumerate(chats)), ensure_ascii=ascii_only, indent=indent)
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    events = outlines.outline(LogFile(InputFile("", Path())), level=1 + is_nested, text=blocks)
    assert [list(map(mending.decoded, value)) for _, event, value in events if event == outlines.ITEMS] == arrays


@pytest.mark.parametrize("start", ["", '{"messages": ', '{"guild": {}, "channel": {"name": "a"}, "messages": '])
def test_deep_nesting_is_refused(start):
    assert "limit of 100 levels" in refuses("mars-corpus", "preview", write("a.json", start + "[" * 30_000))


def test_brackets_in_a_text_are_no_nesting():
    assert "[" * 200 in previewed(with_flaw(json_table, '\\"' + "[" * 200), keys="text")[-1]


@pytest.mark.parametrize("writer", [formats.telegram, json_table])
@pytest.mark.parametrize(("length", "limit"), [(1_000_001, "1,000,000"), (4_000_000, "2 MiB")])
def test_a_huge_message_is_refused(writer, length, limit, monkeypatch):
    monkeypatch.setattr(outlines, "MAX_VALUE_BYTES", 2 * 2**20)
    assert f"over the limit of {limit}" in refuses("mars-corpus", "preview", with_flaw(writer, "x" * length))


def test_a_huge_record_is_refused(monkeypatch):
    monkeypatch.setattr(outlines, "MAX_WHOLE_BYTES", 2**20)
    logs = with_flaw(formats.telegram, '", "unused": [' + "0, " * 2**20 + '0], "more": "')
    assert "a record that is over the limit of 1 MiB" in refuses("mars-corpus", "preview", logs)


@pytest.mark.parametrize("writer", [formats.telegram, formats.discord, formats.matrix])
@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-9], lambda text: text + text, lambda text: text.replace(b"before", b'" "')],
    ids=["cut short", "two in one file", "broken record"],
)
def test_a_broken_export_is_refused(writer, damage):
    [path] = [path for path in Path(with_flaw(writer, "")).rglob("*.json") if b"before" in path.read_bytes()]
    path.write_bytes(damage(path.read_bytes()))
    assert "is not a valid" in refuses("mars-corpus", "preview", "logs")


@pytest.mark.parametrize(
    "before",
    [
        {"members": [{"id": number, "name": f"member{number}"} for number in range(1000)]},
        {"about": "long " * 10_000},
        {"pinned": ROWS[:2]},
        {"statuses": [{"user": f"member{number}", "text": "away"} for number in range(30)]},
    ],
    ids=lambda before: next(iter(before)),
)
def test_the_messages_are_found_wherever_they_begin(before):
    path = write("lab.json", json.dumps(before | {"messages": ROWS}))
    assert previewed(path, keys="text") == [row["text"] for row in ROWS]
