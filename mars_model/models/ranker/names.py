"""A candidate's name in a response counts for that candidate, and can do nothing else to the choice of addressee.

A release cuts the address from every response, so a name that is left is nearly always a third person's, and a model
would learn that naming someone rules them out. So the name is taken out of the text that the model reads, and adds a
bonus that cannot be negative. Its size is learnt by also scoring each true response as if it named its addressee.
That bonus alone cannot overcome a model that is sure of someone else, so a name at either end also takes a fixed share
of the probability. It does so only outside training, where the release's third persons would teach against it.

Shapes: B samples, A slots, R responses.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, softplus

from mars_model.data.ngrams import MAX_CHARACTERS
from mars_model.data.overlap import weighed_ngrams
from mars_model.data.samples import Inputs

# Where the name stands, and the assumed share of replies that name their addressee so.
PLACES = {"start": 0.04, "end": 0.08, "inside": 0.02}
START, END, INSIDE = range(len(PLACES))
SHORTEST_NAME = 2
SHORTEST_PART = 3
NAME_PART = re.compile(r"[^\W\d_]+")
LETTER = r"[0-9A-Za-z\u00c0-\u052f]"  # of the scripts that put spaces between words
WORD_CHARACTER = re.compile(r"[^\W_]")
SPEED = 8  # these few weights have far to go, so they take larger steps than the rest
FIRST_BONUS = 3.0
CALLED_SHARE = 0.6  # for a nick that is no ordinary word
NO_WORD = 7.5  # the IDF from which a nick counts as that


class Names(NamedTuple):
    named: np.ndarray  # [B, A, R, PLACES] where each response named each slot
    rarity: np.ndarray  # [B, A] of the nicks


class NameEvidence(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bonus = nn.Parameter(torch.full((len(PLACES),), FIRST_BONUS / SPEED))
        self.per_rarity = nn.Parameter(torch.zeros(len(PLACES)))
        self.names_anyone = nn.Parameter(torch.zeros(len(PLACES)))

    def bonuses(self, rarity: Tensor) -> Tensor:
        """[B, A, PLACES] What naming each slot is worth. A nick that is a common word has a `rarity` below 0."""
        return softplus(SPEED * (self.bonus + self.per_rarity * rarity[..., None]))

    def forward(self, pairs: Tensor, rarity: Tensor, named: Tensor) -> Tensor:
        """[B, A, R] Each response's probability moves towards those whom it has `named` [B, A, R, PLACES]."""
        addressee_given_response = (pairs + (named * self.bonuses(rarity)[:, :, None]).sum(3)).log_softmax(1)
        if not self.training:
            is_called = named[..., [START, END]].amax(3)
            shares = CALLED_SHARE * (1 + rarity[..., None]) * is_called / is_called.sum(1, keepdim=True).clamp(min=1)
            rest = addressee_given_response + (-shares.sum(1, keepdim=True)).log1p()
            addressee_given_response = torch.logaddexp(rest, shares.log())
        response = pairs.logsumexp(1) + SPEED * (named.amax(1) * self.names_anyone).sum(2)
        return addressee_given_response + response[:, None]


def loss_if_named(addressees: Tensor, bonuses: Tensor, slot: Tensor) -> Tensor:
    """The loss had each true response named its addressee. It trains the bonuses alone. `addressees` is [B, A]."""
    is_true = one_hot(slot, addressees.shape[1])[..., None]
    logits = addressees.detach()[..., None] + is_true * bonuses
    losses = -(logits.log_softmax(1) * is_true).sum(1) * (slot > 0)[:, None]
    return torch.stack([share * losses[:, place].mean() for place, share in enumerate(PLACES.values())]).sum()


def take_out_names(inputs: Inputs) -> tuple[Inputs, np.ndarray]:
    """The inputs with the candidates' names cut from the responses, and [B, A, R, PLACES] where they stood."""
    texts, responses = list(inputs.texts), inputs.responses.copy()
    lowered = [text.lower() for text in texts]
    named = np.zeros((len(inputs), inputs.slots.max(), responses.shape[1], len(PLACES)), np.float32)
    for row, slots in enumerate(inputs.slots):
        nicks = [texts[number] for number in inputs.names[row, :slots]]
        # Whole nicks go first, so that "ann lee" is not taken for "ann b".
        forms = [(slot, nick.lower()) for slot, nick in enumerate(nicks) if slot and len(nick) >= SHORTEST_NAME]
        forms.sort(key=lambda form: -len(form[1]))
        forms += [(slot, part) for slot, _ in forms if (part := short_form(nicks[slot]))]
        for column, number in enumerate(inputs.responses[row].tolist()):
            text = texts[number]
            for slot, form in forms:
                if form in lowered[number] and (match := _pattern(form).search(text)):
                    named[row, slot, column, _place(match)] = 1
                    text = _pattern(form).sub("", text).strip(" ,:;")
            if text is not texts[number]:
                responses[row, column] = len(texts)
                texts.append(text)
    return replace(inputs, texts=texts, responses=responses), named


def nick_rarity(inputs: Inputs, idf: np.ndarray) -> np.ndarray:
    """[B, A] From -1, for a nick that is the commonest word, to 0 for one that is no word."""
    numbers, places = np.unique(inputs.names[:, : inputs.slots.max()], return_inverse=True)
    nicks = [inputs.texts[number] for number in numbers]
    rarest = weighed_ngrams([short_form(nick) or nick for nick in nicks], idf)["words"].max(1).toarray()[:, 0]
    return (np.minimum(rarest / NO_WORD, 1) - 1)[places].reshape(len(inputs), -1)


@lru_cache(maxsize=2**14)
def short_form(nick: str) -> str:
    """What people call `bea_`, `bea|work` or `Bea Lee`. Empty if there is nothing shorter."""
    part = NAME_PART.search(nick)
    return part[0].lower() if part and SHORTEST_PART <= len(part[0]) < len(nick) else ""


@lru_cache(maxsize=2**12)
def _pattern(form: str) -> re.Pattern[str]:
    """The name, with the comma or space that sets it off. Not as part of a word, a path or an address."""
    return re.compile(rf"[,，]? ?@?(?<!{LETTER}|[/.]){re.escape(form)}(?!{LETTER}|[_/@]|\.{LETTER})", re.IGNORECASE)


def _place(match: re.Match[str]) -> int:
    if not WORD_CHARACTER.search(match.string, match.end(), match.end() + MAX_CHARACTERS):
        return END
    return INSIDE if WORD_CHARACTER.search(match.string, 0, match.start()) else START
