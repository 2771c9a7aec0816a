import gzip

import numpy as np
import pytest
import torch

from mars_corpus.errors import MarsError
from mars_model.embeddings.pieces import EncoderVectors, InputVectors
from mars_model.models import Dynamic
from tests.support.logs import write
from tests.support.models import CPU


def embed(files, words, language):
    return Dynamic.open_embeddings(list(map(str, files)), CPU).embed(words, language).tolist()


def test_multicca_and_fasttext_files_give_the_same_vectors():
    multicca = [write("multi.txt", "en:gift 2 0\r\nde:gift 0 2\r\nde:haus -1 0\r\n")]
    fasttext = [
        write("wiki.en.align.vec", ["1 2", "gift 2 0 "]),
        write("wiki.de.align.vec.gz", gzip.compress(b"2 2\ngift 0 2\nhaus -1 0\n")),
    ]
    for files in (multicca, fasttext):
        assert embed(files, ["gift", "Haus", "unknown"], "de") == [[0, 1], [-1, 0], [0, 0]]
        assert embed(files, ["gift", "haus"], "fi") == [[1, 0], [-1, 0]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a 1 2\nb 1", "line 2"),
        ("a 1 2\nb 1 x", "line 2"),
        ("a nan 2", "line 1"),
        ("3 2\na 1 2", "not 3"),
        ("", "0 vectors"),
        (b"\xff\0", "UTF-8"),
    ],
)
def test_a_malformed_file_is_named(content, cause):
    with pytest.raises(MarsError, match=f"bad.vec.*{cause}"):
        embed([write("bad.vec", content)], [], "en")


def test_a_piece_is_encoded_once(encoder, monkeypatch):
    first = EncoderVectors(encoder, CPU).embed(["grub", "zebra", "未知"], "en")
    monkeypatch.setattr(EncoderVectors, "_encode", None)
    assert np.array_equal(EncoderVectors(encoder, CPU).embed(["grub", "zebra", "未知"], "xx"), first)
    assert np.linalg.norm(first.astype(float), axis=1) == pytest.approx(1, abs=0.01)


def test_an_encoder_that_has_changed_is_noticed(encoder):
    with pytest.raises(MarsError, match="has changed"):
        InputVectors(encoder, "cpu", "another revision")


def test_the_sentence_encoder_goes_on_the_device_that_was_asked_for(encoder):
    vectors = EncoderVectors(encoder, CPU)
    vectors.__dict__.pop("_encoder", None)
    vectors.device = torch.device("meta")
    assert vectors._encoder.device.type == "meta"
