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
    address_features,
    call_features,
    naming_between,
    naming_features,
    platform_features,
    speaker_features,
)
from mars_model.networks.links.window import Window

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


def compare(window: Window) -> Pairs:
    """The messages after the first WINDOW are the new ones."""
    messages, people, columns = window
    assert people and columns
    new, choices = messages[WINDOW:], choices_of(len(messages) - WINDOW)
    speakers = columns.speakers.take(choices)
    speaks = columns.speakers == np.arange(len(people.numbers))[:, None]
    of_them, of_me = naming_between(columns.naming, speakers, choices)

    alike = dict(zip(KINDS, cosines([message.text for message in messages], len(new)), strict=True))  # [N, M]
    alike["topics"] = columns.topics[:, WINDOW:].T @ columns.topics
    features = {
        **time_features(columns.minutes.take(choices)),
        **speaker_features(speaks, speakers, choices),
        **naming_features(of_them, of_me, speakers),
        **address_features(columns.naming, speaks, speakers, columns.addressees.take(choices), choices),
        **overlap_features(alike, choices),
        **meaning_features(np.array([message.keys for message in messages]), choices),
        **pace_features(new, columns.seconds.take(choices)),
        **call_features(of_them, of_me, columns.calls_anyone.take(choices)),
        **platform_features(new, speakers == people.numbers.get(new[-1].turn.bot, -1)),
    }
    return Pairs(features, speakers, speakers != people.numbers.get(PADDING.speaker, -1))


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


def pace_features(new: Sequence[Described], seconds: np.ndarray) -> Features:
    """[N, K] Where times have seconds: whether there was time to read the choice and to type an answer."""
    needed = np.array([[READING_SECONDS + SECONDS_A_CHARACTER * len(message.turn.ends)] for message in new])
    wait = seconds[:, :1] - seconds
    is_timed, wait = np.isfinite(wait), np.fmax(wait, 0)
    typing_time = wait / needed
    pause = log_scaled(np.fmax(seconds[:, :-1] - seconds[:, 1:], 0)) / 2
    return {
        "has_seconds": is_timed,
        "seconds_ago": log_scaled(wait) / 2,
        "time_to_type": np.minimum(typing_time, 1),
        "ample_time_to_type": np.tanh(typing_time / 5),
        "pause_after_theirs": np.concatenate([pause[:, :1], pause], 1),
        "pause_before_theirs": np.concatenate([pause, pause[:, -1:]], 1),
    }
