"""Each feature of the threads model, against a plain reading of its name, at every message of a made-up chat.

The features stand in the order of their columns, which stored models rely on. A new one goes last.
"""

from functools import cache
from math import isnan, log1p, sqrt, tanh
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

from mars_model.chat.ngrams import BITS, LETTERS, SHAPES, WORDS, ngrams_of
from mars_model.chat.pieces import Pieces
from mars_model.chat.texts import Rarity
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.features import PADDING, compare
from mars_model.networks.links.lexicon import TOPIC_WIDTH, Lexicon
from mars_model.networks.links.messages import describe
from mars_model.networks.links.window import Window
from tests.support.threads import turns_of

CHAT = [
    ("09:00", "annie", "grub fails on the new disk"),
    ("09:00", "bobby", "annie: which disk?"),
    ("09:02", "cyrus", "annie: see https://example.org/grub"),
    ("09:02", "annie", "bobby the second disk"),
    ("09:03", "annie", "thanks, cyrus"),
    (None, "bobby", "!samba"),
    ("09:10", "cyrus", "zed: is samba slow for bobby too?"),
    ("09:10", "bobby", "ann try the other disk"),
    ("09:11", "annie", "bobby: it boots now!!"),
    ("11:30", "cyrus", "good for you annie"),
    ("11:30", "annie", "samba is slow here too, cyr"),
]
MESSAGES = [
    {"time": time and f"2026-01-05 {time}:{10 + 4 * at}", "speaker": speaker, "text": text}
    for at, (time, speaker, text) in enumerate(CHAT)
]
MESSAGES[8]["reply_to"] = 1
TURNS = [turn._replace(bot="cyrus") for turn in turns_of(MESSAGES)]
CALL = 0.75  # what the network is taken to make of each name
TOPICS = {"grub": 0, "disk": 0, "samba": 1}


@pytest.fixture(scope="module")
def found():
    return features_of(TURNS)


def features_of(turns):
    """[messages, features], and [messages, choices] by name."""
    described, messages = described_of(turns)
    return messages.features[WINDOW:], compare(Window(described[:WINDOW]).adding(described[WINDOW:])).features


def described_of(turns):
    """With every n-gram equally rare."""
    words = np.array([min(ngrams(word, WORDS)) for word in TOPICS])
    topics = np.eye(TOPIC_WIDTH, dtype=np.float16)[list(TOPICS.values())]
    pieces = Pieces.reduced([f"▁{word}" for word in TOPICS], np.eye(3))
    arrays = {"idf": Rarity.count([]).table, "words": words, "topics": topics, **pieces.arrays}
    lexicon = Lexicon({f"lexicon.{name}": array for name, array in arrays.items()})
    described, messages = describe([PADDING] * WINDOW + turns, lexicon)
    for one in described:
        one.calls.update({name.form.person: CALL for name in one.turn.names})
    return described, messages


@cache
def ngrams(text, kind):
    return {ngram for ngram in ngrams_of([text])[0].tolist() if ngram >> BITS == kind}


def scaled(count):
    return log1p(count) / 2


def share_of_nick(nick, text, kind):
    return (len(ngrams(nick, kind) & ngrams(text, kind)) / len(ngrams(nick, kind))) ** 2


def word_at(turn, place):
    return (turn.text.split() or [""])[place].strip("!?,:")


def is_nick(word, nick):
    return 1 if word == nick else 0.5 * (len(word) >= 3 and nick.startswith(word))


WAYS = {
    "addresses": lambda turn, nick: turn.addressee == nick,
    "names": lambda turn, nick: share_of_nick(nick, turn.text, WORDS),
    "nearly_names": lambda turn, nick: share_of_nick(nick, turn.text, LETTERS),
    "opens_nearly_with": lambda turn, nick: share_of_nick(nick, word_at(turn, 0), LETTERS),
    "opens_with": lambda turn, nick: is_nick(word_at(turn, 0), nick),
    "ends_with": lambda turn, nick: is_nick(word_at(turn, -1), nick),
}


def calls(turn, nick):
    ways = "addresses", "names", "opens_with", "ends_with"
    return max(WAYS[way](turn, nick) for way in ways) * (nick != turn.speaker)


def cosine(first, second, kind):
    if kind == "topics":
        ours, theirs = (
            np.bincount([TOPICS[word] for word in TOPICS if word in turn.text], minlength=2) for turn in (first, second)
        )
        return ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) or 1)
    ours, theirs = (ngrams(turn.text, kind) for turn in (first, second))
    return len(ours & theirs) / sqrt(len(ours) * len(theirs) or 1)


class Pair(NamedTuple):
    """I say the new message, and they said the choice, which is `back` messages before it."""

    window: list  # from the new message back to the chat's start, and then the padding
    back: int

    new = property(lambda self: self.window[0])
    choice = property(lambda self: self.window[self.back])
    me = property(lambda self: self.new.speaker)
    they = property(lambda self: self.choice.speaker)
    earlier = property(lambda self: self.window[1:])
    since = property(lambda self: self.window[1 : self.back])
    people = property(lambda self: {turn.speaker for turn in self.window[:-1]})
    wait = property(lambda self: self.new.minute - self.choice.minute)

    def overlap(self, kind):
        return cosine(self.new, self.choice, kind) if self.back else 0

    def behind_the_best(self, kind):
        return max(cosine(self.new, turn, kind) for turn in self.earlier) - self.overlap(kind)


def said_by(speaker, turns):
    return [turn for turn in turns if turn.speaker == speaker]


def best_call(turns, nick):
    return max((calls(turn, nick) for turn in turns), default=0)


def or_zero(value):
    return 0 if isnan(value) else value


def naming(way, by_me):
    return lambda p: p.me != p.they and (WAYS[way](p.new, p.they) if by_me else WAYS[way](p.choice, p.me))


def pieces_of(turn):
    return {word for word in TOPICS if word in turn.text.replace("?", "").split()}


def pieces_shared(p, turn=None):
    return len(pieces_of(p.new) & pieces_of(turn or p.choice)) if turn or p.back else 0


def meaning_shared(p, turn=None):
    return pieces_shared(p, turn) / sqrt(len(pieces_of(p.new)) * len(pieces_of(turn or p.choice)) or 1)


def seconds(later, earlier):
    return or_zero(later.second - earlier.second)


def typing_times(p):
    return seconds(p.new, p.choice) / (3 + 0.2 * len(p.new.text))


def mentions(turn, nick=None):
    return any(nick in (None, name.form.person) for name in turn.names)


OF_PAIRS = {
    "is_itself": lambda p: p.back == 0,
    "is_last": lambda p: p.back == 1,
    "recency": lambda p: p.back and 1 / sqrt(p.back),
    "distance": lambda p: scaled(p.back),
    "has_no_time": lambda p: isnan(p.wait),
    "in_the_same_minute": lambda p: p.wait == 0,
    "minutes_ago": lambda p: scaled(or_zero(p.wait)),
    "freshness": lambda p: or_zero(1 / (1 + p.wait / 3)),
    "pause_before_mine": lambda p: scaled(or_zero(p.new.minute - p.earlier[0].minute)),
    "mine": lambda p: p.back > 0 and p.they == p.me,
    "my_last": lambda p: p.back > 0 and p.they == p.me and not said_by(p.me, p.since),
    "their_last": lambda p: p.back > 0 and not said_by(p.they, p.since),
    "their_last_but_one": lambda p: len(said_by(p.they, p.since)) == 1,
    "theirs_since": lambda p: scaled(len(said_by(p.they, p.since))),
    "their_messages": lambda p: scaled(len(said_by(p.they, p.window))),
    "after_my_last": lambda p: not said_by(p.me, p.since),
    "mine_since": lambda p: scaled(len(said_by(p.me, p.since))),
    "speakers_since": lambda p: scaled(len({turn.speaker for turn in p.earlier[: p.back]})),
    "follows_mine": lambda p: p.window[p.back + 1].speaker == p.me,
    "people": lambda p: scaled(len({turn.speaker for turn in p.earlier})),
    **{f"mine_{way}_them": naming(way, by_me=True) for way in WAYS},
    **{f"theirs_{way}_me": naming(way, by_me=False) for way in WAYS},
    "mine_calls_someone": lambda p: max(calls(p.new, nick) for nick in p.people),
    "theirs_calls_another": lambda p: max((calls(p.choice, nick) for nick in p.people - {p.me}), default=0),
    "both_call_one_person": lambda p: p.back and max(calls(p.new, nick) * calls(p.choice, nick) for nick in p.people),
    "same_addressee": lambda p: p.back > 0 and p.new.addressee is not None and p.new.addressee == p.choice.addressee,
    "i_have_called_them": lambda p: best_call(said_by(p.me, p.earlier), p.they),
    "i_called_them_since": lambda p: best_call(said_by(p.me, p.since), p.they),
    "my_last_calls_them": lambda p: best_call(said_by(p.me, p.earlier)[:1], p.they),
    "they_have_called_me": lambda p: best_call(said_by(p.they, p.earlier), p.me),
    "they_called_me_since": lambda p: best_call(said_by(p.they, p.since), p.me),
    "calls_to_me_since": lambda p: scaled(sum(calls(turn, p.me) for turn in p.since)),
    "calls_to_them_since": lambda p: scaled(sum(calls(turn, p.they) for turn in p.since)),
    "words_shared": lambda p: 2 * p.overlap(WORDS),
    "words_behind_the_best": lambda p: 2 * p.behind_the_best(WORDS),
    "any_words_shared": lambda p: tanh(10 * p.overlap(WORDS)),
    "letters_shared": lambda p: 2 * p.overlap(LETTERS),
    "letters_behind_the_best": lambda p: 2 * p.behind_the_best(LETTERS),
    "any_letters_shared": lambda p: tanh(10 * p.overlap(LETTERS)),
    "shapes_shared": lambda p: 2 * p.overlap(SHAPES),
    "shapes_behind_the_best": lambda p: 2 * p.behind_the_best(SHAPES),
    "topics_shared": lambda p: 2 * p.overlap("topics"),
    "topics_behind_the_best": lambda p: 2 * p.behind_the_best("topics"),
    "meaning_shared": lambda p: 2 * meaning_shared(p),
    "meaning_behind_the_best": lambda p: 2 * (max(meaning_shared(p, turn) for turn in p.earlier) - meaning_shared(p)),
    "pieces_alike": lambda p: pieces_shared(p) / 2,
    "pieces_behind_the_best": lambda p: (max(pieces_shared(p, turn) for turn in p.earlier) - pieces_shared(p)) / 2,
    "likest_piece": lambda p: pieces_shared(p) > 0,
    "has_seconds": lambda p: not isnan(p.new.second - p.choice.second),
    "seconds_ago": lambda p: scaled(seconds(p.new, p.choice)) / 2,
    "time_to_type": lambda p: min(typing_times(p), 1),
    "ample_time_to_type": lambda p: tanh(typing_times(p) / 5),
    "pause_after_theirs": lambda p: scaled(seconds(*p.window[max(p.back - 1, 0) :][:2])) / 2,
    "pause_before_theirs": lambda p: scaled(seconds(p.choice, p.window[p.back + 1])) / 2,
    "mine_mentions_them": lambda p: mentions(p.new, p.they),
    "mine_calls_them_by_name": lambda p: CALL * mentions(p.new, p.they),
    "theirs_mentions_me": lambda p: mentions(p.choice, p.me),
    "theirs_calls_me_by_name": lambda p: CALL * mentions(p.choice, p.me),
    "theirs_calls_another_by_name": lambda p: CALL * (mentions(p.choice) - mentions(p.choice, p.me)),
    "mine_calls_another_by_name": lambda p: CALL * (mentions(p.new) - mentions(p.new, p.they)),
    "mine_mentions_the_bot": lambda p: mentions(p.new, "cyrus"),
    "mine_calls_the_bot": lambda p: CALL * mentions(p.new, "cyrus"),
    "room_has_a_bot": lambda p: True,
    "they_are_the_bot": lambda p: p.they == "cyrus",
    "i_am_the_bot": lambda p: p.me == "cyrus",
    "is_recorded_parent": lambda p: p.new is TURNS[8] and p.choice is TURNS[1],
    "has_recorded_parent": lambda p: p.new is TURNS[8],
}


def only(*numbers):
    return [at in numbers for at in range(len(TURNS))]


def lengths(kind):
    return [log1p(len(ngrams(turn.text, kind))) - 2 for turn in TURNS]


RARITY = (Rarity.count([]).table[0, 0] / 16 - 6) / 3
OF_MESSAGES = {
    "is_addressed": only(1, 2, 8),
    "looks_addressed": only(6),
    "asks": only(1, 6),
    "is_a_command": only(5),
    "has_a_link": only(2),
    "length": [scaled(len(turn.text)) - 1 for turn in TURNS],
    "speaker_is_new": only(0, 1, 2),
    "speaker_just_spoke": only(4),
    "speakers_silence": [scaled(messages) - 1 for messages in (500, 500, 500, 3, 1, 4, 4, 2, 4, 3, 2)],
    "length_in_words": lengths(WORDS),
    "rarity_of_words": RARITY,
    "length_in_letters": lengths(LETTERS),
    "rarity_of_letters": RARITY,
    "length_in_shapes": lengths(SHAPES),
    "rarity_of_shapes": RARITY,
}


@pytest.mark.parametrize("name", OF_MESSAGES)
def test_a_feature_of_a_message(found, name):
    np.testing.assert_allclose(found[0][:, list(OF_MESSAGES).index(name)], OF_MESSAGES[name], atol=1e-5)


@pytest.mark.parametrize("name", OF_PAIRS)
def test_a_feature_of_a_pair(found, name):
    new, back = np.tril_indices(len(TURNS))
    pairs = (Pair([*TURNS[at::-1], PADDING], distance) for at, distance in zip(new, back.tolist(), strict=True))
    plain = np.array(list(map(OF_PAIRS[name], pairs)), float)
    assert plain.std() > 0 or name == "room_has_a_bot", "the chat must show the feature"
    assert list(found[1]).index(name) == list(OF_PAIRS).index(name)
    np.testing.assert_allclose(np.broadcast_to(found[1][name], (len(TURNS), WINDOW + 1))[new, back], plain, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_who_spoke_and_called_whom_counts_only_within_the_window(seed):
    random, nicks = Random(seed), ["annie", "bobby", "cyrus", "dora lee", "edwin", "frida", "gustav", "hanna"]
    forms = ["{}: try this", "thanks {}", "ask {} about it", "{:.3} is it on", "no idea", "same here"]
    said = (random.choices(nicks, [40, 20, 10, 4, 2, 1, 1, 1]) + random.choices(nicks) for _ in range(2 * WINDOW))
    turns = turns_of({"speaker": by, "text": random.choice(forms).format(to)} for by, to in said)
    _, features = features_of(turns)
    names = list(OF_PAIRS)
    counts = ["theirs_since", "their_messages"]
    for name in counts + names[names.index("mine_calls_someone") : names.index("words_shared")]:
        for at in range(WINDOW, len(turns), 7):
            window = [*turns[at::-1][: WINDOW + 1], PADDING]
            plain = [OF_PAIRS[name](Pair(window, back)) for back in range(WINDOW + 1)]
            np.testing.assert_allclose(np.broadcast_to(features[name][at], WINDOW + 1), plain, atol=1e-5, err_msg=name)


def test_a_message_has_the_same_features_alone_as_among_others_even_if_it_names_two_who_have_left():
    chatter = [{"speaker": f"user{at % 3}", "text": f"user{at % 2}: line {at}"} for at in range(WINDOW)]
    ending = [{"speaker": "user0", "text": "thanks annie, as bobby said"}, *chatter[:2], MESSAGES[0]]
    described, _ = described_of(turns_of(MESSAGES + chatter + ending))
    assert set(described[-4].calls) == {"annie", "bobby"}
    described[-4].calls.update(annie=0.9, bobby=0.1)

    window = Window(described[:WINDOW])
    together = compare(window.adding(described[WINDOW:])).features
    for at, message in enumerate(described[WINDOW:]):
        window = window.latest().adding([message])
        for name, alone in compare(window).features.items():
            expected = np.broadcast_to(together[name], (len(described) - WINDOW, WINDOW + 1))[[at]]
            np.testing.assert_allclose(np.broadcast_to(alone, expected.shape), expected, atol=1e-5, err_msg=name)
