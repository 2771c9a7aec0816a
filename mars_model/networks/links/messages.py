"""What the threads model reads in each message by itself. This is worked out once, when the message arrives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mars_model.chat.features import Features, log_scaled, stack
from mars_model.chat.ngrams import SHAPES
from mars_model.chat.overlap import Bag, Ngrams
from mars_model.chat.texts import Description
from mars_model.chat.turns import LONGEST_SILENCE, Turn
from mars_model.networks.links.lexicon import Lexicon

LEARNT_WORDS, LEARNT_OPENINGS, LEARNT_SHAPES = 3_072, 1_024, 4_096  # n-grams that get a vector of their own
BAG_SIZE = LEARNT_WORDS + LEARNT_OPENINGS + LEARNT_SHAPES
RARE_SHAPE = 7.5  # above this IDF, a shape gets no vector
NAME_EDGES = "@,:;.!?()<>'\"*，：。！？ "
LOOKS_ADDRESSED = re.compile(r"@\w|[^\s:,]{2,30}:(?!//)")
QUESTION_MARK = re.compile("[?？؟]")


class Described(NamedTuple):
    """What later messages are compared with."""

    turn: Turn
    text: Description
    opening: Description  # of its first word
    nick: Description
    first_word: str
    last_word: str
    topic: np.ndarray


class Messages(NamedTuple):
    """What the network makes each message's vector of."""

    bags: list[Bag]
    topics: np.ndarray  # [messages, TOPIC_WIDTH]
    features: np.ndarray  # [messages, features]


def describe(turns: Sequence[Turn], lexicon: Lexicon) -> tuple[list[Described], Messages]:
    words, count = [turn.ends.lower().split() or [""] for turn in turns], len(turns)
    firsts, lasts = ([some[at].strip(NAME_EDGES) for some in words] for at in (0, -1))
    described = lexicon.rarity.describe([*(turn.ends for turn in turns), *firsts, *(turn.speaker for turn in turns)])
    texts, openings, nicks = described[:count], described[count : 2 * count], described[2 * count :]

    said, opened = Ngrams.of(texts), Ngrams.of(openings)
    ranks, opening_ranks, topics = lexicon.ranks(said), lexicon.ranks(opened), lexicon.topics_of(said)
    is_common_shape = (said.kinds == SHAPES) & (said.idfs < RARE_SHAPE)
    bags = [
        said.bag(ranks < LEARNT_WORDS, ranks),
        opened.bag(opening_ranks < LEARNT_OPENINGS, LEARNT_WORDS + opening_ranks),
        said.bag(is_common_shape, LEARNT_WORDS + LEARNT_OPENINGS + said.ngrams % LEARNT_SHAPES),
    ]
    features = np.concatenate([stack(message_features(turns)), [text.features for text in texts]], 1)
    return list(map(Described, turns, texts, openings, nicks, firsts, lasts, topics)), Messages(bags, topics, features)


def message_features(turns: Sequence[Turn]) -> Features:
    """[messages] The features of chat/texts.py follow these, and a new one belongs there."""
    silence = np.array([turn.silence for turn in turns])
    texts = [turn.ends for turn in turns]
    return {
        "is_addressed": np.array([turn.addressee is not None for turn in turns]),
        "looks_addressed": np.array([bool(LOOKS_ADDRESSED.match(text)) for text in texts]),
        "asks": np.array([bool(QUESTION_MARK.search(text)) for text in texts]),
        "is_a_command": np.array([text[:1] == "!" for text in texts]),
        "has_a_link": np.array(["://" in text for text in texts]),
        "length": log_scaled(np.array([len(text) for text in texts])) - 1,
        "speaker_is_new": silence == LONGEST_SILENCE,
        "speaker_just_spoke": silence == 1,
        "speakers_silence": log_scaled(silence) - 1,
    }
