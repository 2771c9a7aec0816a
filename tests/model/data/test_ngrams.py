import re
from itertools import groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from mars_model.data.ngrams import BASE, BITS, LETTER_SIZES, MIX, SHAPE_SIZES, ngram_sets, shape_of


def column(number):
    return (number * int(MIX)) % 2**64 >> 64 - BITS


def word_column(word):
    return column(sum(ord(letter) * int(BASE) ** place for place, letter in enumerate(word)))


def window_columns(text, sizes):
    windows = {text[at : at + size] for size in sizes for at in range(len(text) - size + 1)}
    return {
        column(sum(code * int(BASE) ** place for place, code in enumerate([*map(ord, one[::-1]), 1])))
        for one in windows
    }


def plain_ngram_sets(text):
    shapes = "".join(
        shape * min(len(list(run)), 1 if shape == "a" else 2) for shape, run in groupby(map(shape_of, text))
    )
    return [
        set(map(word_column, re.findall(r"[^\W_]+", text.lower()))),
        window_columns(f" {text.lower()} ", LETTER_SIZES),
        window_columns(f"\0{shapes}\0", SHAPE_SIZES),
    ]


@given(st.lists(st.text("abABé1я请 .!_", min_size=1, max_size=12), min_size=1, max_size=4))
def test_the_ngrams_are_the_plain_ones(texts):
    for at, text in enumerate(texts):
        assert [set(matrix[at].indices) for matrix in ngram_sets(texts)] == plain_ngram_sets(text)


@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_a_text_has_the_same_ngrams_in_any_company(texts):
    for at, text in enumerate(texts):
        for together, alone in zip(ngram_sets(texts), ngram_sets([text]), strict=True):
            assert together[at].indices.tolist() == alone.indices.tolist()


def test_ngrams_tell_words_from_ways_of_typing():
    texts = ["Grub fails...", "FAILS, grub", "Samba works..."]
    words, _, shapes = ((matrix @ matrix.T).toarray() for matrix in ngram_sets(texts))
    assert words[0].tolist() == [2, 2, 0]
    assert shapes[0, 2] == shapes[0, 0] > shapes[0, 1]
    assert np.array_equal(ngram_sets(["grub"])[0].indices, [140265]), "stored runs depend on these hashes"
