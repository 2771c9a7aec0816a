"""How far a message's wording leans towards the bot, beyond what the network has seen in it.

The network learns mostly from talk among people, and so makes too little of "anyone" or "what about". This last layer
is linear, so it can be fitted in full on the chats with a bot alone. threads/wording.py does that.
"""

from collections.abc import Mapping

import numpy as np

from mars_model.chat.ngrams import BITS, ngrams_of
from mars_model.chat.pieces import Pieces, unit
from mars_model.chat.texts import once_each
from mars_model.chat.turns import Turn

WEIGHTS = "wording.weight"
BUCKETS = 2**16  # weights, which the n-grams share
SCALE = 0.7  # of the features of a text


class Wording:
    def __init__(self, weights: Mapping[str, np.ndarray], pieces: Pieces) -> None:
        self.pieces = pieces
        self.weights = weights.get(WEIGHTS)

    def features(self, turn: Turn, follows_the_bot: bool) -> tuple[np.ndarray, np.ndarray]:
        """Places among the weights, and their values."""
        (ngrams,) = once_each(ngrams_of, [turn.ends])
        kinds = ngrams >> BITS
        directions = self.pieces.directions(*once_each(self.pieces.of_each, [turn.ends]))
        meaning = np.concatenate([unit(directions.mean(0)), directions[0], 1.5 * directions.max(0)])
        values = np.concatenate([SCALE * np.bincount(kinds)[kinds] ** -0.5, SCALE * meaning, [1, follows_the_bot]])
        return np.concatenate([ngrams % BUCKETS, BUCKETS + np.arange(len(values) - len(ngrams))]), values

    def leaning(self, turn: Turn, follows_the_bot: bool) -> float:
        """What it adds to the log odds of being for the bot."""
        if self.weights is None or not turn.bot:
            return 0
        places, values = self.features(turn, follows_the_bot)
        return float(self.weights[places] @ values)
