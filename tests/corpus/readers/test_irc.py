import pytest

from tests.support.commands import invoke, previewed
from tests.support.logs import write


@pytest.mark.parametrize(
    "line",
    [
        "18:03:00< ann> hi",
        "06:03 PM < ann> hi",
        "[6:03pm] <@ann> hi",
        "(18.03) <ann> hi",
        "2018-05-29T18:03:37Z <ann> hi",
        "[29.05.2018 18:03:37] <ann> hi",
        "May 29 18:03:37 <ann>\thi",
        "1527617017 <ann> hi",
        "rust 2018-05-29 [18:03:37] <ann> hi",
    ],
)
def test_whatever_the_time_looks_like(line):
    found = previewed(write("#a_20180529.log", [line]), "--include-private", keys=("day", "time", "speaker", "text"))
    assert found == [("2018-05-29", "18:03", "ann", "hi")]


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
        (
            "#a.log",
            ["**** BEGIN LOGGING AT Tue Dec 31 23:00:00 2019", "Dec 31 23:59:00 <a>\tx", "Jan 01 00:01:00 <a>\ty"],
        ),
        ("a.#a.weechatlog", ["2019-12-31 23:59:00\ta\tx", "2020-01-01 00:01:00\ta\ty"]),
        ("#a.log.yesterday", ["[23:59:00] <a> x", "[00:00:00] --- Wed Jan  1 2020", "[00:01:00] <a> y"]),
        ("#a.log.31Dec2019", ["[23:59] <a> x", "[00:01] <a> y"]),
    ],
)
def test_each_line_of_a_long_log_gets_its_day(name, lines):
    assert previewed(write(name, lines), keys=("day", "text")) == [("2019-12-31", "x"), ("2020-01-01", "y")]


@pytest.mark.parametrize(
    "name", ["#qtox_20161001.log.txt", "#qtox.2016-10-01.log", "#qtox/2016/10/01.log", "%23qtox-2016-10-01"]
)
def test_a_date_is_never_part_of_a_channel(name):
    assert previewed(write(name, ["10:00 <ann> hi"]), keys=("channel", "day")) == [("#qtox", "2016-10-01")]


def test_a_log_that_quotes_a_header_is_no_table():
    assert previewed(write("#a.txt", ["[10:00] <ann> my columns are id,time,user,message"]), keys="speaker") == ["ann"]


def test_a_file_with_many_lines_that_are_not_understood_is_named():
    write("logs/#odd.log", ["10:00 <ann> hi", *["ann | ten past | hi"] * 5])
    assert "#odd.log has 5 lines that were not understood" in invoke("mars-corpus", "preview", "logs").stdout
