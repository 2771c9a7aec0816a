"""Whether a name in a message calls its bearer ("thanks Nova") or only speaks of them ("ask Nova"). This is learnt.

Shapes: F names that were found in some messages.
"""

import zlib
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from mars_model.chat.names import PLACES, FoundName
from mars_model.chat.overlap import Bag
from mars_model.chat.pieces import Pieces
from mars_model.chat.turns import Turn
from mars_model.networks.layers import Array, Layers

BUCKETS, CUE_WIDTH, HIDDEN = 4_096, 16, 48
NEAR = 30  # characters on each side of a name
MEANING_SCALE, DROPOUT = 3, 0.25


class Names(NamedTuple):
    messages: np.ndarray  # [F] in which each stands
    cues: Bag
    neighbours: np.ndarray  # [F, any] the meanings of the pieces beside it
    features: np.ndarray  # [F, features]


def describe_names(turns: Sequence[Turn], pieces: Pieces) -> Names | None:
    found = [(at, name) for at, turn in enumerate(turns) for name in turn.names]
    if not found:
        return None
    messages, names = zip(*found, strict=True)
    cues = np.array([[zlib.crc32(f"{kind} {cue}".encode()) for kind, cue in enumerate(_cues(name))] for name in names])
    bag = Bag(cues.ravel() % BUCKETS, np.full(cues.size, 0.5, np.float32), np.arange(len(names) + 1) * cues.shape[1])
    beside = [[0, *pieces.of(name.before[-NEAR:])][-2:] + [*pieces.of(name.after[:NEAR]), 0][:2] for name in names]
    neighbours = pieces.directions(np.array(beside)).reshape(len(names), -1)
    features = [list(name_features(name, turns[at]).values()) for at, name in found]
    return Names(np.array(messages), bag, neighbours, np.array(features))


def name_features(name: FoundName, turn: Turn) -> dict[str, float]:
    return {
        **{f"at_{place}": name.place == number for number, place in enumerate(PLACES)},
        "is_whole": name.form.is_whole,
        "is_inflected": name.form.is_stem,
        "is_short": len(name.form.spelling) <= 3,
        "is_capitalised": name.typed[:1].isupper(),
        "is_the_bot": name.form.person == turn.bot,
        "another_is_addressed": turn.addressee not in (None, name.form.person),
        "is_addressed": turn.addressee == name.form.person,
        "other_names": log1p(len(turn.names) - 1) / 2,
        "text_before": log1p(len(name.before)) / 2 - 1,
        "text_after": log1p(len(name.after)) / 2 - 1,
    }


def call_logits(layers: Layers, names: Names, vectors: Array) -> Array:
    """[F] From the `vectors` of the messages."""
    cues = layers.sums(layers.table("cues.bags", BUCKETS, CUE_WIDTH), names.cues, DROPOUT)
    words = layers.join([layers.array(MEANING_SCALE * names.neighbours), layers.rows(vectors, names.messages)])
    evidence = layers.join([cues, layers.dropout(words, DROPOUT), layers.array(names.features)])
    return layers.mlp("score", evidence, HIDDEN, 1)[:, 0]


def _cues(name: FoundName) -> list[str]:
    """The characters and the words on each side, and the kinds of the characters, which any script has."""
    before, after = name.before[-NEAR:].lower(), name.after[:NEAR].lower()
    last_word, (next_word, word_after, *_) = ["", *before.split()][-1], [*after.split(), "", ""]
    left, right = _kinds(before[-2:]), _kinds(after[:2])
    characters = [before[-1:], before[-2:], before[-3:], after[:1], after[:2], after[:3]]
    return [*characters, last_word, next_word, f"{next_word} {word_after}", left, right, f"{left}|{right}"]


def _kinds(characters: str) -> str:
    return "".join("a" if one.isalnum() else " " if one.isspace() else "." for one in characters)
