"""Finding names in text of any script."""

from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.documents.names import TOKEN, fold, words_of

PIECES = ["Ann", "bob_2", "İpek", "Иван", "Ｚｏｅ", "e\u0301", "田中", "か\u3099", "राम", "<email>", *" \n\xa0,.'-@_<"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_words_that_rule_a_text_out_hold_every_token_that_a_name_could_be_known_by(text):
    tokens = map(fold, TOKEN.findall(text))
    assert {token for token in tokens if token[0].isalnum()} <= set(words_of(text))
