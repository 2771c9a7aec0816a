"""What users stored under each format version must open in every later one. Never change an expectation here."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from mars_corpus.crawl.crawler import crawl
from mars_model import Selector
from tests.support.commands import succeeds
from tests.support.logs import write, write_day
from tests.support.site import Site

STORED = Path(__file__).with_name("stored")


def test_release_1_is_read_and_can_be_rebuilt():
    shutil.copytree(STORED / "release-1", "m-ars")
    assert json.loads(succeeds("mars-model", "baseline", "--json"))[0]["samples"] == 11
    for command in (["audit", "--write-card"], ["stats", "--html"], ["show"], ["publish", "us/m-ars", "--dry-run"]):
        succeeds("mars-corpus", *command)
    write_day("logs")
    succeeds("mars-corpus", "build")


def test_crawl_1_is_not_fetched_again():
    for folder in ("site", "logs"):
        write(f"{folder}/2020/01/01/#a.txt", "abc")
    state = {"listed": {"#a.txt": "%23a.txt"}, "sizes": {"#a.txt": 3}, "format_version": 1}
    write("logs/.mars-crawl/2020-01-01.json", json.dumps(state))
    with Site("site") as site:
        assert crawl([2020], base_url=site.url, delay=0).present == 1


@pytest.mark.parametrize("name", ["1-ranker", "1-dynamic", "2-ranker"])
def test_a_run_gives_the_same_probabilities(name):
    """The weights follow from their stored names and shapes, so that no large file is needed."""
    stored = json.loads((STORED / f"run-{name}.json").read_text())
    write("run/config.json", json.dumps(stored["config"]))
    write("run/metrics.json", "[]")
    if stored["config"]["format_version"] > 1:
        save_file(
            {name: torch.zeros(0, dtype=torch.uint32) for name in ("train", "validation")}, "run/seen.safetensors"
        )
    vectors = {"words": torch.tensor(list(b"en:grub\nen:disk\nen:is"), dtype=torch.uint8), "rows": torch.eye(3).half()}
    save_file(vectors, "run/vectors.safetensors")
    weights = {}
    for key, shape in stored["shapes"].items():
        waves = (
            (torch.arange(torch.Size(shape).numel(), dtype=torch.double) % 997 + len(key)).square().sin().view(shape)
        )
        weights[key] = (100 + 90 * waves).to(torch.uint8) if "rarity" in key else (waves / 2).float()
    save_file(weights, "run/model.safetensors")

    prediction = Selector.from_pretrained("run").predict(stored["conversation"])
    found = [entry["probability"] for key in ("addressees", "responses") for entry in prediction[key]]
    assert found == pytest.approx(stored["probabilities"], abs=2e-4)
