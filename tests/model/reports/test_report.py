import json
import re
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import SPLIT_AT, built, conversation, write, write_archive, write_day

HOSTILE = r"<b>\input{x}|_$&%[a](b)"


def reported(*arguments):
    found = json.loads(succeeds("mars-model", "report", *arguments, "--json"))
    return {(row["method"], row["language"], row["candidates"]): row for row in found}


def rows_of_test(release):
    tables = (table for language in release.languages for table in release.tables(language, "test"))
    return [row for table in tables for row in table.to_pylist()]


def write_answers(name, release, choose):
    answers = ({"id": row["id"], "candidates": 10} | choose(row) for row in rows_of_test(release))
    return write(name, list(map(json.dumps, answers)))


def test_baselines_runs_and_files_get_the_scores_of_their_own_commands(release, run):
    where = "--dataset", release.folder, "--subset", 50
    evaluated = json.loads(succeeds("mars-model", "evaluate", run, *where, "--predictions", "file.jsonl", "--json"))
    found = reported("tfidf", "chance", f"ranker={run}", "file.jsonl", *where)
    for row in evaluated + json.loads(succeeds("mars-model", "baseline", *where, "--method", "chance,tfidf", "--json")):
        assert row.items() <= found[row["method"], row["language"], row["candidates"]].items()
    ours, theirs = found["file", "macro", 2], found["tfidf", "macro", 2]
    assert ours["difference"]["adr_res"] == pytest.approx(ours["adr_res"] - theirs["adr_res"], abs=0.02)
    assert ours["difference"]["adr_res_p_value"] < 0.05
    same = reported(f"ranker={run}", "file.jsonl", *where, "--against", "file")["ranker", "macro", 2]["difference"]
    assert (same["adr_res"], same["adr_res_p_value"]) == (0, 1)


def group_of(way, row):
    speakers = [turn["speaker"] for turn in reversed(row["context"])]
    exchanges = [{turn["speaker"], turn["addressee"]} for turn in row["context"]]
    if way == "exchanged_an_address":
        return "yes" if {row["speaker"], row["addressee"]} in exchanges and row["addressee"] in speakers else "no"
    if way == "distance":
        return speakers.index(row["addressee"]) + 1 if row["addressee"] in speakers else "not in the context"
    return len({*speakers, row["speaker"]}) if way == "speakers" else len(row["responses_10"][row["label_10"]].split())


def is_in(value, label):
    if isinstance(value, str) or not label[0].isdigit():
        return value == label
    bounds = list(map(int, re.findall(r"\d+", label.replace("+", "-999"))))
    return bounds[0] <= value <= bounds[-1]


def test_breakdowns_and_position_bias_are_the_plain_counts(release):
    path = write_answers("first.jsonl", release, lambda row: {"addressee": row["addressee"], "response": 0})
    found, rows = reported(path, "--dataset", release.folder)["first", "macro", 10], rows_of_test(release)
    for way in ("speakers", "distance", "response_words", "exchanged_an_address"):
        assert sum(group["samples"] for group in found["breakdowns"][way]) == len(rows)
        for group in found["breakdowns"][way]:
            right = [row["label_10"] == 0 for row in rows if is_in(group_of(way, row), group["group"])]
            assert (group["samples"], group["res"]) == (len(right), round(100 * np.mean(right), 2))
    first, second, *_ = found["position_bias"]["response"]
    assert (first["chosen"], first["accuracy"], second["chosen"], second["accuracy"]) == (100, 100, 0, 0)
    assert all(row["true"] == row["chosen"] for row in found["position_bias"]["addressee"])


@pytest.mark.parametrize(("days", "length"), [([7], 200), ([7, 8], 18)], ids=["one document", "few samples"])
def test_a_language_too_small_to_measure_is_shown_apart(days, length):
    write_archive("logs", languages=["en", "de"])
    for day in days:
        write_day("logs", day, "it", length=length)
    built(out="m-ars", split_at=SPLIT_AT, min_addressed=5)
    found, without = reported("tfidf", "partner"), reported("tfidf", "partner", "--languages", "en,de")
    for key in ("adr_res", "adr_res_interval", "difference", "languages"):
        assert found["partner", "macro", 2][key] == without["partner", "macro", 2][key] is not None
    assert [found["partner", language, 2]["too_small"] for language in ("de", "it")] == [False, True]

    for command in (["baseline"], ["report", "partner", "--html", "page.html"]):
        measured, _, apart = succeeds("mars-model", *command).rpartition("Too small to measure")
        assert "over en, de" in measured
        assert re.search(r" it +\d", apart)
    assert Path("page.html").read_text("utf-8").count("Too small to measure") == 2


def test_the_breakdowns_hold_every_system(release):
    def heads(*systems):
        printed = succeeds("mars-model", "report", *systems, "--dataset", release.folder)
        return re.findall(r"kind of sample .* (\d+) candidates.*\n.*Samples(.*)", printed.replace(" (unchecked)", ""))

    two = write_answers("two.jsonl", release, lambda _: {"candidates": 2, "addressee": None, "response": 0})
    ten = write_answers("ten.jsonl", release, lambda _: {"addressee": None, "response": 0})
    assert [(size, names.split()) for size, names in heads("partner", two)] == [("2", ["partner", "two"])]
    assert [(size, names.split()) for size, names in heads(two, ten)] == [("2", ["two"]), ("10", ["ten"])]


def test_the_page_explains_its_terms_and_takes_equally_many_cases_from_each_language():
    for day in range(1, 9):
        write_day("logs", day, "en", length=400), write_day("logs", day, "de", length=120)
    built(out="m-ars", split_at=SPLIT_AT)
    succeeds("mars-model", "report", "partner", "random", "--html", "page.html")
    soup = BeautifulSoup(Path("page.html").read_text("utf-8"), "html.parser")
    assert {"ADR", "RES", "ADR-RES", "Macro"} <= {term.text for term in soup.select("dt")}
    english, german = soup.select("details:has(article)")[:2]
    assert [len(language.select("article")) for language in (english, german)] == [10, 10]
    assert all("#ubuntu-de:" in case.p.text for case in german.select("article"))
    for case in german.select("article"):
        assert sorted(not system.select(".wrong") for system in case.select("tr:has(td)")) == [False, True]


def test_one_table_holds_several_protocols(release, hard_release):
    for one in (release, hard_release):
        name = f"{one.manifest['options']['protocol']}.jsonl"
        succeeds("mars-model", "baseline", "--dataset", one.folder, "--method", "partner", "--predictions", name)
    datasets = "--dataset", release.folder, "--dataset", hard_release.folder
    succeeds("mars-model", "report", "partner", "ours={protocol}.jsonl", *datasets, "--markdown", "table.md")
    lines = re.findall(r"\| (\w+) \| ours \| 2 .* \+0.0 \[", Path("table.md").read_text())
    assert lines == ["paper", "hard"]


def test_chat_text_and_system_names_stay_text_and_the_subset_is_named():
    for seed in range(3):
        turns = [(time, by, to, f"<script>alert(1)</script> {text}") for time, by, to, text in conversation(seed=seed)]
        formats.irssi("logs", turns, f"#room{seed}.log")
    built(out="m-ars", split=(0, 0, 100))
    files = "--html", "page.html", "--latex", "table.tex", "--markdown", "table.md"
    for _ in range(2):
        terminal = succeeds("mars-model", "report", f"{HOSTILE}=partner", "random", "--subset", 40, *files)
    page, latex, markdown = (Path(name).read_text("utf-8") for name in files[1::2])
    assert all("Subset 40 of the test split" in text for text in (terminal, page, latex, markdown))
    soup = BeautifulSoup(page, "html.parser")
    assert not soup.select("script, [src], link, td b, b b")
    assert (len(soup.select("figure svg")), soup.select("td.words")[1].text.startswith(HOSTILE)) == (8, True)
    assert "<script>alert(1)</script>" in soup.article.text
    assert r"\textless{}b\textgreater{}\textbackslash{}input\{x\}\textbar{}\_\$\&\%{[}a{]}(b)" in latex
    assert r"\<b\>\\input{x}\|\_\$\&%[a\](b)" in markdown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["patner"], "no file, run or baseline"),
        (["tfidf", "tfidf"], "Two systems are called tfidf"),
        (["tfidf", "--against", "random"], "names none of the systems"),
        (["tfidf", "--latex", "paper.tex"], "not a report of ours"),
        (["tfidf", "--html", "x", "--markdown", "./x"], "named twice"),
    ],
)
def test_bad_input_gets_one_line(release, arguments, cause):
    write("paper.tex", "my paper")
    assert cause in refuses("mars-model", "report", *arguments, "--dataset", release.folder)
