"""Reply links as a task for the trainer. targets.py says what each message teaches.

Shapes: N messages of an excerpt; K choices, as in choices.py.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from mars_corpus.messages import Message
from mars_model.chat.features import stack
from mars_model.chat.reader import ChatReader
from mars_model.chat.turns import Turn
from mars_model.models.base import IMPOSSIBLE, Network
from mars_model.models.devices import mixed_precision
from mars_model.models.layers import TorchLayers
from mars_model.models.settings import Settings
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.features import PADDING
from mars_model.networks.links.hindsight import with_hindsight
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.messages import describe
from mars_model.networks.links.model import ThreadsModel
from mars_model.networks.links.network import Config, Memory, Reading, embed, read_turns
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import validation_scores
from mars_model.threads.targets import Excerpt, Targets, habits_of
from mars_model.training.batches import Batch
from mars_model.training.trainer import Validation

EXCERPT, WARM_UP = 110, 15  # messages that are learnt from, and those before them that only supply links
OPENING, OPENING_WEIGHT = 12, 3  # logs seldom show how a chat starts, so some excerpts are read as if they did
EARLY_WEIGHT, THREAD_WEIGHT, ADDRESSEE_WEIGHT, HINDSIGHT_WEIGHT, CALL_WEIGHT = 0.2, 0.5, 0.3, 0.7, 0.7
STATED_WEIGHT = 4  # of the addressees of written chats, which are short
WITHOUT_WORDS = 0.1  # the share of excerpts that are read as if in an unknown language
SHARES = {"recorded": 2, "addresses": 0.4, "openings": 0.5}  # at most, in excerpts for each annotated one
FEWEST_EXCERPTS = 50  # in an epoch
RECORDING_FEATURES = (
    "is_last",
    "recency",
    "distance",
    "mine",
    "their_last",
    "speakers_since",
    "minutes_ago",
    "mine_addresses_them",
)


class LinksNetwork(Network):
    settings = Settings(
        batch_size=3,
        learning_rate=2e-3,
        transfer_rate=3e-4,
        weight_decay=0.08,
        max_epochs=18,
        patience=18,
        neighbours=1,
        anneal=True,
        muon=True,
    )

    def __init__(self, config: Config, lexicon: Lexicon) -> None:
        super().__init__()
        self.config, self.lexicon = config, lexicon
        example = ChatReader(bot="nova").read(Message(0, "", "ann", "hey nova"))
        reading, _ = self([PADDING] * WINDOW + [example])  # each layer makes its weights when it first runs
        for kind in ("links", "addressees"):
            self.recording(reading, np.zeros(1), kind)

    def forward(self, turns: Sequence[Turn], knows_words: bool = True) -> tuple[Reading, Tensor | None]:
        """Of the turns after the first WINDOW, and their logits in hindsight."""
        layers, config = TorchLayers(self), self.config
        earlier = embed(layers, config, *describe(turns[:WINDOW], self.lexicon, knows_words))
        new = embed(layers, config, *describe(turns[WINDOW:], self.lexicon, knows_words))
        reading, _ = read_turns(layers, config, Memory.without_links(config, earlier), new)
        return reading, with_hindsight(layers["hindsight"], config, reading) if config.hindsight else None

    def recording(self, reading: Reading, habits: np.ndarray, kind: str) -> Tensor:
        """[N, K] The log odds that the platform would have recorded each link. Only training needs them."""
        layers = TorchLayers(self)["records"]
        features = stack({name: reading.pairs.features[name] for name in RECORDING_FEATURES})
        odds = 4 * layers.linear(kind, layers.array(features / 2), 1)[..., 0].float() + layers.array(habits)[:, None]
        return odds + layers.array(-20.0 * reading.pairs.features["is_itself"])

    def rate_scale(self, name: str, settings: Settings) -> float:
        return 3 if "bags." in name else 1  # a step has few of the n-grams

    def as_model(self) -> ThreadsModel:
        return ThreadsModel({"architecture": asdict(self.config)}, self.arrays() | self.lexicon.arrays)


class Start(NamedTuple):
    chat: int
    turn: int


Drawn = tuple[Batch, np.random.Generator]


class Linking:
    """Its sources are annotated excerpts, their openings, and excerpts with only recorded links or typed addresses."""

    def __init__(
        self, model: LinksNetwork, train: Sequence[LabelledChat], validation: Mapping[str, Sequence[LabelledChat]]
    ) -> None:
        self.model, self.chats, self.validation = model, train, validation
        self.habits = list(map(habits_of, train))
        self.starts: dict[str, list[Start]] = defaultdict(list)
        for number, chat in enumerate(train):
            stop = 0
            for at in sorted(chat.parents):
                if at >= stop:
                    stop = at + EXCERPT
                    self.starts["annotated"] += [Start(number, at)] * (2 if chat.unrecorded else 1)
                if at in chat.parents[at] and not chat.stated:
                    self.starts["openings"].append(Start(number, at))
            if chat.unrecorded or not chat.is_annotated:
                source = "recorded" if chat.unrecorded else "addresses"
                self.starts[source] += [Start(number, at) for at in range(0, len(chat.turns), EXCERPT)]
        self.sizes = {source: len(starts) for source, starts in self.starts.items()}
        self.shares = {source: self._shares(self.starts[source]) for source in SHARES if source in self.starts}
        if annotated := sum(len(chat.parents) for chat in train) / EXCERPT:
            for source in self.shares:
                self.sizes[source] = min(self.sizes[source], max(ceil(SHARES[source] * annotated), FEWEST_EXCERPTS))

    @staticmethod
    def gather(batch: Batch, parts: Sequence[np.ndarray], random: np.random.Generator) -> list[Drawn]:
        return [(Batch(batch.source, batch.rows[part]), random) for part in parts]

    def loss(self, gathered: Drawn) -> tuple[Tensor, None]:
        (source, rows), random = gathered
        starts = self.starts[source]
        if source in self.shares:
            rows = random.choice(len(starts), len(rows), p=self.shares[source])
        return torch.stack([self._excerpt_loss(starts[row], source == "openings", random) for row in rows]).mean(), None

    def validate(self) -> Validation:
        model = self.model.as_model()
        results = {name: validation_scores(model, chats) for name, chats in self.validation.items()}
        criterion = float(np.mean([figures["likelihood"] for figures in results.values()]))
        return Validation(criterion, f"likelihood of the right links {criterion:.1f}%", results)

    def _shares(self, starts: Sequence[Start]) -> np.ndarray:
        """How often to draw each: by its labels, with a language's share growing as the root of its size."""
        excerpts = (self.chats[chat].turns[at : at + EXCERPT] for chat, at in starts)
        labels = np.array([1 + sum(bool(turn.addressee) for turn in turns) for turns in excerpts], float)
        _, languages = np.unique([self.chats[start.chat].language for start in starts], return_inverse=True)
        shares = labels / np.bincount(languages, labels)[languages] ** 0.5
        return shares / shares.sum()

    def _excerpt_loss(self, start: Start, is_opening: bool, random: np.random.Generator) -> Tensor:
        model, chat = self.model, self.chats[start.chat]
        if is_opening:
            chat, start = chat.opening(start.turn, start.turn + OPENING), start._replace(turn=0)
        excerpt = Excerpt(chat, max(start.turn - WARM_UP, 0), min(start.turn + EXCERPT, len(chat.turns)), random)
        with mixed_precision(model.device, on_cpu=torch.cpu._is_avx512_bf16_supported()):
            reading, in_hindsight = model(excerpt.turns, knows_words=random.random() >= WITHOUT_WORDS)
        targets = Targets(*map(model.tensor, excerpt.targets(start.turn)))
        habits = np.array([self.habits[start.chat][turn.speaker] for turn in excerpt.turns[WINDOW:]])
        kind = "links" if any(chat.turns[at].steps_back for at in excerpt.places) else "addressees"
        odds = model.recording(reading, habits, kind)
        as_recorded = logsigmoid(targets.is_recorded[:, None] * odds) * targets.is_recorded[:, None].abs()

        def loss_of(logits: Tensor, is_last: bool = True) -> Tensor:
            links = logits.masked_fill(~targets.offered, IMPOSSIBLE).log_softmax(1)
            losses = _loss(links + as_recorded, targets.right)
            if is_last:
                to_addressee, is_right = links, targets.same_addressee
                if reading.turning is not None:
                    turning = reading.turning.float().log_softmax(1)
                    to_addressee = torch.cat([links + turning[:, :1], turning[:, 1:]], 1)
                    is_right = torch.cat([is_right, targets.for_room_and_bot], 1)
                weight = STATED_WEIGHT if chat.stated else ADDRESSEE_WEIGHT
                losses += THREAD_WEIGHT * _loss(links, targets.same_thread) + weight * _loss(to_addressee, is_right)
            return losses @ targets.weights

        early = sum(loss_of(logits, is_last=False) for logits in reading.scored.scorings[:-1])
        loss = loss_of(reading.logits) + EARLY_WEIGHT * early
        if in_hindsight is not None:
            loss += HINDSIGHT_WEIGHT * loss_of(in_hindsight)
        if reading.calls is not None:
            is_call, is_known = (model.tensor(values).float() for values in excerpt.calls())
            weight = CALL_WEIGHT * (STATED_WEIGHT if chat.stated else 1)
            loss += weight * binary_cross_entropy_with_logits(reading.calls, is_call, is_known, reduction="sum")
        return loss / EXCERPT * (OPENING_WEIGHT if is_opening else 1)


def _loss(log_probabilities: Tensor, is_right: Tensor) -> Tensor:
    """[N] It is 0 for a row without a right choice."""
    return -log_probabilities.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1) * is_right.any(1)
