"""Reply links as a task for the trainer.

An annotated message teaches everything. A typed address or a recorded link is hidden from the model, and teaches only
whom or what a message replies to, given that it does: such messages say nothing of how often people speak to the room.

Shapes: N messages of an excerpt; K choices, as in features.py.
"""

from collections.abc import Sequence
from dataclasses import asdict
from math import ceil, nan
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mars_model.chat.turns import Turn
from mars_model.models.base import IMPOSSIBLE, Network
from mars_model.models.layers import TorchLayers
from mars_model.models.settings import Settings
from mars_model.networks.links.features import CHOICES, PADDING, WINDOW, Window, compare
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.messages import describe
from mars_model.networks.links.model import ThreadsModel
from mars_model.networks.links.network import Config, message_vectors, no_links, score_links
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import hidden_scores, link_scores, read_chats, true_links
from mars_model.training.batches import Batch
from mars_model.training.trainer import Validation

ANNOTATED, WEAK = "annotated", "addresses"  # the trainer's two sources
EXCERPT, WARM_UP = 100, 20  # messages that are learnt from, and those before them that only supply links
EARLY_ROUNDS_WEIGHT, THREAD_WEIGHT = 0.3, 0.5
# The share of excerpts that are read as in a chat with few addresses, in an unknown language, or without times.
WITH_HIDDEN_ADDRESSES, WITHOUT_WORDS, WITHOUT_TIMES = 0.25, 0.1, 0.08
LEAST_HIDDEN = 0.3  # of an excerpt's addresses
WEAK_SHARE = 0.5  # at most, of weakly labelled excerpts for each annotated one in an epoch
FEWEST_EXCERPTS = 50  # in an epoch
VALIDATED_ADDRESSES = 400  # at most, of each language


class LinksNetwork(Network):
    settings = Settings(
        batch_size=1,
        learning_rate=2e-3,
        transfer_rate=3e-4,
        weight_decay=0.1,
        max_epochs=16,
        patience=16,
        neighbours=1,
        anneal=True,
    )

    def __init__(self, config: Config, lexicon: Lexicon) -> None:
        super().__init__()
        self.config, self.lexicon = config, lexicon
        self([PADDING] * CHOICES)  # each layer makes its weights when it first runs

    def forward(self, turns: Sequence[Turn], knows_words: bool = True) -> list[Tensor]:
        """Each round's logits for the turns after the first WINDOW."""
        layers, (described, messages) = TorchLayers(self), describe(turns, self.lexicon)
        if not knows_words:
            described = [one._replace(topic=0 * one.topic) for one in described]
            messages = messages._replace(
                bags=[bag._replace(weights=0 * bag.weights) for bag in messages.bags], topics=0 * messages.topics
            )
        vectors = message_vectors(layers, self.config, messages)
        pairs, _ = compare(Window(described[:WINDOW], {}), described[WINDOW:])
        return score_links(layers, self.config, vectors, pairs, no_links(self.config))[0]

    def as_model(self) -> ThreadsModel:
        return ThreadsModel({"architecture": asdict(self.config)}, self.arrays() | self.lexicon.arrays)


Drawn = tuple[Batch, np.random.Generator]


class Targets(NamedTuple):
    """[N, K] The loss is that of choosing a `right` one out of those `offered`. A row with none right has no loss."""

    right: np.ndarray
    offered: np.ndarray
    same_thread: np.ndarray


class Linking:
    def __init__(self, model: LinksNetwork, train: Sequence[LabelledChat], validation: Sequence[LabelledChat]) -> None:
        self.model, self.validation = model, validation
        self.annotated = [
            (chat, start)
            for chat in train
            if chat.is_annotated
            for start in range(min(chat.parents), max(chat.parents) + 1, EXCERPT)
        ]
        self.weak = [chat for chat in train if not chat.is_annotated]
        self.weak_shares = _shares_of(self.weak)
        weak_excerpts = ceil(sum(len(chat.turns) for chat in self.weak) / EXCERPT)
        most = max(int(WEAK_SHARE * len(self.annotated)), FEWEST_EXCERPTS) if self.annotated else weak_excerpts
        sizes = {ANNOTATED: len(self.annotated), WEAK: min(weak_excerpts, most)}
        self.sizes = {kind: size for kind, size in sizes.items() if size}

    @staticmethod
    def gather(batch: Batch, parts: Sequence[np.ndarray], random: np.random.Generator) -> list[Drawn]:
        return [(Batch(batch.source, batch.rows[part]), random) for part in parts]

    def loss(self, gathered: Drawn) -> tuple[Tensor, None]:
        (kind, rows), random = gathered
        losses = [self._excerpt_loss(*self._excerpt(kind, row, random), random) for row in rows]
        return torch.stack(losses).mean(), None

    def validate(self) -> Validation:
        """By the likelihood of the annotated links or, without any, by the hidden addresses that are found."""
        model = self.model.as_model()
        if read := read_chats(model, self.validation):
            probabilities, right = true_links(read)
            criterion = 100 * float(np.exp(np.log(np.sum(probabilities * right, 1)).mean()))
            figures = {name: value for name, value in link_scores(read)[-1].items() if name != "system"}
            figures["likelihood"] = criterion
        else:
            criterion = float(
                np.mean([row["model"] for row in hidden_scores(model, self.validation, VALIDATED_ADDRESSES)])
            )
            figures = {"hidden_addresses": criterion}
        summary = ", ".join(f"{name.replace('_', ' ')} {value:.1f}" for name, value in figures.items())
        return Validation(criterion, summary, {"all": figures})

    def _excerpt(self, kind: str, row: int, random: np.random.Generator) -> tuple[LabelledChat, int]:
        if kind == ANNOTATED:
            return self.annotated[row]
        chat = self.weak[random.choice(len(self.weak), p=self.weak_shares)]
        return chat, int(random.integers(max(len(chat.turns) - EXCERPT, 0) + 1))

    def _excerpt_loss(self, chat: LabelledChat, start: int, random: np.random.Generator) -> Tensor:
        first, stop = max(start - WARM_UP, 0), min(start + EXCERPT, len(chat.turns))
        turns = [chat.turns[at] if at >= 0 else PADDING for at in range(first - WINDOW, stop)]
        hides = not chat.is_annotated or random.random() < WITH_HIDDEN_ADDRESSES
        is_hidden = random.random(len(turns)) < random.uniform(LEAST_HIDDEN, 1) * hides
        shown = [turn._replace(addressee=None) if hide else turn for turn, hide in zip(turns, is_hidden, strict=True)]
        if random.random() < WITHOUT_TIMES:
            shown = [turn._replace(minute=nan) for turn in shown]

        scored = slice(start - first, None)
        targets = targets_of(chat, range(start, stop), is_hidden[WINDOW:][scored])
        right, offered, same_thread = map(self.model.tensor, targets)
        rounds = self.model(shown, knows_words=random.random() >= WITHOUT_WORDS)
        *early, last = (logits[scored].masked_fill(~offered, IMPOSSIBLE) for logits in rounds)
        loss = _loss(last, right) + THREAD_WEIGHT * _loss(last, same_thread)
        return (loss + EARLY_ROUNDS_WEIGHT * sum(_loss(logits, right) for logits in early)) / EXCERPT


def targets_of(chat: LabelledChat, places: range, is_hidden: np.ndarray) -> Targets:
    right, offered, same_thread = (np.zeros((len(places), CHOICES), bool) for _ in Targets._fields)
    for row, at in enumerate(places):
        turn, window = chat.turns[at], chat.turns[max(at - WINDOW, 0) : at + 1][::-1]
        distances = [at - parent for parent in chat.parents.get(at, ()) if at - parent <= WINDOW]
        lost_its_address = bool(turn.addressee) and is_hidden[row]
        if distances and chat.is_annotated and not lost_its_address:
            right[row, distances], offered[row] = True, True
            same_thread[row, 1 : len(window)] = chat.threads[at - len(window) + 1 : at][::-1] == chat.threads[at]
            same_thread[row, 0] = 0 in distances
        elif distances or lost_its_address:
            offered[row, : len(window)] = [choice.speaker != turn.speaker for choice in window]
            if distances:
                right[row, distances] = True
            else:
                right[row, : len(window)] = [choice.speaker == turn.addressee for choice in window]
    return Targets(right & offered, offered, same_thread)


def _loss(logits: Tensor, right: Tensor) -> Tensor:
    """Summed over the rows that have a right choice."""
    losses = logits.logsumexp(1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(1)
    return (losses * right.any(1)).sum()


def _shares_of(chats: Sequence[LabelledChat]) -> np.ndarray:
    """How often to draw each: by its labels, with a language's share growing as the root of its size."""
    labels = np.array([1 + sum(bool(turn.addressee) for turn in chat.turns) for chat in chats], float)
    _, languages = np.unique([chat.language for chat in chats], return_inverse=True)
    shares = labels / np.bincount(languages, labels)[languages] ** 0.5
    return shares / shares.sum()
