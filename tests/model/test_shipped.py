"""The model in the package."""

import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from mars_model import Selector, store
from mars_model.embeddings.static import StaticVectors
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import conversation, tree

SHIPPED = store.RUN.find(None)


def documents_of(run):
    return store.StoredModel.load(store.RUN, run).documents


def test_it_is_small_and_is_a_ranker_under_the_hard_protocol():
    assert sum(map(len, tree(SHIPPED).values())) <= 12e6
    config = Selector.from_pretrained().run.stored.config
    assert (config["model"], config["data"]["protocol"]) == ("ranker", "hard")
    assert config["vectors"] == StaticVectors().config()
    assert sum(len(zlib.compress(file)) for file in tree(store.SHIPPED).values()) < 59e6  # a wheel is a zip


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


def test_it_needs_none_of_the_model_extra(release):
    commands = [
        ["predict", str(formats.irssi("logs", conversation())), "--as", "ann", "--candidate", "try grub"],
        ["evaluate", "default", "--dataset", str(release.folder), "--languages", "de"],
        ["report", "partner", "default", "--dataset", str(release.folder), "--languages", "de"],
    ]
    program = f"""import sys
from importlib.machinery import PathFinder
missing, find = "torch transformers tokenizers sentence_transformers psutil".split(), PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in missing else find(name, *more)
from mars_model.cli import main
for command in {commands!r}:
    main(command, standalone_mode=False)"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "try grub" in printed and "ranker" in printed and "partner" in printed


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where can I get something to eat around here?", "There's a decent pizzeria two blocks down."),
        ("Какая завтра погода?", "Обещают снег и сильный мороз."),
        ("¿Tienes mascotas?", "Sí, un perro y dos gatos."),
    ],
)
def test_it_finds_an_answer_by_its_meaning(question, answer):
    others = ["Try restarting the router.", "Сбрось пароль через почту.", "El avión despega a las siete."]
    asked = {"context": [{"speaker": "Ann Lee", "text": question}], "speaker": "bob", "responses": [*others, answer]}
    assert Selector.from_pretrained().predict(asked)["response"] == answer
