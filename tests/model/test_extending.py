"""The examples of docs/architecture.md work as it says."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from mars_model import Selector, Threader, baselines
from mars_model.chat import texts
from mars_model.models import MODELS
from mars_model.store import RUN, THREADS, StoredModel
from mars_model.threads.training import train_threads
from mars_model.training import train
from tests.support.commands import succeeds
from tests.support.threads import write_annotated

CHAT = [{"speaker": "ann", "text": "GRUB FAILS"}, {"speaker": "bob", "text": "which disk?"}]
ASKED = {"context": CHAT, "speaker": "cyd", "responses": ["THE DISK", "samba"]}


def example(heading):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    return re.search(rf"## {heading}\n.*?```python\n(.*?)```", page, re.S)[1]


def test_a_new_model_is_trained_and_used(release, monkeypatch):
    exec(example("Adding a model"), names := {})
    monkeypatch.setitem(MODELS, "recency", names["Recency"])
    train(release.folder, "run", model="recency", max_steps=2)
    assert "recency" in succeeds("mars-model", "evaluate", "run", "--dataset", release.folder)
    assert Selector.from_pretrained("run").predict(ASKED)["addressee"] in ("ann", "bob")


def test_a_new_baseline_is_scored(release, monkeypatch):
    exec(example("Adding a baseline"), names := dict(vars(baselines)))
    monkeypatch.setitem(baselines.BASELINES, "longest", names["longest"])
    scores = json.loads(succeeds("mars-model", "baseline", "--dataset", release.folder, "--json"))
    assert scores[-1]["method"] == "longest"


def test_a_new_feature_reaches_both_models_and_changes_no_stored_one(release, vector_file, monkeypatch):
    def answers():
        room = Threader.from_pretrained().room(selector=Selector.from_pretrained("run"))
        return [room.add(message)["probability"] for message in CHAT] + [
            entry["probability"] for entry in room.rank("cyd", ASKED["responses"])["responses"]
        ]

    def with_the_new_one(given, *more):
        features = text_features(given, *more)
        exec(example("Adding a feature"), {"features": features, "texts": given, "np": np})
        return features

    train(release.folder, "run", embeddings=[vector_file], target=["de"], max_steps=1)
    before, text_features = answers(), texts.text_features
    monkeypatch.setattr(texts, "text_features", with_the_new_one)
    assert answers() == pytest.approx(before, abs=1e-6)

    for kind, old, new, layer in (
        (RUN, "run", train(release.folder, "a", init="run", target=["de"], max_steps=1), "networks.0.texts.rest"),
        (THREADS, None, train_threads([write_annotated("chats", [0])], "b", max_steps=1), "message"),
    ):
        widths = [StoredModel.load(kind, kind.find(one)).weights[f"{layer}.weight"].shape[1] for one in (old, new)]
        assert widths[1] > widths[0]
