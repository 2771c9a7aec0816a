"""What the threads model sees of some new messages and of the window before each. Nothing here looks ahead.

Shapes: M messages, of which the last N are new; P people; K choices. Choice 0 is the message itself, which stands for
starting a thread, and choice k is the k-th message before it. "I" said the new message, and "they" said the choice.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mars_model.data.features import Features, stack
from mars_model.data.overlap import length_and_rarity, share_found, unit_rows, weighed_ngrams
from mars_model.threads.lexicon import Lexicon
from mars_model.threads.turns import LONGEST_SILENCE, WINDOW, Turn

CHOICES = WINDOW + 1
LEARNT_WORDS, LEARNT_OPENINGS, LEARNT_SHAPES = 3_072, 1_024, 4_096  # n-grams that get a vector of their own
BAG_SIZE = LEARNT_WORDS + LEARNT_OPENINGS + LEARNT_SHAPES
RARE_SHAPE = 7.5  # above this IDF, a shape gets no vector
SHORTEST_PREFIX = 3  # of a nick, to be taken for it
NAME_EDGES = "@,:;.!?()<>'\"*，：。！？ "
LOOKS_ADDRESSED = re.compile(r"@\w|[^\s:,]{2,30}:(?!//)")
ANY_OVERLAP_SCALE = 10  # of a cosine, so that it saturates at the least overlap
LONGEST_WAIT = 3_000  # minutes


class Seen(NamedTuple):
    """The network's inputs."""

    bags: sparse.csr_matrix  # [M, BAG_SIZE]
    topics: np.ndarray  # [M, TOPIC_WIDTH]
    messages: np.ndarray  # [M, features]
    pairs: np.ndarray  # [N, K, features]
    same_speaker: np.ndarray  # [N, K, K] among the choices
    possible: np.ndarray  # [N, K]


class Texts(NamedTuple):
    bags: sparse.csr_matrix  # [M, BAG_SIZE]
    topics: np.ndarray  # [M, TOPIC_WIDTH]
    sizes: np.ndarray  # [M, features]
    cosines: Features  # [N, M]
    naming: Features  # [M, P] how far each text names each person


def choices_of(new: int) -> np.ndarray:
    """[N, K] Each choice's place among the M messages."""
    return WINDOW + np.arange(new)[:, None] - np.arange(CHOICES)


def see(turns: Sequence[Turn], lexicon: Lexicon) -> Seen:
    """The first WINDOW turns are not new. Before a chat's start they are PADDING."""
    people = {name: number for number, name in enumerate(dict.fromkeys(turn.speaker for turn in turns))}
    choices = choices_of(len(turns) - WINDOW)
    speakers = np.array([people[turn.speaker] for turn in turns])[choices]
    texts = read_texts(turns, list(people), lexicon)
    possible = np.array([bool(turn.speaker) for turn in turns])[choices]
    same_speaker = speakers[:, :, None] == speakers[:, None]
    pairs = {
        **time_features(turns, choices),
        **speaker_features(same_speaker),
        **address_features(turns, texts.naming, speakers, choices),
        **overlap_features(texts.cosines, choices),
    }
    messages = np.hstack([stack(message_features(turns)), texts.sizes])
    return Seen(texts.bags, texts.topics, messages, stack(pairs), same_speaker, possible)


def read_texts(turns: Sequence[Turn], people: Sequence[str], lexicon: Lexicon) -> Texts:
    words = [turn.text.lower().split() or [""] for turn in turns]
    firsts, lasts = ([some[at].strip(NAME_EDGES) for some in words] for at in (0, -1))
    ngrams = weighed_ngrams([*(turn.text for turn in turns), *firsts, *people], lexicon.idf)
    said, opening, nicks = slice(len(turns)), slice(len(turns), 2 * len(turns)), slice(2 * len(turns), None)
    units = {kind: unit_rows(matrix) for kind, matrix in ngrams.items()}

    own_words = ngrams["words"][said]
    topics = lexicon.topics_of(own_words)
    cosines = {kind: (rows @ rows[WINDOW : len(turns)].T).toarray()[said].T for kind, rows in units.items()}
    cosines["topics"] = topics[WINDOW:] @ topics.T

    keys = np.array([name.lower().strip(NAME_EDGES) for name in people])
    by_letters = share_found(units["letters"], nicks)
    naming = {
        "addresses": np.array([turn.addressee or "@" for turn in turns])[:, None] == np.array(people),
        "names": share_found(units["words"], nicks)[said],
        "nearly_names": by_letters[said],
        "opens_nearly_with": by_letters[opening],
        "opens_with": _calls(firsts, keys),
        "ends_with": _calls(lasts, keys),
    }
    bags = [
        _evenly(lexicon.known(own_words, LEARNT_WORDS)),
        _evenly(lexicon.known(ngrams["words"][opening], LEARNT_OPENINGS)),
        _evenly(_common_shapes(ngrams["shapes"][said])),
    ]
    sizes = np.hstack([length_and_rarity(matrix)[said] for matrix in ngrams.values()])
    return Texts(sparse.hstack(bags, "csr"), topics, sizes, cosines, naming)


def message_features(turns: Sequence[Turn]) -> Features:
    """[M] Each message by itself."""
    silence = np.array([turn.silence for turn in turns])
    texts = [turn.text for turn in turns]
    return {
        "is_addressed": np.array([turn.addressee is not None for turn in turns]),
        "looks_addressed": np.array([bool(LOOKS_ADDRESSED.match(text)) for text in texts]),
        "asks": np.array([any(mark in text for mark in "?？؟") for text in texts]),
        "is_a_command": np.array([text[:1] == "!" for text in texts]),
        "has_a_link": np.array(["://" in text for text in texts]),
        "length": _squashed(np.array([len(text) for text in texts])) - 1,
        "speaker_is_new": silence == LONGEST_SILENCE,
        "speaker_just_spoke": silence == 1,
        "speakers_silence": _squashed(silence) - 1,
    }


def time_features(turns: Sequence[Turn], choices: np.ndarray) -> Features:
    """[N, K] How long ago each choice was."""
    distance = np.arange(CHOICES)[None]
    minutes = np.array([turn.minute for turn in turns])[choices]
    is_timed = np.isfinite(minutes[:, :1] - minutes)
    wait = np.nan_to_num(minutes[:, :1] - minutes).clip(max=LONGEST_WAIT)
    return {
        "is_itself": distance == 0,
        "is_last": distance == 1,
        "recency": (distance > 0) / np.maximum(distance, 1) ** 0.5,
        "distance": _squashed(distance),
        "has_no_time": ~is_timed,
        "in_the_same_minute": is_timed & (wait == 0),
        "minutes_ago": _squashed(wait),
        "freshness": is_timed / (1 + wait / 3),
        "pause_before_mine": _squashed(wait[:, 1:2]),
    }


def speaker_features(same_speaker: np.ndarray) -> Features:
    """[N, K] Who has spoken since each choice."""
    is_earlier = np.arange(CHOICES) > 0
    mine = same_speaker[:, 0] & is_earlier
    theirs_since = (same_speaker & _between()).sum(2)
    mine_since = np.cumsum(mine, 1) - mine
    is_their_last = is_earlier & (theirs_since == 0)
    return {
        "mine": mine,
        "my_last": mine & is_their_last,
        "their_last": is_their_last,
        "their_last_but_one": theirs_since == 1,
        "theirs_since": _squashed(theirs_since),
        "their_messages": _squashed(same_speaker.sum(2)),
        "after_my_last": mine_since == 0,
        "mine_since": _squashed(mine_since),
        "speakers_since": _squashed(np.cumsum(is_their_last, 1)),
        "follows_mine": np.pad(mine[:, 1:], [(0, 0), (0, 1)]),
        "people": _squashed(is_their_last.sum(1, keepdims=True)),
    }


def address_features(turns: Sequence[Turn], naming: Features, speakers: np.ndarray, choices: np.ndarray) -> Features:
    """[N, K] Who has addressed or named whom."""
    new, me = choices[:, :1], speakers[:, :1]
    mine, others = (speakers == me) & (choices != new), speakers != me
    calls = np.max([naming[way] for way in ("addresses", "names", "opens_with", "ends_with")], 0).astype(np.float32)
    among = calls[choices[:, :, None], speakers[:, None]]  # [N, K, K] whether a row's text calls a column's speaker
    among *= speakers[:, :, None] != speakers[:, None]
    i_call_them, calls_me = among[:, 0], among[:, :, 0]
    my_calls = (among * mine[:, :, None]).transpose(0, 2, 1)  # [N, K, K] to a row's speaker, in a column's message
    their_calls = calls_me[:, None] * (speakers[:, :, None] == speakers[:, None])
    my_last = mine & (np.cumsum(mine, 1) == 1)
    addressees = np.array([turn.addressee or "" for turn in turns])[choices]
    return {
        **{f"mine_{way}_them": values[new, speakers] * others for way, values in naming.items()},
        **{f"theirs_{way}_me": values[choices, me] * others for way, values in naming.items()},
        "mine_calls_someone": i_call_them.max(1, keepdims=True),
        "theirs_calls_another": (among * others[:, None]).max(2),
        "both_call_one_person": (among * i_call_them[:, None]).max(2) * (choices != new),
        "same_addressee": (addressees == addressees[:, :1]) & (addressees != "") & (choices != new),
        "i_have_called_them": my_calls.max(2),
        "i_called_them_since": (my_calls * _between()).max(2),
        "my_last_calls_them": (my_calls * my_last[:, None]).max(2),
        "they_have_called_me": their_calls.max(2),
        "they_called_me_since": (their_calls * _between()).max(2),
        "calls_to_me_since": _squashed(np.cumsum(calls_me, 1) - calls_me),
        "calls_to_them_since": _squashed((among.transpose(0, 2, 1) * _between()).sum(2)),
    }


def overlap_features(cosines: Features, choices: np.ndarray) -> Features:
    """[N, K] How alike the two texts are."""
    features = {}
    for kind, values in cosines.items():
        cosine = np.take_along_axis(values, choices, 1) * (np.arange(CHOICES) > 0)
        features[f"{kind}_shared"] = 2 * cosine
        features[f"{kind}_behind_the_best"] = 2 * (cosine.max(1, keepdims=True) - cosine)
        if kind in ("words", "letters"):
            features[f"any_{kind}_shared"] = np.tanh(ANY_OVERLAP_SCALE * cosine)
    return features


@cache
def _between() -> np.ndarray:
    """[K, K] Whether a column's message stands between a row's and the new one."""
    distance = np.arange(CHOICES)
    return (distance > 0) & (distance < distance[:, None])


def _calls(words: Sequence[str], nicks: np.ndarray) -> np.ndarray:
    """[words, nicks] 1 for the nick, and a half for its start."""
    column = np.array([word[: nicks.itemsize] for word in words])[:, None]
    lengths = np.strings.str_len(column)
    is_start = np.strings.startswith(nicks, column) & (lengths >= SHORTEST_PREFIX)
    return np.where((nicks == column) & (lengths > 0), 1, is_start / 2)


def _common_shapes(shapes: sparse.csr_matrix) -> sparse.csr_matrix:
    kept = shapes.data < RARE_SHAPE
    bounds = np.append(0, np.cumsum(kept))[shapes.indptr]
    columns = shapes.indices[kept] % LEARNT_SHAPES
    return sparse.csr_matrix((shapes.data[kept], columns, bounds), (shapes.shape[0], LEARNT_SHAPES))


def _evenly(bags: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each n-gram weighs one over the root of their number."""
    counts = np.diff(bags.indptr)
    bags.data = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    return bags


def _squashed(counts: np.ndarray) -> np.ndarray:
    return np.log1p(counts) / 2
