"""Cutting words into pieces."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mars_model.chat.pieces import WORD_START, Pieces

SPELLINGS = st.lists(st.from_regex(f"{WORD_START}?[ab]{{1,6}}", fullmatch=True), unique=True)


@given(SPELLINGS, st.text("abc", min_size=1, max_size=20))
def test_a_word_is_cut_at_the_longest_piece_first(spellings, word):
    spellings = ["", *spellings]
    lines = np.frombuffer("\n".join(spellings).encode(), np.uint8)
    pieces = Pieces(lines, np.zeros((len(spellings), 1), np.int8), np.ones(len(spellings)))

    expected, rest = [], WORD_START + word
    while rest:
        longest = max(filter(rest.startswith, spellings), key=len)
        if longest or rest[0] != WORD_START:
            expected.append(spellings.index(longest))
        rest = rest[len(longest) or 1 :]
    assert pieces.of(word) == expected
