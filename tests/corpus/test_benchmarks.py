import json
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from mars_corpus.benchmark import build_benchmark
from mars_corpus.build import build
from mars_corpus.catalogue import benchmarks
from mars_corpus.documents.sources import DATA
from mars_corpus.options import BuildOptions
from mars_corpus.release import Release
from mars_corpus.release.content import fingerprint_of_samples
from mars_corpus.release.schema import SPLITS
from tests.support.commands import refuses, succeeds
from tests.support.logs import CHANNELS, conversation, rows, site_lines, typed, write
from tests.support.site import Site, status

MONTH = "ubuntu-2013-01"


def write_days(folder, days=("2013/01/02", "2013/01/18", "2013/01/21", "2013/01/22"), languages=("en",)):
    for day in days:
        for language in languages:
            write(f"{folder}/{day}/{CHANNELS[language]}.txt", site_lines(conversation(language, seed=day)))


def days_of(release, config="en"):
    return sorted({row["document"][:10] for row in rows(release, config)})


def scores(*arguments):
    return json.loads(succeeds("mars-model", *arguments, "--json"))


def test_without_a_name_it_lists_the_benchmarks():
    lines = {line.split()[0]: line for line in succeeds("mars-corpus", "benchmark").splitlines() if line.strip()}
    assert {"ubuntu-2015", MONTH, "gitter", "chat-today"} < lines.keys()
    assert "none yet" in lines["ubuntu-2015"]


def test_it_crawls_only_its_days_and_goes_on_after_a_failure():
    write_days("site")
    write_days("site", ["2012/12/31", "2013/01/25", "2013/02/01"])
    with Site("site") as site:
        crawl = "mars-corpus", "benchmark", MONTH, "--base-url", site.url, "--delay", 0
        site.faults["/2013/01/18/#ubuntu.txt"].append(status(403))
        assert "1 addresses failed" in refuses(*crawl)
        assert not Path("m-ars").exists()
        printed = succeeds(*crawl)
        assert sorted(path[1:11] for path in site.downloads()) == [f"2013/01/{day:02}" for day in (2, 18, 18, 21, 22)]
    release = Release("m-ars")
    assert release.splits("en") == list(SPLITS)
    assert (release.benchmark.name, release.manifest["options"]["protocol"]) == (MONTH, "hard")
    assert "logs lacks 2013-01-01, 2013-01-03" in printed
    succeeds("mars-corpus", "audit", "m-ars")


def test_the_papers_benchmark_says_that_it_has_no_fingerprint():
    write_days("site", ["2014/12/31", "2015/01/01", "2015/06/01", "2015/12/31"])
    with Site("site") as site:
        printed = succeeds("mars-corpus", "benchmark", "ubuntu-2015", "--base-url", site.url, "--delay", 0)
    assert "no fingerprint yet for ubuntu-2015" in printed
    assert days_of(Release("m-ars")) == ["2015-01-01", "2015-06-01", "2015-12-31"]
    assert "ubuntu-2015, version 1 (no official fingerprint yet)" in succeeds("mars-model", "baseline")


def test_the_fingerprint_matches_whatever_else_the_folder_holds_and_not_once_a_log_changes(monkeypatch):
    write_days("few")
    fingerprint = build_benchmark(MONTH, "few", "first", workers=1).release.benchmark.fingerprint
    monkeypatch.setitem(benchmarks(), MONTH, replace(benchmarks()[MONTH], fingerprints={"hard": fingerprint}))
    write_days("more")
    write_days("more", ["2012/12/31", "2013/01/25"])
    write("more/2013/01/02/ours.log", site_lines(conversation(seed="other")))
    for logs in ("more", "more/2013/01"):
        assert f"{fingerprint}, matches" in succeeds("mars-corpus", "benchmark", MONTH, logs)
    assert scores("baseline")[0]["official_samples"] is True

    write_days("more", ["2013/01/23"])
    assert f"does NOT match {fingerprint}" in succeeds("mars-corpus", "benchmark", MONTH, "more")
    assert "NOT its official samples" in succeeds("mars-model", "baseline")
    assert scores("baseline")[0]["official_samples"] is False


def test_the_fingerprint_of_the_samples_is_not_of_the_files(release, tmp_path):
    for shard in release.shards:
        (tmp_path / shard.config).mkdir(exist_ok=True)
        pq.write_table(pq.read_table(release.folder / shard.path), shard.path, row_group_size=7, compression="gzip")
    fingerprint = fingerprint_of_samples(release.folder, release.shards)
    assert fingerprint_of_samples(tmp_path, release.shards) == fingerprint

    shard = next(shard for shard in release.shards if shard.config == "de")
    table = pq.read_table(shard.path)
    changed = table.to_pylist()
    changed[-1]["context"][0]["text"] += "!"
    pq.write_table(table.from_pylist(changed, table.schema), shard.path)
    assert fingerprint_of_samples(tmp_path, release.shards) != fingerprint


def test_the_samples_are_drawn_as_when_the_benchmarks_were_defined():
    """If this fails, the benchmarks' samples have changed too. Give them new versions and fingerprints."""
    release = build(DATA / "demo", "demo", BuildOptions(), workers=1).release
    assert fingerprint_of_samples(release.folder, release.shards) == "32f1a0084bbd8544"


def test_scoring_needs_no_options():
    write_days("logs", languages=("en", "de", "ru"))
    succeeds("mars-corpus", "benchmark", MONTH, "logs")
    succeeds("mars-model", "baseline", "--method", "partner", "--predictions", "partner.jsonl")
    for command in (["baseline"], ["evaluate", "default"], ["score", "partner.jsonl"], ["report", "partner"]):
        macro = scores(*command)[-1]
        assert (macro["languages"], macro["benchmark"], macro["benchmark_version"]) == (["en", "de"], MONTH, 1)
        assert f"{MONTH}, version 1" in succeeds("mars-model", *command)
    assert scores("baseline", "--languages", "ru")[-1]["languages"] == ["ru"]

    succeeds("mars-corpus", "build", "--split-at", "2013-01-17", "2013-01-20")
    assert "benchmark" not in (macro := scores("baseline")[-1])
    assert macro["languages"] == ["en", "de", "ru"]


def test_gitter_takes_its_rooms_and_days_under_any_protocol():
    for room in ("Casual", "Other"):
        days = "2016-06-01", "2016-07-01", "2016-08-02", "2017-01-01"
        said = [(day, *turn) for day in days for turn in conversation(length=200, seed=room + day)]
        lines = [f"1\t{room}\t{day}T{time}Z\t2\t{by}\t3\t{typed(to, text)}" for day, time, by, to, text in said]
        write(f"rooms/{room}.tsv", lines)
    printed = succeeds("mars-corpus", "benchmark", "gitter", "rooms", "--protocol", "speaker", "--out", "gitter")
    release = Release("gitter")
    assert {row["document"] for row in rows(release)} == {f"{day}/Casual" for day in days[:3]}
    assert (release.splits("en"), release.manifest["options"]["protocol"]) == (list(SPLITS), "speaker")
    assert "rooms lacks Belgrade.tsv" in printed


def test_chat_today_keeps_its_given_splits():
    for folder in ("train", "dev", "test"):
        turns = conversation(seed=folder)
        records = [{"channel": folder, "speaker": by, "text": text, "addressee": to} for _, by, to, text in turns]
        write(f"replies/{folder}/discord-en.jsonl", list(map(json.dumps, records)))
    write("replies/notes/other.jsonl", "{}")
    release = build_benchmark("chat-today", "replies", workers=1).release
    documents = [next(release.tables("en", split))["document"][0].as_py() for split in SPLITS]
    assert documents == ["undated/train", "undated/dev", "undated/test"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["ubuntu", "logs"], "Choose from: ubuntu-2015, ubuntu-2013-01"),
        (["gitter"], "cannot be crawled. After its name, give the folder that holds Casual.tsv"),
        (["chat-today", "logs"], "give the folder whose train, dev and test"),
        (["ubuntu-2015", "logs"], "logs has none of the logs of ubuntu-2015"),
        ([MONTH, "missing"], "missing has none of the logs"),
        ([MONTH], "run `mars-corpus benchmark ubuntu-2013-01 logs`"),
        ([MONTH, "--out", "logs"], "not part of a release"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(arguments, error):
    write_days("logs")
    with Site("logs") as site:
        assert error in refuses("mars-corpus", "benchmark", *arguments, "--base-url", site.url)
    assert not site.requests
