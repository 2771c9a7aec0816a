"""Reply links as a task for the trainer.

An annotated message teaches everything. A typed address or a recorded link is hidden from the model, and teaches only
whom or what a message replies to, given that it does: such messages say nothing of how often people speak to the room.

Shapes: N messages of an excerpt; K choices, as in features.py.
"""

from collections.abc import Sequence
from math import ceil, nan
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from mars_model.models import base
from mars_model.models.settings import Settings
from mars_model.threads.features import CHOICES, Seen, see
from mars_model.threads.labels import LabelledChat
from mars_model.threads.lexicon import Lexicon
from mars_model.threads.model import ThreadsModel
from mars_model.threads.network import IMPOSSIBLE, Config, Network, Operations, no_links, weight_shapes
from mars_model.threads.scoring import hidden_scores, link_scores, read_chats, true_links
from mars_model.threads.turns import PADDING, WINDOW
from mars_model.training.batches import Batch
from mars_model.training.trainer import Validation

ANNOTATED, WEAK = "annotated", "addresses"  # the trainer's two kinds of data
EXCERPT, WARM_UP = 100, 20  # messages that are learnt from, and those before them that only supply links
DROPOUT = 0.2
EARLY_ROUNDS_WEIGHT, THREAD_WEIGHT = 0.3, 0.5
# The share of excerpts that are read as in a chat with few addresses, in an unknown language, or without times.
WITH_HIDDEN_ADDRESSES, WITHOUT_WORDS, WITHOUT_TIMES = 0.25, 0.1, 0.08
LEAST_HIDDEN = 0.3  # of an excerpt's addresses
WEAK_SHARE = 0.5  # at most, of weakly labelled excerpts for each annotated one in an epoch
FEWEST_EXCERPTS = 50  # in an epoch
VALIDATED_ADDRESSES = 400  # at most, of each language


class TorchOperations(Operations):
    def __init__(self, module: base.Network) -> None:
        self.module = module

    def array(self, values: np.ndarray) -> Tensor:
        return self.module.tensor(super().array(values))

    def to_numpy(self, values: Tensor) -> np.ndarray:
        return values.detach().float().cpu().numpy()

    def bag(self, bags: sparse.csr_matrix, table: Tensor) -> Tensor:
        indices, starts = (self.module.tensor(values.astype(np.int64)) for values in (bags.indices, bags.indptr[:-1]))
        weights = self.dropout(self.array(bags.data))
        return functional.embedding_bag(indices, table, starts, mode="sum", per_sample_weights=weights)

    def rows(self, table: Tensor, places: np.ndarray) -> Tensor:
        return functional.embedding(self.module.tensor(places), table)

    def linear(self, values: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(values, weight) + bias

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(-1)

    def normalised(self, values: Tensor) -> Tensor:
        return functional.layer_norm(values, values.shape[-1:])

    def dropout(self, values: Tensor) -> Tensor:
        return functional.dropout(values, DROPOUT, self.module.training)


class TrainableNetwork(base.Network):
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
        shapes = weight_shapes(config, see([PADDING] * CHOICES, lexicon))
        self.weights = nn.ParameterDict({name: _first_weights(name, shape) for name, shape in shapes.items()})

    @classmethod
    def of(cls, model: ThreadsModel) -> "TrainableNetwork":
        network = cls(model.config, model.lexicon)
        network.weights.load_state_dict({name: torch.tensor(values) for name, values in model.weights.items()})
        return network

    def forward(self, seen: Seen) -> list[Tensor]:
        network = Network(self.config, dict(self.weights.items()), TorchOperations(self))
        return network(seen, no_links(self.config))[0]

    def as_model(self) -> ThreadsModel:
        weights = {name: values.detach().cpu().numpy().copy() for name, values in self.weights.items()}
        return ThreadsModel(self.config, weights, self.lexicon)


def _first_weights(name: str, shape: tuple[int, ...]) -> Tensor:
    if name == "bags":
        return 0.05 * torch.randn(shape)
    return torch.zeros(shape) if name.endswith("_bias") else torch.randn(shape) / (3 * shape[1]) ** 0.5


Drawn = tuple[Batch, np.random.Generator]


class Targets(NamedTuple):
    """[N, K] The loss is that of choosing a `right` one out of those `offered`. A row with none right has no loss."""

    right: np.ndarray
    offered: np.ndarray
    same_thread: np.ndarray


class Linking:
    def __init__(
        self, model: TrainableNetwork, train: Sequence[LabelledChat], validation: Sequence[LabelledChat]
    ) -> None:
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
        return [(Batch(batch.language, batch.rows[part]), random) for part in parts]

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
        seen = see(shown, self.model.lexicon)
        if random.random() < WITHOUT_WORDS:
            seen = seen._replace(bags=0 * seen.bags, topics=0 * seen.topics)

        scored = slice(start - first, None)
        targets = targets_of(chat, range(start, stop), is_hidden[WINDOW:][scored])
        right, offered, same_thread = map(self.model.tensor, targets)
        *early, last = (logits[scored].masked_fill(~offered, IMPOSSIBLE) for logits in self.model(seen))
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
