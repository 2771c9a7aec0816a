import numpy as np
import pytest

from mars_model.data.samples import load_samples
from mars_model.training import train
from tests.support.logs import TOPICS, write
from tests.support.models import write_encoder, write_translator


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def translator(tmp_path_factory):
    return write_translator(tmp_path_factory.mktemp("translator"))


@pytest.fixture(scope="session")
def vector_file(tmp_path_factory):
    words = [*TOPICS, "the", "you", "ich", "che"]
    rows = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    lines = [f"en:{word} {' '.join(map(str, row))}" for word, row in zip(words, rows, strict=True)]
    return str(write(tmp_path_factory.mktemp("vectors") / "multicca.txt", lines))


@pytest.fixture(scope="session")
def run(release, vector_file, tmp_path_factory):
    return train(
        release.folder,
        tmp_path_factory.mktemp("trained") / "run",
        embeddings=[vector_file],
        batch_size=16,
        max_epochs=8,
    )


@pytest.fixture(scope="session")
def samples(release):
    return load_samples(release, "en", "test")
