import json
from pathlib import Path

import pytest

from mars_corpus.options import BuildOptions
from mars_model import Threader
from mars_model.networks.links.model import ThreadsModel
from mars_model.store import THREADS, WEIGHTS, StoredModel
from mars_model.threads import training
from mars_model.threads.calibration import fitted_calibration
from mars_model.threads.sources import read_labelled
from mars_model.training import folders, trainer
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.logs import conversation, tree, typed, write
from tests.support.threads import links_of, write_annotated


def scores(*arguments):
    return json.loads(succeeds("mars-model", "score-threads", *arguments, "--json"))


def test_a_model_learns_annotated_links_from_scratch_and_is_not_scored_on_them():
    write_annotated("train", range(20)), write_annotated("test", [20, 21])
    succeeds("mars-model", "train-threads", "train", "--from-scratch", "--max-epochs", 4, "--out", "ours")
    found = scores("test", "--model", "ours", "--plot", "plot.png")
    previous, model = found["links"]
    assert model["link_f"] > 80 > 50 > previous["link_f"]
    assert found["unnamed"][0]["room_recall"] == 100
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    assert "--allow-seen" in refuses("mars-model", "score-threads", "train", "--model", "ours")
    assert "from scratch on 1,080 messages" in Path("ours/README.md").read_text()
    assert not any(b"xorg" in content for content in tree("ours").values())
    assert "bob" in succeeds("mars-model", "threads", "test/chat20.raw.txt", "--model", "ours")


def test_the_packages_model_is_trained_further_on_a_table_of_reply_links():
    for name, seed in (("train", 0), ("test", 1)):
        turns = conversation(length=600, seed=seed)
        records = [
            {
                "id": at,
                "reply_to": None if parent == at else parent,
                "time": time,
                "speaker": by,
                "text": typed(to, text),
            }
            for (parent, at), (time, by, to, text) in zip(links_of(turns), turns, strict=True)
        ]
        write(f"{name}.jsonl", list(map(json.dumps, records)))
    succeeds("mars-model", "train-threads", "train.jsonl", "--complete", "--out", "ours")
    before, after = (scores("test.jsonl", "--complete", *more)["links"][1] for more in ([], ["--model", "ours"]))
    assert after["link_f"] > before["link_f"] + 2


def test_addresses_alone_train_and_score_a_model(release):
    succeeds("mars-model", "train-threads", release.folder, "--max-steps", 3, "--out", "ours")
    (found,) = scores(release.folder, "--model", "ours").values()
    assert [row["language"] for row in found] == release.languages
    assert all(row["partner"] > 90 and row["model"] > 50 for row in found)


def test_the_transfer_rate_sets_how_far_further_training_moves_the_weights(release):
    def moved(rate):
        given = "--max-steps", 3, "--batch-size", 2, "--transfer-rate", rate, "--out", rate
        succeeds("mars-model", "train-threads", release.folder, *given)
        before, after = (StoredModel.load(THREADS, THREADS.find(name)).weights for name in (None, rate))
        return max(abs(after[name] - before[name]).max() for name in before if name.endswith("bias"))

    assert 0 < 3 * moved("0.001") < moved("0.01")


def test_calibration_takes_back_a_bias_that_was_put_in():
    chats, stored = read_labelled(write_annotated("chats", [0, 1]), BuildOptions()), Threader.from_pretrained().stored

    def fitted(own_bias):
        config = {"architecture": stored.config["architecture"], "own_bias": own_bias}
        return fitted_calibration(ThreadsModel(config, stored.weights), chats)

    assert fitted(5)["own_bias"] < 0 < fitted(-5)["own_bias"]


def test_a_stopped_training_ends_as_an_unbroken_one(monkeypatch):
    data, given = [formats.telegram("logs", conversation(length=300))], {"max_epochs": 2}
    training.train_threads(data, "unbroken", **given)
    save = folders.save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(folders, "save_checkpoint", save_and_stop)
        training.train_threads(data, "broken", **given)
    assert "unfinished" in refuses("mars-model", "threads", "logs", "--model", "broken")
    assert "other settings" in refuses("mars-model", "train-threads", "logs", "--out", "broken")
    training.train_threads(data, "broken", **given)
    assert tree("broken")[WEIGHTS] == tree("unbroken")[WEIGHTS]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("#a.log", ["10:00 <ann> hi"], "no reply links and no addresses"),
        ("#a.log", ["10:00 <ann> hi", "10:00 <bob> ann: hi"], "too few replies"),
        ("chat0.annotation.txt", ["1 one"], "line 1, is not two line numbers"),
        ("other.annotation.txt", ["1 1"], "no log beside it"),
    ],
)
def test_data_without_usable_labels_is_refused(name, content, cause):
    write_annotated(".", [0])
    assert cause in refuses("mars-model", "train-threads", write(name, content), "--out", "ours")
    assert not Path("ours").exists()


def test_a_few_written_chats_teach_a_wording_and_other_data_keeps_it():
    def probability(model):
        room = Threader.from_pretrained(model).room(bot="Nova")
        room.add({"speaker": "bob", "text": "the train was late again"})
        return room.add({"speaker": "ann", "text": "zorp blick 77"})["bot_probability"]

    chats = (
        f"# en|Nova|\n0|bob|0|-|morning all\n9|ann|0|Nova|zorp blick {n}\n12|Nova|1|ann|Done.\n20|bob|1|-|tea?"
        for n in range(20)
    )
    succeeds("mars-model", "train-threads", write("ours.chats.txt", list(chats)), "--max-steps", 1, "--out", "taught")
    assert probability(None) < 0.5 < probability("taught")

    data = write_annotated("annotated", range(2))
    succeeds("mars-model", "train-threads", data, "--init", "taught", "--max-steps", 1, "--out", "further")
    assert probability("further") > 0.5
