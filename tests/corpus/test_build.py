import json
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest

from mars_corpus.build import build
from mars_corpus.documents.sources import Source
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline import plan, reading
from mars_corpus.readers import logfile
from mars_corpus.release import Release
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, messages, rows, site_lines, tree, write, write_archive, write_day


def test_any_number_of_workers_gives_the_same_bytes(logs, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 10_000)
    monkeypatch.setattr(plan, "SHARD_MESSAGES", 100)
    for workers in (1, 3):
        release = build(logs, f"out{workers}", workers=workers).release
    assert tree("out1") == tree("out3")
    assert len(release.shards_of("en", "train")) > 1
    assert datasets.load_dataset("out3", "en", split="train").num_rows == release.rows("en", "train")


@pytest.mark.parametrize(
    "writer", [formats.csv_table, formats.telegram, formats.discord, formats.matrix, formats.whatsapp, formats.irssi]
)
def test_workers_that_share_one_file_give_the_same_bytes(writer, monkeypatch):
    monkeypatch.setattr(reading, "SHARED_BYTES", 1)
    monkeypatch.setattr(reading, "BATCH_BYTES", 1)
    monkeypatch.setattr(logfile, "RUN_RECORDS", 9)
    writer("logs", conversation(length=100))
    options = BuildOptions(exclude_nicks=("ann",), include_private=writer is formats.whatsapp)
    notes = [build("logs", f"out{count}", options, workers=count).notes for count in (1, 3)]
    assert (tree("out1"), notes[0]) == (tree("out3"), notes[1])


def test_load_dataset_follows_a_rebuild_and_tells_folders_apart():
    for out, seed in (("a/m-ars", 1), ("a/m-ars", 2), ("b/m-ars", 3)):
        write_day("logs", language="de", seed=seed)
        expected = rows(built(out=out), "de")
        for streaming in (False, True):
            (split,) = datasets.load_dataset(out, "de", streaming=streaming).values()
            assert list(split) == expected
    (corpus,) = datasets.load_dataset(out, "de-corpus").values()
    assert len(corpus[0]["messages"]) == 60


def test_norwegian_is_not_false():
    text = "jeg vet ikke hvorfor nettverket ikke virker etter oppdateringen, men noen burde sjekke det, kanskje"
    write("logs/#chat.txt", site_lines((*turn[:3], f"{text} {at}") for at, turn in enumerate(conversation())))
    succeeds("mars-corpus", "build", "--languages", "no")
    assert sum(map(len, datasets.load_dataset("m-ars", "no").values())) > 20


def test_every_file_and_line_is_accounted_for():
    first = write_day("logs", extra=["=== ann is now known as anne", "[23:00]  * bob waves", "", "???"])
    shutil.copy(first, first.with_name("#copy.txt"))
    write_day("logs", day=2, length=5)
    write("logs/2020/01/02/#empty.txt", "")
    write("logs/2020/01/02/#quiet.txt", ["=== ann is now known as anne"])
    write("logs/notes.txt", ["Shopping list", "eggs"])
    output = succeeds("mars-corpus", "build")
    account = Release("m-ars").manifest["account"]
    assert account["files"] == {"kept": 3, "empty": 2, "no known format": 1}
    assert account["documents"] == {"kept": 1, "same as an earlier one": 1, "fewer than 10 addressed messages": 1}
    assert account["lines"] == {
        "kept": 60,
        "in a dropped document": 65,
        "system line": 3,
        "action": 2,
        "blank": 2,
        "not understood": 2,
    }
    assert "notes.txt" in output
    assert "Shopping list" in output
    assert not any(b"Shopping" in content for content in tree("m-ars").values())


def test_two_logs_of_one_channel_and_day_share_a_split():
    for seed in range(4):
        write_day(f"logs/{seed}", seed=seed)
    release = built()
    assert len(release.splits("en")) == 1
    assert [row["document"][-2:] for row in rows(release, "en-corpus")] == ["tu", "~2", "~3", "~4"]


@pytest.mark.parametrize("options", [{}, {"protocol": "hard", "pseudonymize": True, "source": Source(bots=("ann",))}])
def test_a_rebuild_reads_only_what_it_must_and_equals_a_cold_build(monkeypatch, options):
    monkeypatch.setattr(plan, "SHARD_MESSAGES", 100)
    write_archive("logs", days=5)
    built(split=(100, 0, 0), **options)
    write_day("logs", day=6)
    read, real = [], reading._reader_of
    monkeypatch.setattr(reading, "_reader_of", lambda job, file: read.append(file.where.name) or real(job, file))
    built(split=(100, 0, 0), **options)
    assert read == ["2020/01/06/#ubuntu.txt"]
    built(out="cold", split=(100, 0, 0), **options)
    assert tree("out") == tree("cold")


@pytest.mark.parametrize("change", ["option", "split", "edit", "removal", "shard", "inventory"])
def test_a_rebuild_is_never_stale(change):
    write_archive("logs", days=4, languages=["en"])
    release, options = built(), {"option": {"context": 3}, "split": {"split": (50, 50, 0)}}.get(change, {})
    path = Path("logs/2020/01/02/#ubuntu.txt")
    match change:
        case "edit":
            write(path, path.read_text("utf-8").replace("ann", "ned"))
        case "removal":
            path.unlink()
        case "shard":
            write(release.folder / release.shards[0].path, b"PAR1")
        case "inventory":
            write("out/.inventory.jsonl", '{"name"')
    built(**options), built(out="cold", **options)
    assert tree("out") == tree("cold")


def test_a_rebuild_notices_a_changed_companion_file():
    formats.slack("logs", conversation())
    built()
    write("logs/users.json", Path("logs/users.json").read_text().replace("ann", "ned"))
    assert "ned" in {message["speaker"] for message in messages(built())}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "no logs at missing"),
        (["empty"], "has no files"),
        (["junk"], "Shopping list"),
        (["--split", "80/5/5"], "sum to 100"),
        (["--split", "most"], "sum to 100"),
        (["--split-at", "2020-01-09", "2020-01-02"], "YYYY-MM-DD"),
        (["--languages", "de,xx"], "Unknown language xx"),
        (["--languages", "fr"], "not asked for"),
        (["--encoding", "klingon"], "Unknown encoding"),
        (["--format", "fax"], "Unknown format"),
        (["--context", "0"], "--context"),
        (["--source", "junk/notes.txt"], "not a source file"),
        (["--out", "junk"], "notes.txt"),
        (["--out", "logs"], "not part of a release"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(arguments, cause):
    write_day("logs")
    write("junk/notes.txt", "Shopping list")
    Path("empty").mkdir()
    built(out="m-ars")
    before = tree(".")
    assert cause in refuses("mars-corpus", "build", *arguments)
    assert tree(".") == before


def test_a_file_added_to_a_release_is_not_deleted():
    write_day("logs")
    built()
    write("out/en/notes.txt", "mine")
    with pytest.raises(MarsError, match=r"en/notes\.txt"):
        built()


def test_the_release_is_not_read_as_a_log():
    write_day("logs")
    assert built(out="logs/out").manifest == built(out="logs/out").manifest


def test_a_newer_format_is_refused():
    write_day("logs")
    write("out/manifest.json", json.dumps(built().manifest | {"format_version": 99}))
    assert "Upgrade" in refuses("mars-corpus", "stats", "out")


def test_the_demo_has_every_language_and_shows_a_sample_and_the_next_command():
    output = succeeds("mars-corpus", "demo")
    assert len(Release("m-ars-demo").languages) == 12
    assert all(part in output for part in ("model-written", "speaks next", "mars-model baseline"))
    assert len(output.splitlines()) < 35


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import mars_corpus.cli, mars_model.cli", ["numpy", "pyarrow", "requests", "rich"]),
        ("import mars_corpus.build", ["datasets", "huggingface_hub"]),
        (
            "import mars_corpus.audit.publishing, mars_corpus.stats.page",
            ["torch", "mars_model"],
        ),
        ("import mars_model.baselines, mars_model.evaluation", ["torch"]),
        ("from mars_model import Selector", ["mars_model.training", "sentence_transformers"]),
    ],
)
def test_what_is_not_needed_is_not_imported(program, absent):
    modules = subprocess.check_output([sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True)
    assert not set(absent) & set(modules.split())


def test_the_inventory_names_no_file_after_an_excluded_person():
    write_day("logs")
    write_day("logs", day=2, channel="#marisol", extra=["[23:00] <marisol> good night"])
    built(exclude_nicks=("marisol",))
    assert not any(b"marisol" in content for content in tree("out").values())
