"""Scoring a threads model on labelled chats, beside simple rules. No torch."""

from collections.abc import Sequence

import numpy as np

from mars_model.threads.answers import Answers
from mars_model.threads.labels import LabelledChat
from mars_model.threads.measures import link_measures
from mars_model.threads.model import LinkReader, ThreadsModel
from mars_model.threads.turns import WINDOW


def validation_figures(model: ThreadsModel, chats: Sequence[LabelledChat]) -> dict[str, float]:
    pairs, logs = [], []
    for chat in chats:
        first = max(min(chat.parents) - 3 * WINDOW, 0)
        turns = chat.turns[first : max(chat.parents) + 1]
        probabilities, answers = LinkReader(model)(turns), Answers()
        parents = {}
        for at, (turn, row) in enumerate(zip(turns, probabilities, strict=True), first):
            answer = answers.add(turn, row)
            if answer.reply_to is not None:
                parents[chat.lines[at]] = chat.lines[first + answer.reply_to]
            if distances := [at - one for one in chat.parents.get(at, ()) if at - one <= WINDOW]:
                logs.append(np.log(row[distances].sum()))
        pairs.append((chat.links, parents))
    return link_measures(pairs) | {"likelihood": 100 * float(np.exp(np.mean(logs)))}
