import json
from pathlib import Path

from bs4 import BeautifulSoup

from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, messages, rows, write

HOSTILE = "<script>alert(1)</script> [bold red]x[/] \x1b[2J \x9b2J {{ 7 * 7 }} =SUM(A1)"


def test_the_tables_count_what_the_release_holds(release):
    said = messages(release, "de")
    found = json.loads(succeeds("mars-corpus", "stats", release.folder, "--json"))["languages"]["de"]["all"]
    assert (found["messages"], found["samples"]) == (len(said), len(rows(release, "de")))
    assert (found["words"], found["agents_per_document"]) == (sum(len(one["text"].split()) for one in said), 6)
    beside = succeeds("mars-corpus", "stats", release.folder, "--paper")
    assert "8 (248)" in beside
    assert "other data" in beside


def test_show_prints_a_sample_and_can_hide_its_answer(release):
    row = rows(release, "it")[30]
    arguments = "mars-corpus", "show", release.folder, "--id", row["id"], "--candidates", 10
    assert all(text in succeeds(*arguments) for text in [*row["responses_10"], f"to {row['addressee']}"])
    assert "Answer" not in succeeds(*arguments, "--hide-answer")
    assert "Choose from: en, it, de" in refuses("mars-corpus", "show", release.folder, "--languages", "fr")


def test_chat_text_stays_text_in_the_page_the_card_and_the_terminal():
    turns = [(time, f"<b>{by}", to and f"<b>{to}", f"{text} {HOSTILE}") for time, by, to, text in conversation()]
    formats.csv_table("logs", turns)
    write("logs/notes.txt", HOSTILE)
    terminal = succeeds("mars-corpus", "build") + succeeds("mars-corpus", "show")
    assert "[bold red]x[/]" in terminal
    assert not {"\x1b", "\x9b"} & set(terminal)
    assert "alert" not in Path("m-ars/README.md").read_text()

    succeeds("mars-corpus", "stats", "--html", "page.html")
    page = BeautifulSoup(Path("page.html").read_text("utf-8"), "html.parser")
    assert not page.select("script, [src], link, details[open], b b")
    assert "<script>alert(1)</script>" in page.article.text
    assert len(page.select("figure svg")) >= 5
    assert len(page.select("article details")) == 12


def test_the_page_says_why_an_answer_is_not_among_the_choices():
    release = built(formats.ubuntu("logs", conversation()), "m-ars", context=3)
    is_outside = {row["id"]: row["addressee"] not in row["addressee_candidates"] for row in rows(release)}
    succeeds("mars-corpus", "stats", "--html")
    samples = BeautifulSoup(Path("stats.html").read_text("utf-8"), "html.parser").select("article")
    explained = ["not among the choices" in sample.text for sample in samples]
    assert explained == [is_outside[sample.p.text] for sample in samples]
    assert set(explained) == {True, False}


def test_the_page_replaces_only_an_earlier_page():
    built(formats.ubuntu("logs", conversation()), "m-ars")
    succeeds("mars-corpus", "stats", "--html"), succeeds("mars-corpus", "stats", "--html")
    assert "not a page of ours" in refuses("mars-corpus", "stats", "--html", write("mine.html", "mine"))
