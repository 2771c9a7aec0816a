"""The model in the package. A tiny stand-in takes the place of the encoder that it would download."""

import json
import re
from pathlib import Path

import pytest

from mars_model import Selector, store
from mars_model.models.ranker import DEFAULT_ENCODER
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import conversation, tree

pytestmark = pytest.mark.usefixtures("stand_in")
SHIPPED = store.RUN.find(None)


def documents_of(run):
    return store.StoredModel.load(store.RUN, run).documents


def test_it_is_small_and_is_a_ranker_under_the_hard_protocol():
    assert sum(map(len, tree(SHIPPED).values())) <= 12e6
    config = Selector.from_pretrained().run.stored.config
    assert (config["model"], config["data"]["protocol"]) == ("ranker", "hard")
    assert config["vectors"]["encoder"] == DEFAULT_ENCODER


def test_the_readme_example_runs(capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(from mars_model import Selector.*?)```", readme, re.S)
    exec(example, {})
    assert capsys.readouterr().out == "bob the first disk\n"


def test_predict_needs_no_run(run):
    log = formats.irssi("logs", conversation())
    plain, named, other = (
        succeeds("mars-model", "predict", *given, log, "--as", "ann", "--json") for given in ([], ["default"], [run])
    )
    assert plain == named != other
    assert "Give the LOG after it" in refuses("mars-model", "predict", run, "--as", "ann")
    assert "no log missing.log" in refuses("mars-model", "predict", "missing.log", "--as", "ann")
    assert "Give one LOG" in refuses("mars-model", "predict", run, log, log, "--as", "ann")


def test_it_is_scored_and_trained_further_by_its_name(release):
    data = "--dataset", release.folder
    compared = json.loads(succeeds("mars-model", "report", "random", "default", *data, "--languages", "en", "--json"))
    scores = {one["method"]: one["res"] for one in compared if one["candidates"] == 2}
    assert scores["default"] > scores["random"] + 10

    before = tree(SHIPPED)
    succeeds(
        "mars-model", "train", *data, "--init", "default", "--method", "finetune", "--max-steps", 1, "--out", "run"
    )
    assert set(documents_of(SHIPPED).train) < set(documents_of(Path("run")).train)
    assert tree(SHIPPED) == before
