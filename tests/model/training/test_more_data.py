"""Training on several releases, on messages that address no one, and on chat without times."""

import json
from pathlib import Path

import numpy as np
import pytest

from mars_model import Selector
from mars_model.chat.inputs import NOBODY, OUTSIDER, inputs_of
from mars_model.chat.turns import Turn
from mars_model.data.samples import load_samples
from mars_model.training.unaddressed import Unaddressed
from tests.support.commands import refuses, succeeds
from tests.support.logs import built, conversation, write


def table(name, times):
    """A release whose messages have these times in turn."""
    for folder, seed in (("train", 1), ("dev", 2)):
        turns = enumerate(conversation(seed=f"{name}{seed}"))
        rows = [
            {"time": times[at % len(times)], "speaker": by, "text": text, "addressee": to}
            for at, (_, by, to, text) in turns
        ]
        write(f"{name}/{folder}/talk-{seed}.jsonl", list(map(json.dumps, rows)))
    return built(name, f"{name}-release")


def shown(inputs):
    """One row, in texts."""
    texts = np.array(inputs.texts)
    return [
        array[0].tolist() for array in (texts[inputs.context], inputs.speakers, inputs.addressees, texts[inputs.names])
    ]


def test_an_unaddressed_message_gets_the_context_that_a_room_would_give_it(samples):
    unaddressed, inputs, random = Unaddressed(samples), samples.inputs, np.random.default_rng(0)
    assert len(unaddressed) > 10
    for number, (row, column) in enumerate(zip(unaddressed.rows, unaddressed.columns, strict=True)):
        names = {NOBODY: None, OUTSIDER: "someone"} | dict(enumerate(inputs.texts[name] for name in inputs.names[row]))
        said = zip(inputs.speakers[row], inputs.addressees[row], inputs.context[row], strict=True)
        turns = [Turn(names[by], names[to], inputs.texts[text], "") for by, to, text in said]
        drawn = unaddressed.draw(np.array([number]), random.random((1, 9)))

        assert shown(drawn) == shown(inputs_of(turns[:column], turns[column].speaker, [], len(turns)))
        true, *false = (inputs.texts[text] for text in drawn.responses[0])
        assert (true, None) == (turns[column].text, turns[column].addressee)
        assert not {turn.text for turn in turns[: column + 1] if turn.text} & set(false)


@pytest.mark.parametrize(("times", "minute"), [([None], 0), ([None, "2024-03-01 18:05"], 18 * 60 + 5)])
def test_a_message_without_a_time_takes_its_neighbours(times, minute):
    inputs = load_samples(table("talk", times), "en", "train").inputs
    is_long = (inputs.speakers != NOBODY).sum(1) > 1
    assert set(inputs.minutes[is_long][inputs.speakers[is_long] != NOBODY].tolist()) == {minute}


def test_one_run_trains_on_several_releases(release, hard_release):
    other = table("talk", [None])
    both = "--dataset", release.folder, "--dataset", other.folder
    options = "--target", "de", "--max-epochs", 1, "--unaddressed", 40, "--batch-size", 40
    succeeds("mars-model", "train", *both, *options, "--out", "run")

    stored = Selector.from_pretrained("run").run.stored
    batches = sum(-(-one.rows(language, "train") // 40) for one, language in ((release, "de"), (other, "en")))
    assert stored.history[-1]["validation"].keys() == {"de", "en-2"}
    assert stored.history[-1]["steps"] > batches
    assert other.fingerprint in Path("run/README.md").read_text("utf-8")
    assert set(load_samples(other, "en", "train").hashes) <= set(stored.documents.train)

    assert "a run with other" in refuses("mars-model", "train", *both[:3], release.folder, *options, "--out", "run")
    assert "one release" in refuses("mars-model", "train", *both, "--method", "joint", "--out", "no")
    assert "same --protocol" in refuses("mars-model", "train", *both, "--dataset", hard_release.folder, "--out", "no")
