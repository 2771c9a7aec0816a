"""Who spoke to whom and when, as named features.

Shapes: B samples, C context messages, A slots, R responses. Slot 0 is the responder, called "me".
"""

from typing import NamedTuple

import numpy as np

from mars_model.chat.features import Features, log_scaled
from mars_model.chat.inputs import NOBODY, OUTSIDER
from mars_model.chat.turns import MINUTES_A_DAY, minutes_passed

HALF_A_DAY = MINUTES_A_DAY // 2
TYPICAL_DISTANCE = 8  # messages


class Naming(NamedTuple):
    """[B, texts, A] How much of each slot's nick stands in each text, from 0 to 1."""

    by_words: np.ndarray
    by_letters: np.ndarray

    def of_texts(self, texts: slice) -> "Naming":
        return Naming(self.by_words[:, texts], self.by_letters[:, texts])

    def of_slots(self, kept: np.ndarray | bool) -> "Naming":
        """With the other slots' shares at 0."""
        return Naming(self.by_words * kept, self.by_letters * kept)


class Context(NamedTuple):
    speakers: np.ndarray  # [B, C] slots; NOBODY where padded
    addressees: np.ndarray  # [B, C] slots, NOBODY or OUTSIDER
    minutes: np.ndarray  # [B, C]
    naming: Naming


def turn_features(context: Context) -> Features:
    """[B, C] Each message as the responder sees it."""
    speakers, addressees, minutes, naming = context
    age = np.arange(speakers.shape[1])[::-1]
    mine, present = speakers == 0, speakers != NOBODY
    elapsed = _minutes_between(minutes, minutes[:, -1:]) * present
    pause = _minutes_between(_previous(minutes), minutes) * _previous(present)
    same_speaker = speakers[:, :, None] == speakers[:, None]
    comes_later = age[:, None] > age
    return {
        "mine": mine,
        "to_me": addressees == 0,
        "to_a_candidate": addressees > 0,
        "to_an_outsider": addressees == OUTSIDER,
        "names_me": naming.by_words[..., 0],
        "nearly_names_me": naming.by_letters[..., 0],
        "names_a_candidate": naming.by_words[..., 1:].max(2, initial=0),
        "is_last": age == 0,
        "recency": 1 / (1 + age),
        "age": age / TYPICAL_DISTANCE,
        "minutes_ago": log_scaled(elapsed),
        "in_last_minute": elapsed == 0,
        "pause_before": log_scaled(pause),
        "speakers_last": ~(same_speaker & comes_later).any(2),
        "speakers_messages": log_scaled(same_speaker.sum(2) - 1),
        "after_my_last": _count_from(mine) == 0,
        "follows_mine": _previous(mine),
        "i_have_spoken": mine.any(1, keepdims=True),
        "people": log_scaled(speakers.max(1, keepdims=True, initial=0)),
        "hours_ago": log_scaled(np.maximum(minutes[:, -1:] - minutes, 0) / 60) * present,  # on a clock of 24 hours
        "pause_after": log_scaled(np.roll(pause, -1, 1)),
        "time_passes": (elapsed > 0).any(1, keepdims=True),
        "chat_is_short": 1 / np.maximum(present.sum(1, keepdims=True), 1),
    }


def link_features(context: Context) -> Features:
    """[B, C, C] How the message of a row stands to that of a column."""
    speakers, addressees, _, naming = context
    slots = np.maximum(speakers, 0).astype(np.int64)
    names_its_speaker = np.take_along_axis(naming.by_words, slots[:, None], 2)
    answers = np.maximum(addressees[:, :, None] == speakers[:, None], names_its_speaker)
    positions = np.arange(speakers.shape[1])
    distance = positions[:, None] - positions
    return {
        "same_speaker": speakers[:, :, None] == speakers[:, None],
        "to_its_speaker": answers,
        "from_its_addressee": answers.transpose(0, 2, 1),
        "same_addressee": (addressees[:, :, None] == addressees[:, None]) & (addressees[:, None] >= 0),
        "itself": distance == 0,
        "just_after": distance == 1,
        "just_before": distance == -1,
        "after": distance > 0,
        "distance": np.abs(distance) / TYPICAL_DISTANCE,
    }


def role_features(context: Context) -> Features:
    """[B, A, C] Each message as it bears on the responder addressing each slot, called "them"."""
    naming = context.naming
    slots = np.arange(naming.by_words.shape[2])[:, None]
    speakers, addressees = context.speakers[:, None], context.addressees[:, None]
    is_candidate = slots > 0
    theirs, to_them = (speakers == slots) & is_candidate, (addressees == slots) & is_candidate
    mine, addressed = speakers == 0, addressees != NOBODY
    nearly_names_them = naming.by_letters.transpose(0, 2, 1) * is_candidate
    theirs_since = _count_from(theirs) - theirs
    return {
        "they_are_an_outsider": slots == 0,
        "their_recency": 1 / np.maximum(slots, 1),
        "theirs": theirs,
        "to_them": to_them,
        "mine": mine,
        "theirs_to_me": theirs & (addressees == 0),
        "mine_to_them": mine & to_them,
        "theirs_to_another": theirs & addressed & (addressees != 0),
        "mine_to_another": mine & addressed & ~to_them,
        "their_last": theirs & (theirs_since == 0),
        "recency_among_theirs": theirs / (1 + theirs_since),
        "names_them": naming.by_words.transpose(0, 2, 1) * is_candidate,
        "nearly_names_them": nearly_names_them,
        "mine_naming_them": mine * nearly_names_them,
        "theirs_naming_me": theirs * naming.by_letters[:, None, :, 0],
        "after_their_last": _count_from(theirs) == 0,
        "follows_theirs": _previous(theirs),
        "their_messages": log_scaled(theirs.sum(2, keepdims=True)),
    }


def response_features(naming: Naming) -> Features:
    """[B, R] Whom each response names."""
    return {
        "nearly_names_me": naming.by_letters[..., 0],
        "names_a_candidate": naming.by_words[..., 1:].max(2, initial=0),
    }


def pair_features(naming: Naming) -> Features:
    """[B, A, R] The same, and whether it names the slot."""
    return {
        **{name: values[:, None] for name, values in response_features(naming).items()},
        "names_them": naming.by_words.transpose(0, 2, 1),
        "nearly_names_them": naming.by_letters.transpose(0, 2, 1),
    }


def _minutes_between(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Within a day the clock may be one of 12 hours, as in old logs, or may have passed an unmarked midnight."""
    days_apart = later // MINUTES_A_DAY > earlier // MINUTES_A_DAY
    return np.where(days_apart, later - earlier, minutes_passed(later - earlier) % HALF_A_DAY)


def _previous(values: np.ndarray) -> np.ndarray:
    """Each message gets the value of the one before it, and the first gets 0."""
    shifted = np.zeros_like(values)
    shifted[..., 1:] = values[..., :-1]
    return shifted


def _count_from(marked: np.ndarray) -> np.ndarray:
    """How many marked messages there are from each one to the end."""
    return np.cumsum(marked[..., ::-1], -1)[..., ::-1]
