"""How each new message stands to each message in the window before it. Nothing here looks ahead.

Shapes: M messages, of which the last N are new; P people; K choices, as in choices.py. "I" said the new message, and
"they" said the choice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mars_model.chat.features import Features, log_scaled
from mars_model.chat.ngrams import KINDS
from mars_model.chat.overlap import cosines
from mars_model.chat.turns import Turn
from mars_model.networks.links.choices import DISTANCE, IS_EARLIER, WINDOW, choices_of
from mars_model.networks.links.messages import Described
from mars_model.networks.links.people import (
    NAMINGS,
    address_features,
    call_features,
    naming_features,
    naming_in,
    speaker_features,
)

PADDING = Turn("", None, "", "")  # stands before a chat's start
ANY_OVERLAP_SCALE = 10  # of a cosine, so that it saturates at the least overlap
READING_SECONDS, SECONDS_A_CHARACTER = 3, 0.2
LONGEST_WAIT = 3_000  # minutes
PLACE_FEATURES = {
    "is_itself": DISTANCE == 0,
    "is_last": DISTANCE == 1,
    "recency": IS_EARLIER / np.maximum(DISTANCE, 1) ** 0.5,
    "distance": log_scaled(DISTANCE),
}


class Pairs(NamedTuple):
    features: Features  # [N, K] each
    speakers: np.ndarray  # [N, K] a number for each
    is_possible: np.ndarray  # [N, K]


class Window(NamedTuple):
    """The messages that a new one is compared with, and what is known of them already."""

    messages: list[Described]
    naming: dict[str, np.ndarray]  # for each of their speakers, [NAMINGS, WINDOW]


def compare(window: Window, new: list[Described]) -> tuple[Pairs, Window]:
    """And the window that follows."""
    messages = window.messages + new
    turns = [message.turn for message in messages]
    people = {message.turn.speaker: message.nick for message in messages}
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(people)}
    choices = choices_of(len(new))
    said_by = np.array([numbers[turn.speaker] for turn in turns])
    speakers, speaks = said_by[choices], said_by == np.arange(len(people))[:, None]
    addressees = np.array([numbers.setdefault(one.addressee, len(numbers)) if one.addressee else -1 for one in turns])

    if people.keys() <= window.naming.keys():
        by_person = np.concatenate([[window.naming[name] for name in people], naming_in(new, people)], 2)
    else:
        by_person = naming_in(messages, people)
    naming = {"addresses": addressees == np.arange(len(people))[:, None]}
    naming |= zip(NAMINGS, by_person.swapaxes(0, 1), strict=True)  # [P, M]

    texts, topics = [message.text for message in messages], np.array([message.topic for message in messages])
    alike = dict(zip(KINDS, cosines(texts, len(new)), strict=True))  # [N, M]
    alike["topics"] = topics[WINDOW:] @ topics.T
    features = {
        **time_features(np.array([turn.minute for turn in turns])[choices]),
        **speaker_features(speaks, speakers, choices),
        **naming_features(naming, speakers, choices),
        **address_features(naming, speaks, speakers, addressees[choices], choices),
        **overlap_features(alike, choices),
        **meaning_features(np.array([message.keys for message in messages]), choices),
        **pace_features(turns, choices),
        **call_features(messages, numbers, speakers, choices),
    }
    pairs = Pairs(features, speakers, speakers != numbers.get(PADDING.speaker, -1))
    return pairs, Window(messages[-WINDOW:], dict(zip(people, by_person[..., -WINDOW:], strict=True)))


def time_features(minutes: np.ndarray) -> Features:
    """[N, K] How long ago each choice was."""
    wait = minutes[:, :1] - minutes
    is_timed = np.isfinite(wait)
    wait = np.where(is_timed, np.minimum(wait, LONGEST_WAIT), 0)
    return {
        **PLACE_FEATURES,
        "has_no_time": ~is_timed,
        "in_the_same_minute": is_timed & (wait == 0),
        "minutes_ago": log_scaled(wait),
        "freshness": is_timed / (1 + wait / 3),
        "pause_before_mine": log_scaled(wait[:, 1:2]),
    }


def overlap_features(alike: Features, choices: np.ndarray) -> Features:
    """[N, K] How alike the two texts are."""
    shared = _of_choices(np.array(list(alike.values())), choices)
    doubled, behind_the_best = 2 * shared, 2 * (shared.max(2, keepdims=True) - shared)
    features = {}
    for at, kind in enumerate(alike):
        features[f"{kind}_shared"] = doubled[at]
        features[f"{kind}_behind_the_best"] = behind_the_best[at]
        if kind in ("words", "letters"):
            features[f"any_{kind}_shared"] = np.tanh(ANY_OVERLAP_SCALE * shared[at])
    return features


def meaning_features(keys: np.ndarray, choices: np.ndarray) -> Features:
    """[N, K] How alike the texts are in meaning, as wholes and piece by piece. `keys` is [M, 1 + pieces, any]."""
    wholes, pieces = keys[:, 0], keys[:, 1:].swapaxes(0, 1)
    shared = _of_choices(wholes[WINDOW:] @ wholes.T, choices)
    likest = (pieces[:, WINDOW:].reshape(-1, keys.shape[2]) @ pieces.mT).max(0).reshape(len(pieces), len(choices), -1)
    best = np.square(np.square(_of_choices(likest, choices).clip(min=0)))  # the power plays down chance likeness
    total = best.sum(0)
    return {
        "meaning_shared": 2 * shared,
        "meaning_behind_the_best": 2 * (shared.max(1, keepdims=True) - shared),
        "pieces_alike": total / 2,
        "pieces_behind_the_best": (total.max(1, keepdims=True) - total) / 2,
        "likest_piece": best.max(0),
    }


def _of_choices(values: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """[..., N, K] of [..., N, M], with 0 for the message itself."""
    places = choices + np.arange(len(choices))[:, None] * values.shape[-1]
    return values.reshape(*values.shape[:-2], -1).take(places, -1) * IS_EARLIER


def pace_features(turns: Sequence[Turn], choices: np.ndarray) -> Features:
    """[N, K] Where times have seconds: whether there was time to read the choice and to type an answer."""
    seconds = np.array([turn.second for turn in turns])[choices]
    lengths = np.array([len(turn.ends) for turn in turns[WINDOW:]])[:, None]
    is_timed = np.isfinite(seconds[:, :1] - seconds)
    wait = np.fmax(seconds[:, :1] - seconds, 0)
    typing_time = wait / (READING_SECONDS + SECONDS_A_CHARACTER * lengths)
    pause = log_scaled(np.fmax(seconds[:, :-1] - seconds[:, 1:], 0)) / 2
    return {
        "has_seconds": is_timed,
        "seconds_ago": log_scaled(wait) / 2,
        "time_to_type": np.minimum(typing_time, 1),
        "ample_time_to_type": np.tanh(typing_time / 5),
        "pause_after_theirs": np.concatenate([pause[:, :1], pause], 1),
        "pause_before_theirs": np.concatenate([pause, pause[:, -1:]], 1),
    }
