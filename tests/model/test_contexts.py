"""A release with long contexts, read in part, is the release that a shorter --context would have built."""

import json
from pathlib import Path

import numpy as np
import pytest

from mars_corpus.build import build
from mars_corpus.options import BuildOptions
from mars_model import Selector
from mars_model.data.samples import load_samples
from mars_model.evaluation.splits import ScoredSplit
from tests.support.commands import refuses, succeeds
from tests.support.logs import SPLIT_AT, conversation, tree


@pytest.fixture(scope="module")
def short(logs, tmp_path_factory):
    out = tmp_path_factory.mktemp("short") / "release"
    return build(logs, out, BuildOptions(split_at=SPLIT_AT, context=3), workers=1).release


def scores(*command):
    printed = json.loads(succeeds("mars-model", *command, "--json"))
    return [{key: value for key, value in one.items() if key not in ("context", "fingerprint")} for one in printed]


def test_the_samples_and_rows_are_the_same(release, short, samples):
    cut, built = samples.latest(3), load_samples(short, "en", "test")
    assert (cut.addressee != samples.addressee).any()
    np.testing.assert_array_equal(cut.addressee, built.addressee)
    for name in ("speakers", "addressees", "minutes"):
        np.testing.assert_array_equal(getattr(cut.inputs, name), getattr(built.inputs, name))
    for name in ("context", "names", "responses"):
        np.testing.assert_array_equal(*(np.take(one.inputs.texts, getattr(one.inputs, name)) for one in (cut, built)))
    assert list(ScoredSplit.load(release, context=3).rows("en")) == list(ScoredSplit.load(short).rows("en"))


def test_every_kind_of_scoring_takes_a_context(release, short, run):
    for command in (["evaluate", run], ["baseline", "--method", "random"], ["report", "random", run]):
        cut = scores(*command, "--dataset", release.folder, "--context", 3)
        assert cut == scores(*command, "--dataset", short.folder) != scores(*command, "--dataset", release.folder)
    asking = "mars-model", "llm", "--base-url", "http://127.0.0.1:9", "--model", "any", "--shots", 1, "--dry-run"
    assert succeeds(*asking, "--dataset", release.folder, "--context", 3) == succeeds(
        *asking, "--dataset", short.folder
    )
    succeeds("mars-model", "export", "2016", "--dataset", release.folder, "--context", 3, "--out", "cut")
    succeeds("mars-model", "export", "2016", "--dataset", short.folder, "--out", "built")
    assert tree(Path("cut/en")) == tree(Path("built/en"))


def test_a_run_keeps_to_the_context_that_it_was_trained_with(release, short, vector_file):
    training = "mars-model", "train", "--dataset", release.folder, "--embeddings", vector_file, "--max-steps", 3
    succeeds(*training, "--context", 3, "--out", "run")
    own = scores("evaluate", "run", "--dataset", release.folder)
    assert [one["adr_res"] for one in own] == [
        one["adr_res"] for one in scores("evaluate", "run", "--dataset", short.folder)
    ]
    assert own != scores("evaluate", "run", "--dataset", release.folder, "--context", 15)

    context = [{"speaker": by, "text": text} for _, by, _, text in conversation()]
    whole, end = Selector.from_pretrained("run").predict(
        [{"context": one, "speaker": "zed"} for one in (context, context[-3:])]
    )
    assert whole["addressees"][0] == pytest.approx(end["addressees"][0])
    assert "context 3, not 15" in refuses(*training, "--out", "run")
    assert "build it again with a longer --context" in refuses(*training, "--context", 16, "--out", "other")
