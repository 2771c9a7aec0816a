"""Facts about who spoke to whom and when, as arrays. `named` [B, C, A, 2] says how far a message names a slot."""

from dataclasses import replace

import numpy as np

from mars_model.data.samples import NOBODY, OUTSIDER, Inputs

TURN_FACTS, LINK_FACTS, ROLE_FACTS = 19, 9, 18


def without_addresses(inputs: Inputs) -> Inputs:
    return replace(inputs, addressees=np.full_like(inputs.addressees, NOBODY))


def turn_facts(inputs: Inputs, named: np.ndarray) -> np.ndarray:
    """[B, C, TURN_FACTS] Each message as the responder sees it."""
    by, to = inputs.speakers, inputs.addressees
    age = np.arange(by.shape[1])[::-1]
    elapsed = (inputs.minutes[:, -1:] - inputs.minutes) % 720  # old logs have a 12-hour clock
    pause = np.where(np.roll(by, 1, 1) >= 0, (inputs.minutes - np.roll(inputs.minutes, 1, 1)) % 720, 0) * (age < age[0])
    same = by[:, :, None] == by[:, None]
    later = age[:, None] > age
    return _stack(
        by == 0,
        to == 0,
        to > 0,
        to == OUTSIDER,
        named[:, :, 0, 0],
        named[:, :, 0, 1],
        named[:, :, 1:, 0].max(2, initial=0),
        age == 0,
        1 / (1 + age),
        age / 8,
        np.log1p(elapsed * (by >= 0)) / 2,
        elapsed == 0,
        np.log1p(pause) / 2,
        ~(same & later).any(2),
        np.log(same.sum(2)) / 2,
        _after(by == 0),
        np.roll(by == 0, 1, 1) & (age < age[0]),
        (by == 0).any(1, keepdims=True),
        np.log(inputs.slots)[:, None] / 2,
    )


def link_facts(inputs: Inputs, named: np.ndarray) -> np.ndarray:
    """[B, C, C, LINK_FACTS] How one message stands to another."""
    by, to = inputs.speakers, inputs.addressees
    names = np.take_along_axis(named[..., 0], np.maximum(by, 0)[:, None].astype(np.int64), 2)
    answers = np.maximum(to[:, :, None] == by[:, None], names)
    distance = np.arange(by.shape[1])[:, None] - np.arange(by.shape[1])
    return _stack(
        by[:, :, None] == by[:, None],
        answers,
        answers.transpose(0, 2, 1),
        (to[:, :, None] == to[:, None]) & (to[:, None] >= 0),
        distance == 0,
        distance == 1,
        distance == -1,
        distance > 0,
        np.abs(distance) / 8,
    )


def role_facts(inputs: Inputs, named: np.ndarray) -> np.ndarray:
    """[B, A, C, ROLE_FACTS] Each message as it bears on the responder addressing each slot."""
    slots = np.arange(named.shape[2])[:, None]
    by, to = inputs.speakers[:, None], inputs.addressees[:, None]
    theirs, to_them = (by == slots) & (slots > 0), (to == slots) & (slots > 0)
    mine = by == 0
    names_them, nearly_names_them = named.transpose(3, 0, 2, 1) * (slots > 0)
    names_me = named[:, None, :, 0, 1]
    later = np.cumsum(theirs[..., ::-1], 2)[..., ::-1] - theirs
    return _stack(
        slots == 0,
        1 / np.maximum(slots, 1),
        theirs,
        to_them,
        mine,
        theirs & (to == 0),
        mine & to_them,
        theirs & (to != 0) & (to != NOBODY),
        mine & ~to_them & (to != NOBODY),
        theirs & (later == 0),
        theirs / (1 + later),
        names_them,
        nearly_names_them,
        mine * nearly_names_them,
        theirs * names_me,
        _after(theirs),
        np.roll(theirs, 1, 2) & (np.arange(by.shape[2]) > 0),
        np.log1p(theirs.sum(2, keepdims=True)) / 2,
    )


def mention_facts(named: np.ndarray) -> np.ndarray:
    """[B, A, R, 4] From the responses' `named`: whether each names the responder, anyone else, and the slot."""
    anyone = named[:, None, :, 1:, 0].max(3, initial=0)
    return _stack(named[:, None, :, 0, 1], anyone, *named.transpose(3, 0, 2, 1))


def _after(turns: np.ndarray) -> np.ndarray:
    """Whether a message comes after the last of `turns`."""
    return np.cumsum(turns[..., ::-1], -1)[..., ::-1] == 0


def _stack(*facts: np.ndarray) -> np.ndarray:
    stacked = np.empty((*np.broadcast_shapes(*(fact.shape for fact in facts)), len(facts)), np.float32)
    for at, fact in enumerate(facts):
        stacked[..., at] = fact
    return stacked
