"""A candidate's name in a response counts for that candidate, and can do nothing else to the choice of addressee.

A release cuts the address from every response, so a name that is left is nearly always a third person's, and a model
would learn that naming someone rules them out. So the name is taken out of the text that the model reads, and adds a
bonus that cannot be negative. Its size is learnt by also scoring each true response as if it named its addressee.
That bonus alone cannot overcome a model that is sure of someone else, so a name at either end also takes a fixed share
of the probability. It does so only outside training, where the release's third persons would teach against it.

Shapes: B samples, A slots, R responses.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mars_model.chat.inputs import Inputs
from mars_model.chat.names import END, PLACES, START, find_names, forms_of, is_ordinary_word, short_form
from mars_model.chat.ngrams import BITS
from mars_model.chat.texts import Rarity
from mars_model.networks.layers import Array, Layers

STEP_SCALE = 8  # these few weights have far to go, so they take larger steps than the rest
FIRST_BONUS = 3.0
CALLED_SHARE = 0.6  # for a nick that is no ordinary word
WEAK_EVIDENCE = 0.1  # of a bonus, for an ordinary word that is part of a nick
UNCOMMON_IDF = 7.5  # from here, a nick counts as no ordinary word


class Names(NamedTuple):
    named: np.ndarray  # [B, A, R, PLACES] how surely each response named each slot there
    rarity: np.ndarray  # [B, A] from -1, for a nick that is the commonest word, to 0 for one that is no word


def take_out_names(inputs: Inputs, rarity: Rarity) -> tuple[Inputs, Names]:
    """The inputs with the candidates' names cut from the responses, and where they stood."""
    texts, responses = list(inputs.texts), inputs.responses.copy()
    named = np.zeros((len(inputs), inputs.slots.max(), responses.shape[1], len(PLACES)), np.float32)
    for row, count in enumerate(inputs.slots):
        slots = {texts[number]: slot for slot, number in enumerate(inputs.names[row, :count]) if slot}
        forms = forms_of(slots)
        for column, number in enumerate(inputs.responses[row].tolist()):
            found, rest = find_names(texts[number], forms)
            words = [name.form for name in found if not name.form.is_whole and is_ordinary_word(name.form.spelling)]
            for name in found:
                named[row, slots[name.form.person], column, name.place] = WEAK_EVIDENCE if name.form in words else 1
            if words:  # they stay in the text
                rest = find_names(texts[number], [form for form in forms if form not in words])[1]
            if rest is not texts[number]:
                responses[row, column] = len(texts)
                texts.append(rest)

    numbers, places = np.unique(inputs.names[:, : inputs.slots.max()], return_inverse=True)
    nicks = rarity.describe([short_form(texts[number]) or texts[number] for number in numbers])
    rarest = np.array([nick.idfs[nick.ngrams < 2**BITS].max(initial=0) for nick in nicks])
    rarities = (np.minimum(rarest / UNCOMMON_IDF, 1) - 1)[places].reshape(len(inputs), -1)
    return replace(inputs, texts=texts, responses=responses), Names(named, rarities)


def name_bonuses(layers: Layers, names: Names) -> Array:
    """[B, A, PLACES] What naming each slot is worth."""
    bonus = layers.weight("names.bonus", (len(PLACES),), FIRST_BONUS / STEP_SCALE)
    bonuses = bonus + layers.weight("names.per_rarity", (len(PLACES),)) * layers.array(names.rarity)[..., None]
    return layers.xp.logaddexp(STEP_SCALE * bonuses, 0 * bonuses)


def with_names(layers: Layers, pairs: Array, names: Names, bonuses: Array) -> Array:
    """[B, A, R] Each response's probability moves towards those whom it names."""
    given_response = pairs + (layers.array(names.named) * bonuses[:, :, None]).sum(3)
    given_response = given_response - layers.logsumexp(given_response, 1)
    if not layers.training:
        is_called = names.named[..., [START, END]].max(3) == 1
        shares = CALLED_SHARE * (1 + names.rarity[..., None]) * is_called / is_called.sum(1, keepdims=True).clip(min=1)
        called = np.log(shares, out=np.full_like(shares, -np.inf), where=shares > 0)
        rest = given_response + layers.array(np.log1p(-shares.sum(1, keepdims=True)))
        given_response = layers.xp.logaddexp(rest, layers.array(called))
    names_anyone = layers.array(names.named.max(1, keepdims=True)) * layers.weight("names.names_anyone", (len(PLACES),))
    return given_response + layers.logsumexp(pairs, 1) + STEP_SCALE * names_anyone.sum(3)
