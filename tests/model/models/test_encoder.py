"""What is particular to the fine-tuned encoder. test_models.py has what holds for every model."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from mars_model import Selector, store
from mars_model.models import Encoder
from mars_model.models.encoder.attention import in_a_row
from mars_model.training.methods import Stage
from mars_model.training.selection import PreparedRelease, Selection
from mars_model.training.trainer import Trainer
from tests.support.commands import refuses, succeeds
from tests.support.hub import Hub
from tests.support.logs import tree, write
from tests.support.models import CPU, write_encoder

# With these off, the encoder is all that tells two texts of like length apart.
READS_ONLY = {"overlap": False, "coverage": False, "ngrams": False}
WITHOUT_DROPOUT = {"dropout": 0.0, "meaning_dropout": 0.0, "message_dropout": 0.0}
QUICK = "--target", "en", "--max-steps", 2, "--validation-samples", 8
ASKED = {
    "context": [{"speaker": "ann", "text": "grub fails"}, {"speaker": "cyd", "text": "samba is slow"}],
    "speaker": "bob",
    "responses": ["grub samba", "samba grub"],
}


@pytest.fixture
def command(release):
    return "mars-model", "train", "--dataset", release.folder, "--model", "encoder", *QUICK, "--out", "run"


def test_it_fits_a_small_set_by_what_the_encoder_reads(release, encoder):
    torch.manual_seed(0)
    model = Encoder(
        Encoder.open_embeddings([encoder], CPU),
        Encoder.Config(**READS_ONLY, **WITHOUT_DROPOUT, tokens=12, attention_width=16),
    )
    settings = replace(
        model.settings, batch_size=8, neighbours=1, max_epochs=100, max_steps=60, learning_rate=0.01, encoder_rate=0.002
    )
    task = Selection(model, PreparedRelease(release, model.embeddings), ("en",), settings)
    trainer = Trainer(task, Stage("train", ("en",)), settings)
    step = trainer.feeder(trainer.steps(0), 0)[0]
    inputs, gathered, addressee = step.rounds[0][0].gathered

    def right():
        chosen = model(inputs, gathered).pairs.flatten(1).argmax(1).numpy()
        return (chosen == addressee.clip(0) * inputs.responses.shape[1]).sum()

    assert right() <= 2
    for _ in range(settings.max_steps):
        trainer.step(step)
    assert right() == 8
    model.encoder = model.embeddings.load(None)  # as it was before
    assert right() < 8


def test_the_encoders_weights_move_at_a_rate_of_their_own(command, encoder):
    succeeds(*command, "--encoder", encoder, "--encoder-rate", 1e-6, "--learning-rate", 0.01)
    pretrained, tuned = load_file(f"{encoder}/model.safetensors"), load_file(f"run/{store.WEIGHTS}")
    for name, weights in pretrained.items():
        if name.startswith(("pooler", "embeddings.word")):
            assert f"encoder.{name}" not in tuned
        else:
            assert 0 < (tuned[f"encoder.{name}"] - weights).abs().max() < 1e-5
    assert tuned["cross_attention.turn.weight"].abs().max() > 1e-3  # it starts at 0


def test_it_reads_word_order_and_encodes_each_message_once_whatever_the_candidates(command, encoder):
    succeeds(*command, "--encoder", encoder)
    selector, read = Selector.from_pretrained("run"), []
    selector.run.model.encoder.register_forward_pre_hook(lambda _, given: read.append(len(given[0])))
    selector.predict(ASKED | {"responses": [f"reply {number}" for number in range(10)]})
    assert sum(read) == 2 + 10

    model = Encoder(selector.run.model.embeddings, Encoder.Config(**READS_ONLY))
    selector.run.model = model
    first, second = selector.predict(ASKED | {"responses": ["grub on samba", "samba on grub"]})["responses"]
    assert first["probability"] != second["probability"]


@pytest.mark.parametrize("kind", ["DistilBert", "XLMRoberta", "DebertaV2", "ModernBert"])
def test_any_bert_like_encoder_trains_cut_to_its_first_layers(command, kind):
    succeeds(*command, "--encoder", write_encoder(Path("pretrained"), kind, layers=2), "--encoder-layers", 1)
    names = " ".join(load_file(f"run/{store.WEIGHTS}"))
    assert ".0." in names.partition("encoder.")[2]
    assert not [name for name in names.split() if name.startswith("encoder.") and ".1." in name]
    assert Selector.from_pretrained("run").predict(ASKED)["addressee"] in ("ann", "cyd")


def test_an_encoder_from_the_hub_is_tuned_and_goes_back_there(release, encoder):
    program = f"""
import json, huggingface_hub
from mars_model import Selector
from mars_model.training import train
huggingface_hub.create_repo("us/tiny")
huggingface_hub.upload_folder(repo_id="us/tiny", folder_path={encoder!r})
run = train({str(release.folder)!r}, "run", model="encoder", embeddings=["us/tiny"], max_steps=2)
Selector.from_pretrained(run).push_to_hub("us/tuned")
print(json.dumps([Selector.from_pretrained(name).predict({ASKED}) for name in (run, "us/tuned")]))
"""
    with Hub() as hub:
        here, there = json.loads(subprocess.check_output([sys.executable, "-c", program], env=hub.environment("home")))
    assert here == there
    assert "Fine-tuned from `us/tiny`" in Path("run", store.CARD).read_text()


def with_config(folder, **changes):
    path = Path(folder, "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def without_a_layer(folder):
    weights = load_file(f"{folder}/model.safetensors")
    save_file({name: one.clone() for name, one in weights.items() if "layer.0" not in name}, f"{folder}/other")
    Path(folder, "other").replace(f"{folder}/model.safetensors")


FAULTS = {
    "is a gpt2 model": lambda folder: transformers.GPT2Config().save_pretrained(folder),
    "is a bart model": lambda folder: transformers.BartConfig().save_pretrained(folder),
    "need no code of its own": lambda folder: with_config(folder, model_type="new", auto_map={"AutoConfig": "a.B"}),
    "read the config.json": lambda folder: Path(folder, "config.json").unlink(),
    "pickles are never loaded": lambda folder: Path(folder, "model.safetensors").rename(f"{folder}/pytorch_model.bin"),
    "read the weights": lambda folder: write(f"{folder}/model.safetensors", b"cut short"),
    "lacks the weights": without_a_layer,
    "tokenizer": lambda folder: [path.unlink() for path in Path(folder).glob("tokenizer*")],
    "GB of memory": lambda folder: with_config(folder, vocab_size=10**11),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_encoder_is_refused(command, encoder, cause):
    FAULTS[cause](shutil.copytree(encoder, "bad"))
    assert cause in refuses(*command, "--encoder", "bad")
    assert list(tree(Path("run"))) in ([], [store.CONFIG])


def test_options_that_cannot_apply_are_refused(command, encoder, vector_file):
    assert "Could not download nobody/nothing" in refuses(*command, "--encoder", "nobody/nothing")
    assert "no files" in refuses(*command, "--encoder", vector_file)
    assert "more than the 1 of" in refuses(*command, "--encoder", encoder, "--encoder-layers", 2)
    assert "has no encoder_layers" in refuses(*command, "--model", "ranker", "--encoder-layers", 2)
    assert "fine-tunes no encoder" in refuses(*command, "--model", "ranker", "--encoder-rate", 0.1)
    succeeds(*command, "--encoder", encoder)  # the same --out is still free


def test_a_step_that_does_not_fit_is_refused_and_accumulating_cures_it(command, encoder, monkeypatch):
    monkeypatch.setattr("mars_model.models.memory.CONTAINER_LIMIT", write("limit", "1000000000"))
    monkeypatch.setattr("mars_model.models.encoder.model.KEPT_FOR_BACKWARD", 6_000)
    assert "--accumulate" in refuses(*command, "--encoder", encoder)
    succeeds(*command, "--encoder", encoder, "--accumulate", 16)


def test_a_failed_allocation_is_explained(command, encoder, monkeypatch):
    monkeypatch.setattr(Encoder, "loss", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    assert "does not fit in the device's memory. Raise --accumulate" in refuses(*command, "--encoder", encoder)


@given(st.lists(st.integers(0, 4), min_size=3, max_size=3), st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_a_row_has_each_texts_tokens_in_order(lengths, texts):
    lengths, texts = np.array(lengths), np.reshape(texts, (2, 2))
    starts = lengths.cumsum() - lengths
    row = in_a_row(texts, starts, lengths)
    for (sample, column), text in np.ndenumerate(texts):
        own = row.tokens[sample, row.members[sample, :, column] == 1]
        assert own.tolist() == list(range(starts[text], starts[text] + lengths[text]))
