"""Links beyond the window, in a whole log: someone asks again, comes back to report, or answers much later.

The network can only take such a message for the start of a thread. This linear layer shares that probability with the
earlier messages of the speaker and of whoever they address. threads/distant.py fits it.
"""

from collections.abc import Mapping, Sequence
from math import isnan, log, log1p

import numpy as np

from mars_model.chat.ngrams import WORDS
from mars_model.chat.overlap import cosines
from mars_model.networks.links.answers import Odds
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.messages import Described

REACH = 256  # messages
MOST_CHOICES = 16
LEAST_START = 0.1  # a message that is less likely to start a thread has no distant choices

DistantChoices = dict[int, dict[str, float]]  # the features of each, by its steps back


def distant_choices(message: Described, odds: Odds, earlier: Sequence[Described]) -> DistantChoices:
    """`earlier` has up to REACH messages, the latest first."""
    if odds.links[0] < LEAST_START:
        return {}
    mine = message.turn
    since = {mine.speaker: 0, mine.addressee: 0}
    found: list[tuple[int, Described, int]] = []
    for back, other in enumerate(earlier, 1):
        if other.turn.speaker in since:
            if back > WINDOW and len(found) < MOST_CHOICES:
                found.append((back, other, since[other.turn.speaker]))
            since[other.turn.speaker] += 1
    if not found:
        return {}

    choices = {}
    words_shared = cosines([*(other.text for _, other, _ in found), message.text], 1)[WORDS, 0].tolist()
    for (back, other, theirs_since), words in zip(found, words_shared, strict=False):
        theirs, minutes = other.turn, mine.minute - other.turn.minute
        choices[back] = {
            "bias": 1,
            "starts_a_thread": odds.links[0],
            "words_shared": words,
            "meaning_shared": message.keys[0] @ other.keys[0],
            "distance": log(back / WINDOW),
            "minutes_ago": log1p(back if isnan(minutes) else minutes) / 2 - 1.5,
            "theirs_since": log1p(theirs_since),
            "their_length": log1p(len(theirs.ends)) - 4,
            "mine": theirs.speaker == mine.speaker,
            "theirs_is_addressed": theirs.addressee is not None,
            "theirs_addresses_me": theirs.addressee == mine.speaker,
            "same_addressee": theirs.addressee is not None and theirs.addressee == mine.addressee,
        }
    return choices


def with_distant_links(weights: Mapping[str, float], odds: Odds, choices: DistantChoices) -> Odds:
    """A model without `weights` makes none."""
    if not (weights and choices):
        return odds
    logits = [sum(weight * features[name] for name, weight in weights.items()) for features in choices.values()]
    powers = np.exp([0, *logits])
    start, *shares = (odds.links[0] * powers / powers.sum()).tolist()
    return odds._replace(links=np.append(start, odds.links[1:]), distant=tuple(zip(choices, shares, strict=True)))
