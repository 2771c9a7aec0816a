"""The features of who spoke, and who named whom. See features.py for the shapes."""

from collections.abc import Sequence

import numpy as np

from mars_model.chat.features import Features, log_scaled
from mars_model.networks.links.choices import DISTANCE, IS_EARLIER, WINDOW
from mars_model.networks.links.messages import Described
from mars_model.networks.links.window import WAYS

PLAIN_WAYS = WAYS[:-2]
NAMING_FEATURES = [f"mine_{way}_them" for way in PLAIN_WAYS], [f"theirs_{way}_me" for way in PLAIN_WAYS]
CALLING_WAYS = np.array([WAYS.index(way) for way in ("addresses", "names", "opens_with", "ends_with")])
MENTIONS, CALLS = WAYS.index("mentions"), WAYS.index("calls")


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


def naming_between(naming: np.ndarray, speakers: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[WAYS, N, K] How far the new message names the choice's speaker, and the reverse. `naming` is [WAYS, P, M]."""
    ways, rows = naming.reshape(len(naming), -1), speakers * naming.shape[2]
    return ways.take(rows + choices[:, :1], 1), ways.take(rows[:, :1] + choices, 1)


def naming_features(of_them: np.ndarray, of_me: np.ndarray, speakers: np.ndarray) -> Features:
    """[N, K] In each plain way, whether the new message and the choice name each other's speaker."""
    others, (mine, theirs) = speakers != speakers[:, :1], NAMING_FEATURES
    return dict(zip(mine, of_them * others, strict=False)) | dict(zip(theirs, of_me * others, strict=False))


def address_features(
    naming: np.ndarray, speaks: np.ndarray, speakers: np.ndarray, addressees: np.ndarray, choices: np.ndarray
) -> Features:
    """[N, K] Who has called whom, by an address or by name."""
    calls = np.maximum.reduce(naming.take(CALLING_WAYS, 0)) * ~speaks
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
        "same_addressee": (addressees == addressees[:, :1]) & (addressees != 0) & IS_EARLIER,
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


def call_features(of_them: np.ndarray, of_me: np.ndarray, calls_anyone: np.ndarray) -> Features:
    """[N, K] What a name in a text is worth. See calls.py."""
    return {
        "mine_mentions_them": of_them[MENTIONS],
        "mine_calls_them_by_name": of_them[CALLS],
        "theirs_mentions_me": of_me[MENTIONS],
        "theirs_calls_me_by_name": of_me[CALLS],
        "theirs_calls_another_by_name": calls_anyone - of_me[CALLS],
        "mine_calls_another_by_name": calls_anyone[:, :1] - of_them[CALLS],
    }


def platform_features(new: Sequence[Described], is_the_bot: np.ndarray) -> Features:
    """[N, K] Who the bot is, and what the platform recorded."""
    bot = new[-1].turn.bot
    facts = [(bot in message.calls, message.calls.get(bot or "", 0), message.turn.steps_back) for message in new]
    mentions_the_bot, calls_the_bot, steps_back = np.array(facts, np.float32).T[..., None]
    return {
        "mine_mentions_the_bot": mentions_the_bot,
        "mine_calls_the_bot": calls_the_bot,
        "room_has_a_bot": np.array(bot is not None),
        "they_are_the_bot": is_the_bot,
        "i_am_the_bot": is_the_bot[:, :1],
        "is_recorded_parent": (steps_back == DISTANCE) & IS_EARLIER,
        "has_recorded_parent": steps_back > 0,
    }
