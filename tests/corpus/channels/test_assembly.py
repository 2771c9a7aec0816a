"""From a channel's files to documents."""

from datetime import date, timedelta

import pytest

from mars_corpus.channels import stretches
from mars_corpus.readers import days, logfile
from tests.support import formats
from tests.support.commands import previewed
from tests.support.logs import built, conversation, rows, site_lines, tree, write, write_day


def quiet_room(days):
    """Three messages a day."""
    turns = conversation(length=3 * days)
    lines = [
        f"{date(2020, 1, 1) + timedelta(at // 3)} {time}\t{by}\t{f'@{to} ' * bool(to)}{text}"
        for at, (time, by, to, text) in enumerate(turns)
    ]
    return write("logs/room.tsv", ["time\tspeaker\ttext", *lines])


def documents(release):
    return {row["document"]: row["messages"] for row in rows(release, "en-corpus")}


def test_a_quiet_room_gives_documents_of_many_days_that_later_days_leave_alone():
    early = documents(built(quiet_room(30)))
    assert len(early) >= 4
    for said in early.values():
        assert said[0]["day"] < said[-1]["day"]
        assert sum(bool(message["addressee"]) for message in said) >= 10
    later, closed = documents(built(quiet_room(60))), sorted(early)[:-1]
    assert [later[name] for name in closed] == [early[name] for name in closed]


def test_no_document_crosses_a_split_date():
    release = built(quiet_room(60), split_at=("2020-01-20", "2020-02-10"))
    for split, first, last in (("train", "2020", "2020-01-19"), ("validation", "2020-01-20", "2020-02-09")):
        stored = [row for table in release.tables("en-corpus", split) for row in table.to_pylist()]
        assert {first <= message["day"] <= last for row in stored for message in row["messages"]} == {True}


def test_a_quiet_day_of_the_site_is_dropped_as_in_the_paper():
    for day in range(1, 9):
        write_day("logs", day, length=60 if day == 1 else 8)
    assert list(documents(built())) == ["2020-01-01/#ubuntu"]


@pytest.mark.parametrize("writer", [formats.irssi, formats.csv_table, formats.discord])
def test_how_much_is_held_at_once_changes_nothing(writer, monkeypatch):
    whole = tree(built(writer("logs", conversation(length=120))).folder)
    monkeypatch.setattr(days, "HELD_MESSAGES", 7)
    monkeypatch.setattr("mars_corpus.readers.tables.rows.ROWS_AT_ONCE", 4)
    monkeypatch.setattr(logfile, "RUN_RECORDS", 9)
    assert tree(built(writer("logs", conversation(length=120))).folder) == whole


def test_a_long_channel_is_cut_into_stretches_for_the_workers(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_MESSAGES", 60)
    assert "2020-01-21/room" in documents(built(quiet_room(60)))


def test_a_bouncers_playback_adds_only_what_is_new():
    lines = site_lines(conversation(length=12))
    again = [f"[11:00] {line[8:].replace('> ', f'> [{line[1:6]}:00] ', 1)}" for line in lines]
    played = ["[11:00] <***> Buffer Playback...", *again, "[11:00] <zed> [10:30:00] missed"]
    found = previewed(write("#a.log", [*lines, *played, "[11:00] <***> Playback Complete."]), keys=("time", "speaker"))
    assert found == [*(turn[:2] for turn in conversation(length=12)), ("10:30", "zed")]


def test_rows_that_an_export_holds_twice_count_once_but_a_repeated_word_stays():
    turns = [*conversation(), *[("11:00", "ann", None, "ok")] * 2, ("11:01", "bob", None, "bye")]
    assert previewed(formats.csv_table("logs", turns + turns[:30]), keys="text") == [turn[3] for turn in turns]
