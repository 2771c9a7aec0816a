import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from mars_corpus.errors import MarsError
from mars_model.embeddings import reopen_embeddings
from mars_model.embeddings.static import PIECES, ROWS, SCALES, StaticVectors


@pytest.fixture(scope="module")
def vectors():
    return StaticVectors()


def test_a_word_is_nearest_to_its_translation(vectors):
    english = vectors.embed(["the dog", "rain", "a train", "Money"], "")
    for translated in (["el perro", "lluvia", "un tren", "Dinero"], ["犬", "雨", "電車", "お金"]):
        assert (vectors.embed(translated, "") @ english.T).argmax(1).tolist() == [0, 1, 2, 3]


def test_any_text_has_a_vector_of_length_1_or_0(vectors):
    lengths = np.linalg.norm(vectors.embed(["", " ", "\U0010fffd", "half \ud83d", "a\0b", "word " * 9999], ""), axis=1)
    assert all(min(length, abs(length - 1)) < 0.01 for length in lengths)
    assert (lengths[0], round(lengths[-1])) == (0, 1)


def test_a_worker_is_not_sent_the_table(vectors):
    sent = pickle.dumps(vectors)
    assert len(sent) < 1000
    np.testing.assert_array_equal(pickle.loads(sent).embed(["hello"], ""), vectors.embed(["hello"], ""))


def test_other_or_damaged_vectors_are_refused(vectors):
    with pytest.raises(MarsError, match="trained on other vectors"):
        reopen_embeddings({"static": "0" * 40}, Path(), "cpu")
    for name in (PIECES, SCALES):
        shutil.copy(vectors.folder / name, name)
    with (vectors.folder / ROWS).open("rb") as whole:
        Path(ROWS).write_bytes(whole.read(1000))
    with pytest.raises(MarsError, match="Install M-ARS again"):
        StaticVectors(folder=Path())
