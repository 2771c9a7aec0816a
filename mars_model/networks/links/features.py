"""How each new message stands to each message in the window before it. Nothing here looks ahead.

Shapes: M messages, of which the last N are new; P people; K choices. Choice 0 is the message itself, which stands for
starting a thread, and choice k is the k-th message before it. "I" said the new message, and "they" said the choice.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mars_model.chat.features import Features, log_scaled
from mars_model.chat.names import SHORTEST_PART
from mars_model.chat.ngrams import KINDS, LETTERS, WORDS
from mars_model.chat.overlap import Ngrams, cosines, share_found
from mars_model.chat.texts import Description
from mars_model.chat.turns import Turn
from mars_model.networks.links.messages import NAME_EDGES, Described

WINDOW = 60  # earlier messages that one can reply to
CHOICES = WINDOW + 1
PADDING = Turn("", None, "", "")  # stands before a chat's start
DISTANCE = np.arange(CHOICES)[None]
IS_EARLIER = DISTANCE > 0
IS_BETWEEN = IS_EARLIER & (DISTANCE < DISTANCE.T)  # [K, K] a column's message is between a row's and the new one
ANY_OVERLAP_SCALE = 10  # of a cosine, so that it saturates at the least overlap
NAMINGS = ("names", "nearly_names", "opens_nearly_with", "opens_with", "ends_with")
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
    same_speaker: np.ndarray  # [N, K, K] among the choices
    is_possible: np.ndarray  # [N, K]


def choices_of(new: int) -> np.ndarray:
    """[N, K] Each choice's place among the M messages."""
    return np.arange(WINDOW, WINDOW + new)[:, None] - DISTANCE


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
    speakers = np.array([numbers[turn.speaker] for turn in turns])[choices]
    addressees = np.array([numbers.setdefault(one.addressee, len(numbers)) if one.addressee else -1 for one in turns])
    same_speaker = speakers[:, :, None] == speakers[:, None]

    known = window.naming
    if newcomers := {name: nick for name, nick in people.items() if name not in known}:
        known = known | dict(zip(newcomers, _naming(window.messages, newcomers), strict=True))
    by_person = np.concatenate([[known[name] for name in people], _naming(new, people)], 2)
    naming = {"addresses": addressees == np.arange(len(people))[:, None]}
    naming |= zip(NAMINGS, by_person.swapaxes(0, 1), strict=True)  # [P, M]

    texts, topics = [message.text for message in messages], np.array([message.topic for message in messages])
    alike = dict(zip(KINDS, cosines(texts, len(new)), strict=True))  # [N, M]
    alike["topics"] = topics[WINDOW:] @ topics.T
    features = {
        **time_features(np.array([turn.minute for turn in turns])[choices]),
        **speaker_features(same_speaker),
        **naming_features(naming, speakers, choices),
        **address_features(naming, speakers, addressees[choices], choices),
        **overlap_features(alike, choices),
        **meaning_features(np.array([message.keys for message in messages]), choices),
        **pace_features(turns, choices),
        **call_features(messages, numbers, speakers, choices),
    }
    pairs = Pairs(features, same_speaker, speakers != numbers.get(PADDING.speaker, -1))
    return pairs, Window(messages[-WINDOW:], dict(zip(people, by_person[..., -WINDOW:], strict=True)))


def _naming(messages: Sequence[Described], people: Mapping[str, Description]) -> np.ndarray:
    """[people, NAMINGS, messages] How far each message names each person."""
    said = Ngrams.of([*(message.text for message in messages), *(message.opening for message in messages)])
    shares, count = share_found(Ngrams.of(list(people.values())), said), len(messages)
    ends = _is_nick([*(one.first_word for one in messages), *(one.last_word for one in messages)], list(people))
    return np.concatenate([shares[WORDS, :count], shares[LETTERS], ends]).T.reshape(len(people), len(NAMINGS), count)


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


def speaker_features(same_speaker: np.ndarray) -> Features:
    """[N, K] Who has spoken since each choice."""
    mine = same_speaker[:, 0] & IS_EARLIER
    theirs_since = (same_speaker & IS_BETWEEN).sum(2, dtype=np.uint8)
    mine_since = mine.cumsum(1) - mine
    is_their_last = IS_EARLIER & (theirs_since == 0)
    speakers_since = log_scaled(is_their_last.cumsum(1))
    return {
        "mine": mine,
        "my_last": mine & is_their_last,
        "their_last": is_their_last,
        "their_last_but_one": theirs_since == 1,
        "theirs_since": log_scaled(theirs_since),
        "their_messages": log_scaled(same_speaker.sum(2, dtype=np.uint8)),
        "after_my_last": mine_since == 0,
        "mine_since": log_scaled(mine_since),
        "speakers_since": speakers_since,
        "follows_mine": np.concatenate([mine[:, 1:], mine[:, :1]], 1),
        "people": speakers_since[:, -1:],
    }


def naming_features(naming: Features, speakers: np.ndarray, choices: np.ndarray) -> Features:
    """[N, K] In each way of `naming` [P, M], whether the new message and the choice name each other's speaker."""
    ways = np.array(list(naming.values()), np.float32).reshape(len(naming), -1)
    count, new, me = WINDOW + len(choices), choices[:, :1], speakers[:, :1]
    others = speakers != me
    of_them, of_me = ways.take(speakers * count + new, 1) * others, ways.take(me * count + choices, 1) * others
    return {
        **dict(zip([f"mine_{way}_them" for way in naming], of_them, strict=True)),
        **dict(zip([f"theirs_{way}_me" for way in naming], of_me, strict=True)),
    }


def address_features(naming: Features, speakers: np.ndarray, addressees: np.ndarray, choices: np.ndarray) -> Features:
    """[N, K] Who has called whom, by an address or by name. It works in [K, N], which numpy reduces more quickly."""
    speakers, addressees, distance, is_earlier = speakers.T.copy(), addressees.T, DISTANCE.T, IS_EARLIER.T
    column, me = np.arange(len(choices)), speakers[0]
    mine = (speakers == me) & is_earlier
    calls = np.maximum.reduce([naming[way] for way in ("addresses", "names", "opens_with", "ends_with")])
    said_by = speakers == np.arange(len(calls))[:, None, None]  # [P, K, N], as the calls are from here on
    calls = calls.take(choices.T, 1) * (said_by.any(1, keepdims=True) & ~said_by)
    calls_me, theirs = calls[me, :, column].T, speakers * speakers.size + column

    def of_them(values: np.ndarray, at: np.ndarray | int) -> np.ndarray:
        """Of each choice's speaker, from `values` [P, K, N] at some distance."""
        return values.take(theirs + at * len(column))

    my_calls, calls_to_me = _running_maximum(calls * mine), _running_maximum(said_by * (calls_me * is_earlier))
    since = np.maximum(distance - 1, 0)
    features = {
        "mine_calls_someone": of_them(calls, 0).max(0, keepdims=True),
        "theirs_calls_another": (calls * ~said_by[:, :1]).max(0),
        "both_call_one_person": (calls * calls[:, :1]).max(0) * is_earlier,
        "same_addressee": (addressees == addressees[0]) & (addressees >= 0) & is_earlier,
        "i_have_called_them": of_them(my_calls, WINDOW),
        "i_called_them_since": of_them(my_calls, since),
        "my_last_calls_them": of_them(calls, mine.argmax(0)) * mine.any(0),
        "they_have_called_me": of_them(calls_to_me, WINDOW),
        "they_called_me_since": of_them(calls_to_me, since),
        "calls_to_me_since": log_scaled(calls_me.cumsum(0) - calls_me),
        "calls_to_them_since": log_scaled(of_them(IS_BETWEEN @ calls, distance)),
    }
    return {name: values.T for name, values in features.items()}


def _running_maximum(values: np.ndarray) -> np.ndarray:
    """Along axis 1, in place. By doubling steps, it is several times as quick as `np.maximum.accumulate`."""
    for step in (2**power for power in range(CHOICES.bit_length())):
        values[:, step:] = np.maximum(values[:, step:], values[:, :-step])
    return values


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


def call_features(
    messages: Sequence[Described], numbers: Mapping[str | None, int], speakers: np.ndarray, choices: np.ndarray
) -> Features:
    """[N, K] What a name in a text is worth (see calls.py), what the platform recorded, and who the bot is."""
    bot, new, me = messages[-1].turn.bot, choices[:, :1], speakers[:, :1]
    the_bot = numbers.get(bot, len(numbers))
    calls = np.zeros((2, len(messages), len(numbers) + 2), np.float32)  # the last is anyone who has not spoken
    for at, message in enumerate(messages):
        for name, share in message.calls.items():
            calls[:, at, the_bot if name == bot else numbers.get(name, -1)] = 1, share
    to_them, to_me, to_the_bot, to_anyone = (
        calls[:, new, speakers],
        calls[:, choices, me],
        calls[:, new, the_bot],
        calls[1].max(1),
    )
    steps_back = np.array([message.turn.steps_back for message in messages[WINDOW:]])[:, None]
    return {
        "mine_mentions_them": to_them[0],
        "mine_calls_them_by_name": to_them[1],
        "theirs_mentions_me": to_me[0],
        "theirs_calls_me_by_name": to_me[1],
        "theirs_calls_another_by_name": to_anyone[choices] - to_me[1],
        "mine_calls_another_by_name": to_anyone[new] - to_them[1],
        "mine_mentions_the_bot": to_the_bot[0],
        "mine_calls_the_bot": to_the_bot[1],
        "room_has_a_bot": np.array(bot is not None),
        "they_are_the_bot": speakers == the_bot,
        "i_am_the_bot": me == the_bot,
        "is_recorded_parent": (steps_back == DISTANCE) & IS_EARLIER,
        "has_recorded_parent": steps_back > 0,
    }


def _is_nick(words: Sequence[str], people: Sequence[str]) -> np.ndarray:
    """[words, P] 1 for the nick, and a half for its start."""
    found = np.zeros((len(words), len(people)), np.float32)
    nicks = [person.lower().strip(NAME_EDGES) for person in people]
    starts = {nick[:SHORTEST_PART] for nick in nicks if nick}
    for at, word in enumerate(words):
        if word[:SHORTEST_PART] in starts:
            found[at] = [
                1 if word == nick else (len(word) >= SHORTEST_PART and nick.startswith(word)) / 2 for nick in nicks
            ]
    return found
