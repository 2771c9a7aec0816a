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
    speakers: np.ndarray  # [N, K] a number for each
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
    said_by = np.array([numbers[turn.speaker] for turn in turns])
    speakers, speaks = said_by[choices], said_by == np.arange(len(people))[:, None]
    addressees = np.array([numbers.setdefault(one.addressee, len(numbers)) if one.addressee else -1 for one in turns])

    if people.keys() <= window.naming.keys():
        by_person = np.concatenate([[window.naming[name] for name in people], _naming(new, people)], 2)
    else:
        by_person = _naming(messages, people)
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


def _naming(messages: Sequence[Described], people: Mapping[str, Description]) -> np.ndarray:
    """[people, NAMINGS, messages] How far each message names each person."""
    said = Ngrams([*(message.text for message in messages), *(message.opening for message in messages)])
    shares, count = share_found(Ngrams(list(people.values())), said), len(messages)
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


def speaker_features(speaks: np.ndarray, speakers: np.ndarray, choices: np.ndarray) -> Features:
    """[N, K] Who has spoken since each choice. `speaks` is [P, M]."""
    mine = (speakers == speakers[:, :1]) & IS_EARLIER
    theirs_since, their_messages = _sums(speaks, speakers, choices)
    mine_since = mine.cumsum(1) - mine
    is_their_last = IS_EARLIER & (theirs_since == 0)
    speakers_since = log_scaled(is_their_last.cumsum(1))
    return {
        "mine": mine,
        "my_last": mine & is_their_last,
        "their_last": is_their_last,
        "their_last_but_one": theirs_since == 1,
        "theirs_since": log_scaled(theirs_since),
        "their_messages": log_scaled(their_messages),
        "after_my_last": mine_since == 0,
        "mine_since": log_scaled(mine_since),
        "speakers_since": speakers_since,
        "follows_mine": np.concatenate([mine[:, 1:], mine[:, :1]], 1),
        "people": speakers_since[:, -1:],
    }


def _sums(values: np.ndarray, speakers: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[N, K] Of their `values` [P, M]: between the choice and the new message, and over all the choices."""
    before = np.zeros((len(values), values.shape[1] + 1))
    values.cumsum(1, out=before[:, 1:])
    theirs, new = speakers * before.shape[1], choices[:, :1]
    since = before.take(theirs + new) - before.take(theirs + choices + IS_EARLIER)
    return since, before.take(theirs + (new + 1)) - before.take(theirs + choices[:, -1:])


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


def address_features(
    naming: Features, speaks: np.ndarray, speakers: np.ndarray, addressees: np.ndarray, choices: np.ndarray
) -> Features:
    """[N, K] Who has called whom, by an address or by name."""
    calls = np.maximum.reduce([naming[way] for way in ("addresses", "names", "opens_with", "ends_with")]) * ~speaks
    new, me, theirs = choices[:, :1], speakers[:, :1], speakers * calls.shape[1]
    mine, calls_me = (speakers == me) & IS_EARLIER, calls[me, choices]
    my_last = mine.argmax(1, keepdims=True)

    rows, distances = (mine & calls.any(0)[choices]).nonzero()  # calls are few, so only they are looked at
    my_calls = calls.take(theirs[rows] + choices[rows, distances, None])
    i_have_called, i_called_since = _ever_and_since(my_calls, rows, distances, len(choices))
    rows, distances = (calls_me * IS_EARLIER).nonzero()
    their_calls = (speakers[rows] == speakers[rows, distances, None]) * calls_me[rows, distances, None]
    they_have_called, they_called_since = _ever_and_since(their_calls, rows, distances, len(choices))

    is_present = np.zeros((len(calls), len(choices)), bool)
    is_present[speakers, new - WINDOW] = True
    called, calling = calls.nonzero()
    to_those_present = calls[called, calling, None] * is_present[called]  # [calls, N]
    to_another = _maxima(to_those_present * (called[:, None] != me.T), calling, calls.shape[1])
    to_mine = _maxima(to_those_present * calls[called, WINDOW:], calling, calls.shape[1])
    return {
        "mine_calls_someone": calls.take(theirs + new).max(1, keepdims=True),
        "theirs_calls_another": to_another[choices, new - WINDOW],
        "both_call_one_person": to_mine[choices, new - WINDOW] * IS_EARLIER,
        "same_addressee": (addressees == addressees[:, :1]) & (addressees >= 0) & IS_EARLIER,
        "i_have_called_them": i_have_called,
        "i_called_them_since": i_called_since,
        "my_last_calls_them": calls.take(theirs + (new - my_last)) * (my_last > 0),
        "they_have_called_me": they_have_called,
        "they_called_me_since": they_called_since,
        "calls_to_me_since": log_scaled(calls_me.cumsum(1) - calls_me),
        "calls_to_them_since": log_scaled(_sums(calls, speakers, choices)[0]),
    }


def _ever_and_since(calls: np.ndarray, rows: np.ndarray, distances: np.ndarray, new: int) -> tuple[np.ndarray, ...]:
    """[N, K] The most of `calls` [any, K], each at a distance from one new message: at all, and since the choice."""
    return _maxima(calls, rows, new), _maxima(calls * (distances[:, None] < DISTANCE), rows, new)


def _maxima(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """[count, columns] Of each group's rows of `values`, or 0. `at` is quick only in one dimension."""
    columns = values.shape[1]
    most = np.zeros(count * columns, values.dtype)
    np.maximum.at(most, (groups[:, None] * columns + np.arange(columns)).ravel(), values.ravel())
    return most.reshape(count, columns)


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
    by_start: dict[str, list[tuple[int, str]]] = {}
    for number, person in enumerate(people):
        if nick := person.lower().strip(NAME_EDGES):
            by_start.setdefault(nick[:SHORTEST_PART], []).append((number, nick))
    found = np.zeros((len(words), len(people)), np.float32)
    for at, word in enumerate(words):
        for number, nick in by_start.get(word[:SHORTEST_PART], ()):
            found[at, number] = 1 if word == nick else nick.startswith(word) / 2
    return found
