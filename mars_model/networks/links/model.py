"""A trained threads model, and reading a chat with it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from math import ceil
from typing import Any

import numpy as np

from mars_model.chat.turns import Turn
from mars_model.networks.layers import Layers
from mars_model.networks.links.answers import Odds
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.distant import REACH, DistantChoices, distant_choices, with_distant_links
from mars_model.networks.links.features import PADDING
from mars_model.networks.links.hindsight import with_hindsight
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.messages import Described, describe
from mars_model.networks.links.network import Config, Embedded, Memory, Reading, embed, read_turns
from mars_model.networks.links.window import Window
from mars_model.networks.links.wording import Wording

AT_ONCE = 64  # messages
EMBEDDED_AT_ONCE = 8 * AT_ONCE


class ThreadsModel:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config, self.temperature = Config(**config["architecture"]), config.get("temperature", 1.0)
        self.own_bias = config.get("own_bias", 0.0)  # on the logits of links to the speaker's own messages
        self.distant: dict[str, float] = config.get("distant", {})  # the weights of distant.py
        self.lexicon = Lexicon(weights)
        self.wording = Wording(weights, self.lexicon.pieces)
        self.layers = Layers.of({name: one for name, one in weights.items() if name not in self.lexicon.arrays})
        padding = self.embed([PADDING])
        self.padding = Embedded(padding.messages * WINDOW, padding.vectors.repeat(WINDOW, 0))

    def embed(self, turns: Sequence[Turn]) -> Embedded:
        return embed(self.layers, self.config, *describe(turns, self.lexicon))

    @property
    def linked_reach(self) -> int:
        """The earlier turns whose links bear on a turn's: a window for each scoring after the first, in whole parts."""
        return ceil((self.config.scorings - 1) * WINDOW / AT_ONCE) * AT_ONCE

    def reach(self, live: bool) -> int:
        """The number of earlier turns that a turn's odds depend on."""
        return max(self.linked_reach + WINDOW, 0 if live else REACH)

    def odds(self, turns: Iterable[Turn], live: bool = True, lead_in: Sequence[Turn] = ()) -> Iterator[Odds]:
        """Of a whole chat, or of what follows a `lead_in` as long as the model's reach.

        Unless it is read `live`, each message is judged with the next ones in view.
        """
        if live or not self.config.hindsight:
            reader = LinkReader(self)
            reader.catch_up(lead_in)
            return reader.odds(turns)
        judged = self.in_hindsight(turns, lead_in)
        return (with_distant_links(self.distant, odds, choices) for odds, choices in judged)

    def in_hindsight(
        self, turns: Iterable[Turn], lead_in: Sequence[Turn] = ()
    ) -> Iterator[tuple[Odds, DistantChoices]]:
        """For each turn, the network's odds and the choices beyond its window."""
        reader = LinkReader(self)
        earlier = deque(reversed(reader.catch_up(lead_in)[-REACH:]), REACH)
        for part, following in pairwise(chain(reader.read(turns), [None])):
            assert part
            logits = with_hindsight(self.layers["hindsight"], self.config, part, following)
            for message, odds in zip(part.messages, self.odds_in(part, logits), strict=True):
                yield odds, distant_choices(message, odds, earlier)
                earlier.appendleft(message)

    def odds_in(self, reading: Reading, logits: np.ndarray) -> list[Odds]:
        is_own = reading.pairs.features["mine"]
        links = self.layers.softmax(logits.astype(float) / self.temperature + self.own_bias * is_own)
        follow_the_bot = reading.pairs.features["they_are_the_bot"][:, 1]
        leanings = map(self.wording.leaning, [message.turn for message in reading.messages], follow_the_bot)
        return list(map(Odds, links, reading.redirections, leanings))


class LinkReader:
    """Reads one chat's turns in order, any number at a time. It holds the last WINDOW, and a copy reads on alone."""

    def __init__(self, model: ThreadsModel) -> None:
        self.model, self.memory = model, Memory.without_links(model.config, model.padding)

    def catch_up(self, lead_in: Sequence[Turn]) -> list[Described]:
        """Goes on as if it had read the chat that ends so. Only the last turns need their links for that."""
        if not lead_in:
            return []
        earlier, unlinked = self.model.embed(lead_in), len(lead_in) - self.model.linked_reach
        self.memory = Memory.without_links(self.model.config, earlier.between(0, unlinked))
        for start in range(unlinked, len(lead_in), AT_ONCE):
            self._read(earlier.between(start, start + AT_ONCE))
        return earlier.messages

    def odds(self, turns: Iterable[Turn]) -> Iterator[Odds]:
        for part in self.read(turns):
            yield from self.model.odds_in(part, part.logits)

    def read(self, turns: Iterable[Turn]) -> Iterator[Reading]:
        remaining = iter(turns)
        while some := list(islice(remaining, EMBEDDED_AT_ONCE)):
            embedded = self.model.embed(some)
            for start in range(0, len(some), AT_ONCE):
                yield self._read(embedded.between(start, start + AT_ONCE))

    def _read(self, new: Embedded) -> Reading:
        reading, self.memory = read_turns(self.model.layers, self.model.config, self.memory, new)
        return reading

    def recall(self, turns: Sequence[Turn], links: np.ndarray | None = None) -> None:
        """Makes the latest of `turns` its window. Those that it lacks are read alone, as a room first read them."""
        model, (window, vectors, own_links) = self.model, self.memory
        known = {id(message.turn): (message, vector) for message, vector in zip(window.messages, vectors, strict=True)}
        rows = [(model.padding.messages[0], model.padding.vectors[0])] * (WINDOW - len(turns))
        for turn in turns[-WINDOW:]:
            if id(turn) not in known:
                alone = model.embed([turn])
                known[id(turn)] = alone.messages[0], alone.vectors[0]
            rows.append(known[id(turn)])
        kept_links = own_links if links is None or links.size != own_links.size else links.reshape(own_links.shape)
        self.memory = Memory(Window([message for message, _ in rows]), np.array([row for _, row in rows]), kept_links)
