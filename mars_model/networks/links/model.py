"""A trained threads model, and reading a chat with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mars_model.chat.turns import Turn
from mars_model.networks.layers import Layers
from mars_model.networks.links.features import CHOICES, PADDING, WINDOW, Window, compare
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.messages import describe
from mars_model.networks.links.network import Config, message_vectors, no_links, score_links

AT_ONCE = 32  # messages


class ThreadsModel:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config, self.temperature = Config(**config["architecture"]), config.get("temperature", 1.0)
        self.layers, self.lexicon = Layers.of(weights), Lexicon(weights)
        self.padding, messages = describe([PADDING], self.lexicon)
        self.padding_vector = message_vectors(self.layers, self.config, messages)


class LinkReader:
    """Reads one chat's turns in order, any number at a time. It holds the last WINDOW, and a copy reads on alone."""

    def __init__(self, model: ThreadsModel) -> None:
        self._model, self._links = model, no_links(model.config)
        self._window, self._vectors = Window(model.padding * WINDOW, {}), model.padding_vector.repeat(WINDOW, 0)

    def __call__(self, turns: Sequence[Turn]) -> np.ndarray:
        """[turns, CHOICES] The probability of starting a thread, then of replying to each message, the latest first."""
        parts = [self._read(turns[start : start + AT_ONCE]) for start in range(0, len(turns), AT_ONCE)]
        return np.concatenate([np.zeros((0, CHOICES)), *parts])

    def _read(self, turns: Sequence[Turn]) -> np.ndarray:
        layers, config = self._model.layers, self._model.config
        described, messages = describe(turns, self._model.lexicon)
        pairs, self._window = compare(self._window, described)
        vectors = np.concatenate([self._vectors, message_vectors(layers, config, messages)])
        rounds, self._links = score_links(layers, config, vectors, pairs, self._links)
        self._vectors = vectors[-WINDOW:]
        return layers.softmax(rounds[-1].astype(float) / self._model.temperature)
