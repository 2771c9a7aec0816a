"""The real clients against a stand-in Hub. They run as processes, since they read HF_ENDPOINT on import."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from mars_corpus.pipeline import plan
from mars_corpus.support.uploads import FILES_A_COMMIT
from tests.support.commands import command_line, succeeds
from tests.support.hub import READER, WRITER, Hub, Repository
from tests.support.logs import built, rows, write, write_archive

STORED = Path(__file__).parents[2] / "stored"
KEY = "dataset", "us/m-ars"
PUBLIC = "--public", "--contact", "us@example.org"
LOAD = (
    "import datasets, json; print(json.dumps([r for s in datasets.load_dataset('us/m-ars', 'de').values() for r in s]))"
)


@pytest.fixture
def hub():
    write_archive("logs", days=3, languages=["de"])
    with Hub() as running:
        yield running


def run(hub, line, token=WRITER):
    environment = hub.environment("home", token) | {"MARS_DATASET": "us/m-ars"}
    return subprocess.run(line, env=environment, capture_output=True, text=True, check=False)


def publish(hub, *more, token=WRITER):
    return run(hub, command_line("mars-corpus", "publish", "us/m-ars", *more), token)


def test_what_is_published_loads_and_scores_as_the_folder_does(hub):
    for seed in (0, 1):
        release = built(out="m-ars", seed=seed)
        write("m-ars/secret.txt", "not in the manifest")
        assert (result := publish(hub)).returncode == 0, result.stderr
        (release.folder / "secret.txt").unlink()
        repository = hub.repositories[KEY]
        assert repository.private
        assert set(repository.files) == {
            ".gitattributes",
            "README.md",
            "manifest.json",
            *(shard.path for shard in release.shards),
        }
        assert repository.refs[release.fingerprint] == repository.refs["main"]
        assert b"RES of n-grams" in repository.files["README.md"]

        assert json.loads((result := run(hub, [sys.executable, "-c", LOAD])).stdout or "0") == rows(release, "de"), (
            result.stderr
        )
        scores = run(hub, command_line("mars-model", "baseline", "--dataset", "hub", "--json")).stdout
        assert scores == succeeds("mars-model", "baseline", "--dataset", "m-ars", "--json")
    assert "history holds other uploads" in publish(hub, *PUBLIC).stderr
    assert repository.private


def test_nothing_becomes_public_without_being_asked(hub):
    built(out="m-ars")
    publish(hub)
    assert publish(hub, *PUBLIC).returncode == 0
    assert b"contact the publisher: us@example.org" in hub.repositories[KEY].files["README.md"]
    assert not hub.repositories[KEY].private
    before = hub.repositories[KEY].files
    built(out="m-ars", seed=1)
    assert "is public" in publish(hub).stderr
    assert hub.repositories[KEY].files == before


def test_refusals_are_one_line_and_change_nothing(hub):
    built(out="m-ars")
    assert "Would upload 8 files" in publish(hub, "--dry-run", token="").stdout
    assert "HF_TOKEN" in publish(hub, token="").stderr
    assert not hub.requests
    (line,) = publish(hub, token=READER).stderr.splitlines()
    assert "403" in line
    (line,) = run(hub, command_line("mars-model", "baseline")).stderr.splitlines()
    assert "mars-corpus build" in line

    hub.repositories[KEY] = Repository(private=True)
    hub.repositories[KEY].commit({"theirs.csv": b"1"})
    assert "did not upload" in publish(hub).stderr
    assert list(hub.repositories[KEY].files) == ["theirs.csv"]


def test_a_takedown_is_published_only_in_place_of_the_history(hub):
    earlier = built(out="m-ars")
    publish(hub)
    release, repository = built(out="m-ars", exclude_nicks=("ann",)), hub.repositories[KEY]
    assert "--replace-history" in publish(hub).stderr
    assert earlier.shards[0].path in repository.files

    assert (result := publish(hub, "--replace-history")).returncode == 0, result.stderr
    assert set(repository.refs) == {"main", release.fingerprint}
    assert not any(shard.path in files for shard in earlier.shards for files in repository.commits.values())
    assert set(hub.blobs) == {shard.sha256 for shard in release.shards}


def test_an_earlier_format_must_leave_the_history_only_if_it_masked_less(hub):
    assert publish(hub, STORED / "release-2").returncode == 0
    assert "masks personal data that the last one may show" in publish(hub, STORED / "release-3").stderr
    assert publish(hub, STORED / "release-3", "--replace-history").returncode == 0
    built(out="m-ars")
    assert publish(hub).returncode == 0


@pytest.mark.parametrize(
    ("where", "answer", "reason"),
    [
        ("validate-yaml", (400, {"errors": [{"message": "no such licence"}]}), "no such licence"),
        ("/commit/", (502, b"<html><title>Bad Gateway</title></html>"), "502 (Bad Gateway)"),
        ("/lfs/", (400, {"error": "the upload was cut"}), "the upload was cut"),
        ("/objects/batch", (403, {"error": "storage limit reached"}), "storage limit reached"),
        ("repos/create", (429, {"error": "slow down"}), "429 (slow down)"),
    ],
)
def test_a_failure_of_the_hub_is_one_line_with_its_reason(hub, where, answer, reason):
    built(out="m-ars")
    hub.failure = lambda path: answer if where in path else None
    (line,) = publish(hub).stderr.splitlines()
    assert reason in line


def test_many_shards_go_in_batches_that_resume_with_the_manifest_last(hub, monkeypatch):
    monkeypatch.setattr(plan, "SHARD_MESSAGES", 1)
    release = built(write_archive("many", days=28, languages=["de"]), "m-ars")
    hub.failure = lambda path: (500, {}) if "/commit/" in path and len(hub.repositories[KEY].commits) > 1 else None
    assert publish(hub).returncode == 1
    assert len(hub.repositories[KEY].files) == 1 + FILES_A_COMMIT
    assert not {"manifest.json", "README.md"} & set(hub.repositories[KEY].files)

    hub.failure = lambda path: None
    assert publish(hub).returncode == 0
    assert len(hub.repositories[KEY].commits) == 3
    assert len(hub.repositories[KEY].files) == 3 + len(release.shards)
