import json
import pickle
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import load_file

from mars_model import store
from mars_model.data.samples import load_samples
from mars_model.models.settings import Settings
from mars_model.runs import Run
from mars_model.store.arrays import read_arrays, write_arrays
from mars_model.training import folders, train, trainer
from mars_model.training.batches import epoch_steps
from mars_model.training.methods import Stage
from mars_model.training.selection import FalseResponses, PreparedRelease, Selection
from tests.support.commands import command_line, refuses, started, succeeds, wait_for
from tests.support.logs import SPLIT_AT, built, tree, write, write_archive

SMALL = {"dynamic": {"state": 8}, "ranker": {"width": 8}, "encoder": {"width": 8, "attention_width": 8, "tokens": 8}}


@pytest.fixture
def quick(release, vector_file, encoder):
    def run(out, model="dynamic", **given):
        pretrained = encoder if model == "encoder" else vector_file
        own = {} if "init" in given else {"embeddings": [pretrained], "architecture": SMALL[model]}
        return train(release.folder, out, model=model, **{"max_epochs": 2} | own | given)

    return run


def weights(run):
    return Path(run, store.WEIGHTS).read_bytes()


@pytest.mark.parametrize(
    ("method", "stages"),
    [
        ("trgonly", {"train": ["de", "it"]}),
        ("enonly", {"pretrain": ["en"]}),
        ("finetune", {"pretrain": ["en"], "finetune": ["de", "it"]}),
        ("joint", {"pretrain": ["en"], "finetune": ["de", "it"], "joint": ["en", "de", "it"]}),
        ("wgan", {"pretrain": ["en"], "finetune": ["de", "it"], "wgan": ["en", "de", "it"]}),
    ],
)
@pytest.mark.parametrize("model", ["dynamic", "encoder"])
def test_each_method_runs_its_stages_and_serves_any_language(quick, release, method, stages, model):
    history = store.read_history(quick("run", model, method=method, target=["de", "it"], max_steps=2))
    assert {entry["stage"]: list(entry["validation"]) for entry in history} == stages
    scores = json.loads(succeeds("mars-model", "evaluate", "run", "--dataset", release.folder, "--json"))
    name = method if model == "dynamic" else f"encoder-{method}".removesuffix("-trgonly")
    assert {(score["method"], score["language"]) for score in scores} == {
        (name, one) for one in ("en", "it", "de", "macro")
    }


def test_wgan_differs_from_joint_by_its_critics_alone(quick):
    joint = weights(quick("joint", method="joint"))
    assert (
        weights(quick("weightless", method="wgan", critic_weight=0)) == joint != weights(quick("wgan", method="wgan"))
    )


def test_init_takes_the_place_of_pretraining(quick):
    assert weights(quick("second", method="finetune", init=quick("first", method="enonly"))) == weights(
        quick("whole", method="finetune")
    )


def test_each_stages_length_follows_its_own_data(quick, monkeypatch):
    monkeypatch.setattr("mars_model.models.ranker.FEWEST_EPOCHS", 1)
    monkeypatch.setattr("mars_model.models.ranker.FEWEST_SAMPLES_SEEN", 400)
    history = store.read_history(quick("run", "ranker", method="finetune", target=["de", "it"], max_epochs=None))
    assert [entry["stage"] for entry in history] == ["pretrain", "pretrain", "finetune"]


@pytest.mark.parametrize("languages", [["en"], ["en", "de"]])
def test_finetuning_from_init_uses_english_that_is_new_to_it(quick, languages):
    start = quick("start", target=["it"], max_steps=1)
    release = built(write_archive("logs", languages=languages), split_at=SPLIT_AT)
    history = store.read_history(
        train(release.folder, "run", model="dynamic", method="finetune", init=start, max_steps=1)
    )
    assert list(history[-1]["validation"]) == languages


def test_tensors_that_were_read_do_not_depend_on_their_file():
    """Windows cannot replace a checkpoint that is still mapped."""
    path = Path("tensors")
    write_arrays(path, {"ones": np.ones(10_000)})
    ones = read_arrays(path)[0]["ones"]
    assert not [part for part in psutil.Process().memory_maps() if part.path == str(path.resolve())]
    assert ones.sum() == 10_000


def test_dynamic_learns(quick):
    history = store.read_history(quick("run", architecture={"state": 32, "words": 1}, max_epochs=8, learning_rate=0.01))
    assert max(entry["validation"]["en"]["res_2"] for entry in history) > 70


def test_training_stops_early_and_keeps_the_best_epoch(quick, release):
    history = store.read_history(quick("run", target=["en"], max_epochs=30, patience=2, learning_rate=0.05))
    best = max(history, key=lambda entry: entry["criterion"])
    assert len(history) == best["epoch"] + 2
    scores = json.loads(
        succeeds("mars-model", "evaluate", "run", "--dataset", release.folder, "--split", "validation", "--json")
    )
    assert scores[0]["adr_res"] == pytest.approx(best["validation"]["en"]["adr_res_2"], abs=0.01)


@pytest.mark.parametrize("model", SMALL)
def test_a_run_that_stops_again_and_again_ends_as_an_unbroken_one(quick, model, monkeypatch):
    given = {"model": model, "method": "wgan", "target": ["de"], "batch_size": 64}
    if model == "encoder":
        given |= {"max_steps": 5, "validate_every": 2, "validation_samples": 8}
    unbroken = weights(quick("unbroken", **given))
    assert weights(quick("other", seed=1, **given)) != unbroken
    save = folders.save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(folders, "save_checkpoint", save_and_stop)
    stops = 0
    while not Path("broken", store.WEIGHTS).exists():
        try:
            quick("broken", **given)
        except KeyboardInterrupt:
            stops += 1
    assert stops > 12
    assert weights("broken") == unbroken
    only_with_vector_files = {store.VECTORS} if model == "encoder" else set()
    assert tree("broken").keys() == set(store.FILES) - only_with_vector_files


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_command_resumes_even_from_a_truncated_checkpoint(release, hard_release, vector_file, how):
    line = (
        "mars-model",
        "train",
        "--embeddings",
        vector_file,
        "--max-epochs",
        4,
        "--target",
        "en",
        "--dataset",
        release.folder,
    )
    workers = int(how == signal.SIGKILL)  # one that outlived the command would keep its stderr open
    with started(*line, "--out", "run", "--workers", workers) as process:
        wait_for(Path("run", store.CHECKPOINT).exists)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert "finish the run" in refuses("mars-model", "evaluate", "run", "--dataset", release.folder)
    assert "other data" in refuses(*line[:-1], hard_release.folder, "--out", "run")
    shutil.copytree("run", "cut")
    write(Path("cut", store.CHECKPOINT), Path("cut", store.CHECKPOINT).read_bytes()[:-100])
    for out in ("run", "cut"):
        succeeds(*line, "--out", out)
    assert weights("run") == weights("cut")


def flat(run):
    return torch.cat([tensor.flatten() for tensor in load_file(f"{run}/{store.WEIGHTS}").values()])


def torchrun(*line):
    launcher = command_line("torchrun", "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--rdzv-backend", "c10d")
    launcher += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1", "-m", "mars_model"]
    subprocess.run([*launcher, *map(str, line)], check=True, timeout=300)


def test_validating_within_an_epoch_adds_to_the_curve_and_changes_no_step(quick):
    plain, often = (
        store.read_history(quick(f"run-{every}", target=["en"], validate_every=every)) for every in (None, 2)
    )
    per_epoch = plain[0]["steps"]
    steps = [*range(2, per_epoch, 2), per_epoch]
    assert [entry["steps"] for entry in often] == [*steps, *(per_epoch + step for step in steps)]
    assert often[-1]["validation"] == plain[-1]["validation"]


def test_accumulating_gives_the_steps_of_whole_batches(quick):
    given = {"method": "joint", "target": ["de"], "max_steps": 2, "batch_size": 7}
    assert (flat(quick("whole", **given)) - flat(quick("parts", accumulate=3, **given))).abs().mean() < 1e-6


@pytest.mark.parametrize("model", SMALL)
def test_workers_change_nothing_and_are_sent_no_weights(quick, release, model):
    assert weights(quick("alone", model, max_steps=3)) == weights(quick("helped", model, max_steps=3, workers=1))
    trained = Run.load(Path("alone"), "cpu:0").model
    task = Selection(trained, PreparedRelease(release, trained.embeddings), ("en",), trained.settings)
    assert b"_rebuild_parameter" not in pickle.dumps(task.gather)


def test_two_processes_tune_an_encoder_with_critics_in_rounds(release, encoder):
    line = ["train", "--dataset", release.folder, "--model", "encoder", "--encoder", encoder, "--method", "wgan"]
    torchrun(*line, "--target", "de", "--max-steps", 2, "--batch-size", 3, "--accumulate", 2, "--out", "run")
    assert [entry["stage"] for entry in store.read_history(Path("run"))] == ["pretrain", "finetune", "wgan"]


def test_two_processes_train_as_one_does(release, vector_file):
    line = [
        "train",
        "--dataset",
        release.folder,
        "--model",
        "dynamic",
        "--embeddings",
        vector_file,
        "--method",
        "joint",
    ]
    line += ["--target", "de", "--max-steps", 2, "--batch-size", 7]
    torchrun(*line, "--accumulate", 2, "--out", "two")
    succeeds("mars-model", *line, "--out", "one")
    assert (flat("one") - flat("two")).abs().mean() < 1e-6  # a step moves each weight by about 1e-3


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--target", "fr"], "no train samples in fr"),
        (["--method", "joint", "--target", "en"], "both a source and a target"),
        (["--embeddings", "missing.vec"], "no vector file"),
        (["--embeddings", "nobody/nothing"], "Could not download nobody/nothing"),
        (["--device", "cuda:7"], "no device"),
        (["--out", "mine"], "other than a run"),
    ],
)
def test_bad_input_is_refused_before_any_work(release, more, cause):
    write("mine/notes.txt", "mine")
    assert cause in refuses("mars-model", "train", "--dataset", release.folder, "--out", "run", *more)
    assert list(tree(".")) == ["mine/notes.txt"]


def test_a_missing_torch_is_named(monkeypatch):
    monkeypatch.setattr("mars_model.extras.find_spec", lambda name: None)
    assert ".[model]" in refuses("mars-model", "train", "--out", "run")


def test_an_epoch_has_every_sample_once():
    steps = epoch_steps(Stage("a", ("en", "de")), {"en": 101, "de": 5}, Settings(), np.random.default_rng(0))
    seen = sorted((language, row) for step in steps for language, rows in step for row in rows)
    assert seen == sorted([*(("en", row) for row in range(101)), *(("de", row) for row in range(5))])


@pytest.mark.parametrize("protocol", ["hard", "speaker"])
def test_fresh_false_responses_keep_the_protocol(protocol):
    release = built(write_archive("logs", 2, ["en"], length=200), split=(100, 0, 0), protocol=protocol)
    samples = load_samples(release, "en", "train")
    rows, speakers = np.arange(len(samples)), samples.inputs.names[:, 0]
    first, second = (FalseResponses(samples, protocol).draw(rows, 9, 4, np.random.default_rng(seed)) for seed in (0, 1))
    assert (first != second)[:, 1:].mean() > 0.5
    for row, (true, *false) in zip(rows, first, strict=True):
        alike = (samples.documents == samples.documents[row]) & ((speakers == speakers[row]) | (protocol == "hard"))
        assert true == samples.true_responses[row]
        assert not set(false) & {true, *samples.inputs.context[row]}
        assert set(false) <= set(samples.inputs.responses[alike].ravel())
