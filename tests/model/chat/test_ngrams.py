import re
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from mars_model.chat.ngrams import BASE, BITS, KINDS, LETTER_SIZES, MIX, SHAPE_SIZES, ngrams_of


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


def shape_of(character):
    if character.isalpha():
        return "A" if character.isupper() else "e" if 0x7F < ord(character) < 0x250 else "a"
    return "0" if character.isdigit() else character


def plain_ngram_sets(text):
    shapes = "".join(
        shape * min(len(list(run)), 1 if shape == "a" else 2) for shape, run in groupby(map(shape_of, text))
    )
    return [
        set(map(word_column, re.findall(r"[^\W_]+", text.lower()))),
        window_columns(f" {text.lower()} ", LETTER_SIZES),
        window_columns(f"\0{shapes}\0", SHAPE_SIZES),
    ]


def ngram_sets(texts):
    return [
        [set(ngrams[ngrams >> BITS == kind] % 2**BITS) for kind in range(len(KINDS))] for ngrams in ngrams_of(texts)
    ]


@given(st.lists(st.text("abABé1я请 .!_", min_size=1, max_size=12), min_size=1, max_size=4))
def test_the_ngrams_are_the_plain_ones(texts):
    assert ngram_sets(texts) == list(map(plain_ngram_sets, texts))


@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_a_text_has_the_same_ngrams_in_any_company(texts):
    assert ngram_sets(texts) == [ngram_sets([text])[0] for text in texts]


def test_ngrams_tell_words_from_ways_of_typing():
    words, _, shapes = zip(*ngram_sets(["Grub fails...", "FAILS, grub", "Samba works...", "grub"]), strict=True)
    assert words[0] == words[1] and not words[0] & words[2]
    assert shapes[0] == shapes[2] != shapes[1]
    assert words[3] == {140265}, "stored models depend on these hashes"
