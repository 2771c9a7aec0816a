"""What users stored under each format version must open in every later one. Never change an expectation here."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from mars_corpus.crawl.crawler import crawl
from mars_model import Selector, Threader
from mars_model.store import read_history
from mars_model.training import train
from tests.support.commands import refuses, succeeds
from tests.support.logs import write, write_day
from tests.support.site import Site

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize(("version", "samples"), [(1, 11), (3, 13)])
def test_an_earlier_release_is_read_and_can_be_rebuilt(version, samples):
    shutil.copytree(STORED / f"release-{version}", "m-ars")
    assert json.loads(succeeds("mars-model", "baseline", "--json"))[0]["samples"] == samples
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


@pytest.fixture(params=["0.2.0"])
def answers(request):
    """Unpacks what that version stored. See stored/make_samples.py."""
    shutil.unpack_archive(STORED / f"{request.param}.tar.xz")
    return json.loads(Path("answers.json").read_text())


def probabilities(answer):
    entries = (*answer["addressees"], *answer.get("responses", ()))
    return {entry.get("name", entry.get("text")): entry["probability"] for entry in entries}


def test_crawl_2_is_not_fetched_again(answers):
    with Site("site") as site:
        assert crawl([2020], base_url=site.url, delay=0).present == 2
        assert not site.downloads()


@pytest.mark.parametrize("answers", ["0.1.0", "0.2.0"], indirect=True)
@pytest.mark.parametrize("model", ["ranker", "dynamic"])
def test_a_released_versions_run_gives_its_answers_and_is_saved_and_trained_further(answers, model):
    Selector.from_pretrained(model).save_pretrained("copy")
    for run, device in ((model, "cpu"), (model, "cpu:0"), ("copy", "cpu")):  # a numbered device takes torch
        prediction = Selector.from_pretrained(run, device=device).predict(answers["asked"])
        assert probabilities(prediction) == pytest.approx(probabilities(answers[model]), abs=1e-5)
    train("release", "further", model=model, init=model, max_steps=1)
    assert Selector.from_pretrained("further").predict(answers["asked"])["response"]


@pytest.mark.parametrize(("model", "architecture"), [("ranker", {"width": 8}), ("dynamic", {"state": 4})])
def test_an_unfinished_run_3_is_resumed(answers, model, architecture):
    run = Path(f"unfinished-{model}")
    (first_epoch,) = read_history(run)
    train("release", run, model=model, embeddings=["words.vec"], architecture=architecture)
    assert read_history(run)[0] == first_epoch
    assert read_history(run)[1]["loss"] == pytest.approx(read_history(Path(model))[1]["loss"], rel=0.1)
    assert Selector.from_pretrained(run).predict(answers["asked"])["response"]


def test_threads_model_1_gives_its_answers_and_knows_its_training_chats(answers):
    room = Threader.from_pretrained("threads").room()
    for message, old in zip(answers["asked"]["context"], answers["threads"], strict=True):
        new = room.add(message)
        assert (new["reply_to"], new["thread"]) == (old["reply_to"], old["thread"])
        assert probabilities(new) == pytest.approx(probabilities(old), abs=1e-5)
    scoring = "mars-model", "score-threads", "release", "--split", "train", "--model"
    assert "--allow-seen" in refuses(*scoring, "threads")
    succeeds("mars-model", "train-threads", "release", "--init", "threads", "--max-steps", 1, "--out", "further")
    assert "--allow-seen" in refuses(*scoring, "further")


def test_threads_model_2_has_no_screen(answers):
    """Its weights are those of a format 1 model that was trained further, and its config names no shortlist."""
    succeeds("mars-model", "train-threads", "release", "--init", "threads", "--max-steps", 1, "--out", "current")
    shutil.copytree("current", "earlier")
    config = json.loads(Path("current/config.json").read_text()) | {"format_version": 2}
    del config["architecture"]["shortlist"]
    write("earlier/config.json", json.dumps(config))
    current, earlier = (Threader.from_pretrained(folder).room() for folder in ("current", "earlier"))
    for message in answers["asked"]["context"]:
        assert earlier.add(message) == current.add(message)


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
