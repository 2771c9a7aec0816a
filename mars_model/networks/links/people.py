"""The features of who spoke, and who named whom. See features.py for the shapes."""

from collections.abc import Mapping, Sequence

import numpy as np

from mars_model.chat.features import Features, log_scaled
from mars_model.chat.names import SHORTEST_PART
from mars_model.chat.ngrams import LETTERS, WORDS
from mars_model.chat.overlap import Ngrams, share_found
from mars_model.chat.texts import Description
from mars_model.networks.links.choices import DISTANCE, IS_EARLIER, WINDOW
from mars_model.networks.links.messages import NAME_EDGES, Described

NAMINGS = ("names", "nearly_names", "opens_nearly_with", "opens_with", "ends_with")


def naming_in(messages: Sequence[Described], people: Mapping[str, Description]) -> np.ndarray:
    """[people, NAMINGS, messages] How far each message names each person."""
    said = Ngrams([*(message.text for message in messages), *(message.opening for message in messages)])
    shares, count = share_found(Ngrams(list(people.values())), said), len(messages)
    ends = _is_nick([*(one.first_word for one in messages), *(one.last_word for one in messages)], list(people))
    return np.concatenate([shares[WORDS, :count], shares[LETTERS], ends]).T.reshape(len(people), len(NAMINGS), count)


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
