"""A model's folder, of either kind, notices damage, and the command that made it mends it."""

import json
from pathlib import Path

import pytest

from mars_model.store import CONFIG, DOCUMENTS, WEIGHTS
from tests.support.commands import refuses, succeeds
from tests.support.logs import write, write_day
from tests.support.threads import write_annotated

DAMAGES = [
    (WEIGHTS, lambda content: content[:-100]),
    (WEIGHTS, lambda content: content[:-100] + b"\x01" * 100),
    (DOCUMENTS, lambda content: b""),
]


@pytest.fixture(params=["run", "threads model"])
def commands(request, release, vector_file):
    """One that trains a model, and one that uses it."""
    log = write_day("logs")
    if request.param == "run":
        training = "train", "--dataset", release.folder, "--embeddings", vector_file, "--target", "de"
        using = "predict", "model", log, "--as", "ann"
    else:
        training, using = ("train-threads", write_annotated("chats", [0])), ("threads", log, "--model", "model")
    return ("mars-model", *training, "--max-steps", 1, "--out", "model"), ("mars-model", *using)


def test_a_damaged_model_is_refused_and_its_command_trains_it_again(commands):
    training, using = commands
    succeeds(*training)
    answers = succeeds(*using)
    for name, damage in DAMAGES:
        write(Path("model", name), damage(Path("model", name).read_bytes()))
        assert f"{name} does not match its checksum" in (refusal := refuses(*using))
        assert f"`mars-model {training[1]}`" in refusal
        succeeds(*training)
        assert succeeds(*using) == answers


def test_a_model_of_a_later_format_asks_for_an_upgrade(commands):
    training, using = commands
    succeeds(*training)
    write(Path("model", CONFIG), json.dumps(json.loads(Path("model", CONFIG).read_text()) | {"format_version": 99}))
    assert "newer version" in refuses(*using)
    assert "newer version" in refuses(*training)
