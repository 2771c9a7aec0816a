"""After any fault: a clear message, the previous release intact, no process left, and a right rerun."""

import os
import resource
import signal
from pathlib import Path

import psutil
import pytest

from mars_corpus.support import files
from tests.support.commands import alive, refuses, started, succeeds, wait_for
from tests.support.logs import built, tree, write_archive, write_day


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    logs = write_archive(tmp_path_factory.mktemp("large") / "logs", days=28, length=800)
    return logs, tree(built(logs, logs.parent / "out").folder)


@pytest.fixture
def previous():
    write_day("logs")
    return tree(built().folder)


@pytest.mark.parametrize(
    ("strike", "message"),
    [
        (lambda process, workers: process.kill(), ""),
        (lambda process, workers: os.killpg(process.pid, signal.SIGINT), "Interrupted"),
        (lambda process, workers: workers[0].kill(), "A worker process died"),
    ],
)
def test_a_build_that_is_struck_down(large, previous, strike, message):
    logs, expected = large
    with started("mars-corpus", "build", logs, "--out", "out", "--workers", 2) as process:
        wait_for(lambda: list(Path().glob(".out.mars-partial/*.arrow")))
        workers = psutil.Process(process.pid).children()
        strike(process, workers)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode
    assert message in errors
    assert "Traceback" not in errors
    wait_for(lambda: not any(map(alive, workers)))
    assert tree("out") == previous
    succeeds("mars-corpus", "build", logs, "--out", "out")
    assert tree("out") == expected
    assert {path.name for path in Path().iterdir()} == {"logs", "out"}


@pytest.mark.parametrize("command", [["build", "--out", "out", "--workers", 2], ["preview"]])
def test_sigterm_leaves_no_chat_behind(large, previous, command):
    Path("temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(Path("temporary").resolve())}
    with started("mars-corpus", *command, large[0], env=environment) as process:
        wait_for(lambda: [*Path().glob(".out.mars-partial/*.arrow"), *Path().glob("temporary/*/spool-*")])
        os.killpg(process.pid, signal.SIGTERM)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + signal.SIGTERM
    assert "Traceback" not in errors
    assert {path.name for path in Path().iterdir()} == {"logs", "out", "temporary"}
    assert not tree("temporary")
    assert tree("out") == previous


def test_a_disk_that_takes_no_more(large, previous):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    with started("mars-corpus", "build", large[0], "--out", "out", preexec_fn=limit) as process:
        (line,) = process.communicate(timeout=60)[1].splitlines()
    assert "File too large" in line
    assert tree("out") == previous


def test_an_unreadable_file_is_named(previous):
    Path("logs/#gone.txt").symlink_to("nowhere")
    assert "#gone.txt" in refuses("mars-corpus", "build", "--out", "out")
    assert tree("out") == previous


def test_a_second_build_into_one_folder_is_refused(previous):
    with files.replacing(Path("out")) as first:
        assert "Another command" in refuses("mars-corpus", "build", "--out", "out")
        assert first.exists()
        assert tree("out") == previous


def test_without_an_atomic_swap_a_half_finished_one_is_undone(previous, monkeypatch):
    monkeypatch.setattr(files, "_exchange", lambda *_: False)
    Path(".out.mars-partial").mkdir()
    Path("out").rename(".out.mars-partial/old")
    refuses("mars-corpus", "build", "--out", "out", "--languages", "fr")
    assert tree("out") == previous
    assert tree(built(seed=1).folder) != previous


def test_a_truncated_shard_is_named(previous):
    (shard,) = Path("out/en").iterdir()
    shard.write_bytes(shard.read_bytes()[:-20])
    assert shard.name in refuses("mars-model", "baseline", "--dataset", "out", "--split", shard.name.partition("-")[0])
    assert tree(built().folder) == previous
