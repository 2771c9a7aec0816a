"""Every feature of one conversation, worked out from the feature's name."""

import numpy as np
import pytest

from mars_model.chat.inputs import NOBODY, OUTSIDER
from mars_model.networks.ranker import features
from mars_model.networks.ranker.features import Context, Naming

ME, ANN, BOB = range(3)
# bob, to me; I, to bob, naming ann; ann, to someone who is not here; ann, naming me, on the next day.
CONTEXT = Context(
    speakers=np.array([[BOB, ME, ANN, ANN]]),
    addressees=np.array([[ME, BOB, OUTSIDER, NOBODY]]),
    minutes=np.array([[600, 603, 603, 2043]]),
    naming=Naming(
        by_words=np.array([[[0, 0, 0], [0, 0.9, 0], [0, 0, 0], [0.7, 0, 0]]]),
        by_letters=np.array([[[0, 0, 0], [0, 0.5, 0], [0, 0, 0.2], [0.3, 0, 0]]]),
    ),
)
RESPONSES = Naming(by_words=np.array([[[0, 0, 0.8], [0.6, 0, 0]]]), by_letters=np.array([[[0, 0.1, 0.4], [0.2, 0, 0]]]))


def squashed(*counts):
    return np.log(counts) / 2


def grid(*rows):
    return [list(map(int, row)) for row in rows]


TURNS = {
    "mine": [0, 1, 0, 0],
    "to_me": [1, 0, 0, 0],
    "to_a_candidate": [0, 1, 0, 0],
    "to_an_outsider": [0, 0, 1, 0],
    "names_me": [0, 0, 0, 0.7],
    "nearly_names_me": [0, 0, 0, 0.3],
    "names_a_candidate": [0, 0.9, 0, 0],
    "is_last": [0, 0, 0, 1],
    "recency": [1 / 4, 1 / 3, 1 / 2, 1],
    "age": [3 / 8, 2 / 8, 1 / 8, 0],
    "minutes_ago": squashed(1444, 1441, 1441, 1),
    "in_last_minute": [0, 0, 0, 1],
    "pause_before": squashed(1, 4, 1, 1441),
    "speakers_last": [1, 1, 0, 1],
    "speakers_messages": squashed(1, 1, 2, 2),
    "after_my_last": [0, 0, 1, 1],
    "follows_mine": [0, 0, 1, 0],
    "i_have_spoken": 1,
    "people": squashed(3),
}
TO_ITS_SPEAKER = np.array([[0, 1, 0, 0], [1, 0, 0.9, 0.9], [0, 0, 0, 0], [0, 0.7, 0, 0]])
LINKS = {
    "same_speaker": grid("1000", "0100", "0011", "0011"),
    "to_its_speaker": TO_ITS_SPEAKER,
    "from_its_addressee": TO_ITS_SPEAKER.T,
    "same_addressee": grid("1000", "0100", "0000", "0000"),
    "itself": grid("1000", "0100", "0010", "0001"),
    "just_after": grid("0000", "1000", "0100", "0010"),
    "just_before": grid("0100", "0010", "0001", "0000"),
    "after": grid("0000", "1000", "1100", "1110"),
    "distance": np.divide(grid("0123", "1012", "2101", "3210"), 8),
}
ROLES = {  # a row each for an outsider, ann and bob
    "they_are_an_outsider": [[1], [0], [0]],
    "their_recency": [[1], [1], [1 / 2]],
    "theirs": grid("0000", "0011", "1000"),
    "to_them": grid("0000", "0000", "0100"),
    "mine": [0, 1, 0, 0],
    "theirs_to_me": grid("0000", "0000", "1000"),
    "mine_to_them": grid("0000", "0000", "0100"),
    "theirs_to_another": grid("0000", "0010", "0000"),
    "mine_to_another": grid("0100", "0100", "0000"),
    "their_last": grid("0000", "0001", "1000"),
    "recency_among_theirs": [[0, 0, 0, 0], [0, 0, 1 / 2, 1], [1, 0, 0, 0]],
    "names_them": [[0, 0, 0, 0], [0, 0.9, 0, 0], [0, 0, 0, 0]],
    "nearly_names_them": [[0, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, 0.2, 0]],
    "mine_naming_them": [[0, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, 0, 0]],
    "theirs_naming_me": [[0, 0, 0, 0], [0, 0, 0, 0.3], [0, 0, 0, 0]],
    "after_their_last": grid("1111", "0000", "0111"),
    "follows_theirs": grid("0000", "0001", "0100"),
    "their_messages": squashed(1, 3, 2)[:, None],
}
OF_RESPONSES = {"nearly_names_me": [0, 0.2], "names_a_candidate": [0.8, 0]}
PAIRS = OF_RESPONSES | {
    "names_them": [[0, 0.6], [0, 0], [0.8, 0]],
    "nearly_names_them": [[0, 0.2], [0.1, 0], [0.4, 0]],
}


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (features.turn_features(CONTEXT), TURNS),
        (features.link_features(CONTEXT), LINKS),
        (features.role_features(CONTEXT), ROLES),
        (features.response_features(RESPONSES), OF_RESPONSES),
        (features.pair_features(RESPONSES), PAIRS),
    ],
)
def test_each_feature_is_what_its_name_says(found, expected):
    assert list(found)[: len(expected)] == list(expected), "their order is part of the run format"
    for name, values in expected.items():
        np.testing.assert_allclose(*np.broadcast_arrays(found[name] * 1.0, values), rtol=1e-6, err_msg=name)
