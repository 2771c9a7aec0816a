"""A trained threads model, and reading a chat with it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from mars_model.chat.turns import Turn
from mars_model.networks.layers import Layers
from mars_model.networks.links.answers import Odds
from mars_model.networks.links.distant import REACH, DistantChoices, distant_choices, with_distant_links
from mars_model.networks.links.features import PADDING, WINDOW, Window
from mars_model.networks.links.hindsight import with_hindsight
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.messages import Described, describe
from mars_model.networks.links.network import Config, Memory, Reading, fill_calls, message_vectors, no_links, read_turns
from mars_model.networks.links.wording import Wording

AT_ONCE = 64  # messages


class ThreadsModel:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config, self.temperature = Config(**config["architecture"]), config.get("temperature", 1.0)
        self.own_bias = config.get("own_bias", 0.0)  # on the logits of links to the speaker's own messages
        self.distant: dict[str, float] = config.get("distant", {})  # the weights of distant.py
        self.lexicon = Lexicon(weights)
        self.wording = Wording(weights, self.lexicon.pieces)
        self.layers = Layers.of({name: one for name, one in weights.items() if name not in self.lexicon.arrays})
        padding, messages = describe([PADDING], self.lexicon)
        vectors = message_vectors(self.layers, self.config, messages).repeat(WINDOW, 0)
        self.empty_memory = Memory(Window(padding * WINDOW, {}), vectors, no_links(self.config))

    def odds(self, turns: Iterable[Turn], live: bool = True) -> Iterator[Odds]:
        """Of a whole chat. Unless it is read `live`, each message is judged with the next ones in view."""
        if live or not self.config.hindsight:
            return (odds for part in self._parts(turns) for odds in self.odds_in(part, part.logits))
        return (with_distant_links(self.distant, odds, choices) for odds, choices in self.in_hindsight(turns))

    def in_hindsight(self, turns: Iterable[Turn]) -> Iterator[tuple[Odds, DistantChoices]]:
        """For each turn, the network's odds and the choices beyond its window."""
        earlier: deque[Described] = deque(maxlen=REACH)
        for part, following in pairwise(chain(self._parts(turns), [None])):
            assert part
            logits = with_hindsight(self.layers["hindsight"], self.config, part, following)
            for message, odds in zip(part.messages, self.odds_in(part, logits), strict=True):
                yield odds, distant_choices(message, odds, earlier)
                earlier.appendleft(message)

    def _parts(self, turns: Iterable[Turn]) -> Iterator[Reading]:
        remaining = iter(turns)
        return map(LinkReader(self).read, iter(lambda: list(islice(remaining, AT_ONCE)), []))

    def odds_in(self, reading: Reading, logits: np.ndarray) -> list[Odds]:
        is_own = reading.pairs.features["mine"]
        links = self.layers.softmax(logits.astype(float) / self.temperature + self.own_bias * is_own)
        follow_the_bot = reading.pairs.features["they_are_the_bot"][:, 1]
        leanings = map(self.wording.leaning, [message.turn for message in reading.messages], follow_the_bot)
        return list(map(Odds, links, reading.redirections, leanings))


class LinkReader:
    """Reads one chat's turns in order, any number at a time. It holds the last WINDOW, and a copy reads on alone."""

    def __init__(self, model: ThreadsModel) -> None:
        self.model, self.memory = model, model.empty_memory

    def __call__(self, turns: Sequence[Turn]) -> list[Odds]:
        parts = (self.read(turns[start : start + AT_ONCE]) for start in range(0, len(turns), AT_ONCE))
        return [odds for part in parts for odds in self.model.odds_in(part, part.logits)]

    def read(self, turns: Sequence[Turn]) -> Reading:
        model = self.model
        reading, self.memory = read_turns(model.layers, model.config, self.memory, *describe(turns, model.lexicon))
        return reading

    def recall(self, turns: Sequence[Turn], links: np.ndarray | None = None) -> None:
        """Makes the latest of `turns` its window. Those that it lacks are read alone, as a room first read them."""
        model, (window, vectors, own_links) = self.model, self.memory
        known = {id(message.turn): (message, vector) for message, vector in zip(window.messages, vectors, strict=True)}
        rows = [(model.empty_memory.window.messages[0], model.empty_memory.vectors[0])] * (WINDOW - len(turns))
        for turn in turns[-WINDOW:]:
            if id(turn) not in known:
                described, messages = describe([turn], model.lexicon)
                vector = message_vectors(model.layers, model.config, messages)
                fill_calls(model.layers, model.config, described, messages, vector)
                known[id(turn)] = described[0], vector[0]
            rows.append(known[id(turn)])
        kept_links = own_links if links is None or links.size != own_links.size else links.reshape(own_links.shape)
        self.memory = Memory(
            Window([message for message, _ in rows], {}), np.array([row for _, row in rows]), kept_links
        )
