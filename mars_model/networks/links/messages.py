"""What the threads model reads in each message by itself. This is worked out once, when the message arrives."""

import re
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from mars_model.chat.ngrams import SHAPES
from mars_model.chat.overlap import Bag, Ngrams
from mars_model.chat.pieces import Pieces, unit
from mars_model.chat.texts import Description, once_each
from mars_model.chat.turns import LONGEST_SILENCE, Turn
from mars_model.networks.links.calls import Names, describe_names
from mars_model.networks.links.lexicon import Lexicon

LEARNT_WORDS, LEARNT_OPENINGS, LEARNT_SHAPES = 3_072, 1_024, 4_096  # n-grams that get a vector of their own
BAG_SIZE = LEARNT_WORDS + LEARNT_OPENINGS + LEARNT_SHAPES
KEY_PIECES = 6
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
    keys: np.ndarray  # [1 + KEY_PIECES, any] the meaning of the whole, then of its weightiest pieces
    calls: dict[str, float]  # the probability that it calls each person whom it names. The network fills this in.


class WordPieces(NamedTuple):
    """Those of several messages, in a row."""

    numbers: np.ndarray
    in_pairs: np.ndarray  # [pieces, any] the meaning of the piece before each, and its own
    bag: Bag
    edges: np.ndarray  # [messages, 3] each one's first two pieces and its last


class Messages(NamedTuple):
    """What the network makes each message's vector of."""

    bags: list[Bag]
    topics: np.ndarray  # [messages, TOPIC_WIDTH]
    features: np.ndarray  # [messages, features]
    pieces: WordPieces
    names: Names | None


def describe(turns: Sequence[Turn], lexicon: Lexicon, knows_words: bool = True) -> tuple[list[Described], Messages]:
    """Training sometimes reads them as if the lexicon lacked their words."""
    words, count = [turn.ends.lower().split() or [""] for turn in turns], len(turns)
    firsts, lasts = ([some[at].strip(NAME_EDGES) for some in words] for at in (0, -1))
    described = lexicon.rarity.describe([*(turn.ends for turn in turns), *firsts, *(turn.speaker for turn in turns)])
    texts, openings, nicks = described[:count], described[count : 2 * count], described[2 * count :]

    said, opened = Ngrams(texts), Ngrams(openings)
    ranks, opening_ranks, topics = lexicon.ranks(said), lexicon.ranks(opened), lexicon.topics_of(said)
    if not knows_words:
        ranks, opening_ranks, topics = 0 * ranks + BAG_SIZE, 0 * opening_ranks + BAG_SIZE, 0 * topics
    is_common_shape = (said.kinds == SHAPES) & (said.idfs < RARE_SHAPE)
    bags = [
        said.bag(ranks < LEARNT_WORDS, ranks),
        opened.bag(opening_ranks < LEARNT_OPENINGS, LEARNT_WORDS + opening_ranks),
        said.bag(is_common_shape, LEARNT_WORDS + LEARNT_OPENINGS + said.ngrams % LEARNT_SHAPES),
    ]
    of_turns = [list(message_features(turn).values()) for turn in turns]
    features = np.concatenate([of_turns, [text.features for text in texts]], 1)
    keys, pieces = _pieces(turns, lexicon.pieces)
    each = map(Described, turns, texts, openings, nicks, firsts, lasts, topics, keys, [{} for _ in turns])
    return list(each), Messages(bags, topics, features, pieces, describe_names(turns, lexicon.pieces))


def _pieces(turns: Sequence[Turn], pieces: Pieces) -> tuple[np.ndarray, WordPieces]:
    """With each message's `keys`."""
    numbers: list[int] = []
    before, bounds, shares, edges, weightiest = [], [0], [], [], []
    for some in once_each(pieces.of_each, [turn.ends for turn in turns]):
        start = len(numbers)
        numbers += some
        before += [0, *some[:-1]]
        bounds.append(len(numbers))
        shares += [len(some) ** -0.75] * len(some)
        edges.append([start, start + (len(some) > 1), len(numbers) - 1])
        weightiest.append([*sorted(set(some), key=pieces.weights.item, reverse=True), *[0] * KEY_PIECES][:KEY_PIECES])
    pairs = np.array([before, numbers]).T
    directions = pieces.directions(pairs)
    bag = Bag(np.arange(len(pairs)), np.array(shares, np.float32), np.array(bounds))
    wholes = unit(bag._replace(weights=pieces.weights[pairs[:, 1]]).sums(directions[:, 1]))
    keys = np.concatenate([wholes[:, None], pieces.directions(weightiest)], 1)
    return keys, WordPieces(pairs[:, 1], directions.reshape(len(pairs), -1), bag, np.array(edges))


def message_features(turn: Turn) -> dict[str, float]:
    """The features of chat/texts.py follow these, and a new one belongs there."""
    return {
        "is_addressed": turn.addressee is not None,
        "looks_addressed": bool(LOOKS_ADDRESSED.match(turn.ends)),
        "asks": bool(QUESTION_MARK.search(turn.ends)),
        "is_a_command": turn.ends[:1] == "!",
        "has_a_link": "://" in turn.ends,
        "length": log1p(len(turn.ends)) / 2 - 1,
        "speaker_is_new": turn.silence == LONGEST_SILENCE,
        "speaker_just_spoke": turn.silence == 1,
        "speakers_silence": log1p(turn.silence) / 2 - 1,
    }
