"""Scoring a threads model on labelled chats, beside simple rules. Figures are in percent. No torch."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mars_model.chat.inputs import spread
from mars_model.chat.turns import Turn
from mars_model.networks.links.answers import NEGLIGIBLE, SURE, Answer, Answers, Odds
from mars_model.networks.links.choices import WINDOW
from mars_model.networks.links.model import LinkReader, ThreadsModel
from mars_model.threads import rules
from mars_model.threads.labels import LabelledChat
from mars_model.threads.measures import link_measures
from mars_model.threads.others import Parents

MOST_HIDDEN = 1_000  # addresses of each language, evenly spread
BINS, FOLDS = 10, 3
Figures = dict[str, Any]
Others = Mapping[str, Sequence[Parents]]  # by system: its links in each annotated chat


class ThreadedChat(NamedTuple):
    """An annotated chat, with what the model makes of each turn."""

    chat: LabelledChat
    odds: list[Odds]
    answers: list[Answer]


class Guess(NamedTuple):
    is_right: bool
    probability: float


def threaded(model: ThreadsModel, chat: LabelledChat, turns: Sequence[Turn], live: bool = True) -> ThreadedChat:
    """`turns` are the chat's, as the model is to see them."""
    odds = list(model.odds(turns, live))
    return ThreadedChat(chat, odds, list(map(Answers().add, turns, odds)))


def read_chats(model: ThreadsModel, chats: Sequence[LabelledChat], live: bool = True) -> list[ThreadedChat]:
    """The annotated ones, without any links that their platform recorded."""
    bare = [without_records(chat) for chat in chats if chat.is_annotated]
    return [threaded(model, chat, chat.turns, live) for chat in bare]


def without_records(chat: LabelledChat) -> LabelledChat:
    return replace(chat, turns=chat.hiding(chat.unrecorded))


def all_scores(
    model: ThreadsModel, chats: Sequence[LabelledChat], live: bool = False, others: Others | None = None
) -> dict[str, Any]:
    """What `score-threads --json` prints."""
    scores: dict[str, Any] = {"hidden": hidden_scores(model, chats)}
    if recorded := [chat for chat in chats if chat.unrecorded]:
        scores["replies"] = [recorded_scores(model, recorded, live)]
    if read := read_chats(model, chats, live):
        scores = {"links": link_scores(read, others), "unnamed": unnamed_scores(read, others), **scores}
        scores["calibration"] = calibration(read)
        if for_bot := bot_scores(read):
            scores["bot"] = [for_bot]
    return scores


def recorded_scores(model: ThreadsModel, chats: Sequence[LabelledChat], live: bool = True) -> Figures:
    """Every third message's record or address is hidden. Of those that were for someone else: how often the person and
    the link are found, where "the room" is wrong, and the share and the precision of the answers that are sure."""
    marks: dict[str, list[float]] = defaultdict(list)
    for chat in chats:
        labelled = chat.unrecorded or {at for at, turn in enumerate(chat.turns) if turn.addressee}
        hidden = [at for at in labelled if at % FOLDS == 0]
        answers = threaded(model, chat, chat.hiding(hidden), live).answers
        for at in (at for at in hidden if chat.turns[at].addressee):
            turn, answer = chat.turns[at], answers[at]
            marks["person"].append(answer.addressee == turn.addressee)
            marks["latest_speaker"].append(rules.latest_speaker(turn.speaker, _before(chat, at)) == turn.addressee)
            marks["sure"].append(is_sure := bool(answer.addressee) and answer.probability >= SURE)
            marks["precision"] += marks["person"][-1:] * is_sure
            marks["link"] += [answer.reply_to == turn.reply_to] * bool(turn.steps_back)
            marks["likelihood"].append(np.log(answer.addressees.get(turn.addressee, NEGLIGIBLE)))
    figures = {name: _percent(np.array(some)) for name, some in marks.items() if some}
    return figures | {"likelihood": 100 * float(np.exp(np.mean(marks["likelihood"] or [np.log(NEGLIGIBLE)])))}


def bot_scores(read: Sequence[ThreadedChat]) -> Figures:
    """Of `for_bot`, in the chats that have a bot."""
    truths, said = [], []
    for chat, _, answers in read:
        for at, people in chat.addressees.items():
            if (bot := chat.turns[at].bot) and chat.turns[at].speaker != bot:
                truths.append(bot in people)
                said.append(answers[at].is_for(bot))
    return {"bot_f1": 200 * int(np.dot(truths, np.array(said, int))) / sum(truths + said)} if any(truths) else {}


def validation_scores(model: ThreadsModel, chats: Sequence[LabelledChat]) -> dict[str, float]:
    """Read live. The likelihood is that of the annotated links or, without any, of the hidden addressees."""
    figures = recorded_scores(model, chats) if any(chat.unrecorded or not chat.is_annotated for chat in chats) else {}
    if read := read_chats(model, [part for chat in chats for part in chat.annotated_parts()]):
        probabilities, right, _ = true_links(read)
        figures |= link_scores(read)[-1] | unnamed_scores(read)[-1] | bot_scores(read)
        figures["likelihood"] = 100 * float(np.exp(np.log(np.sum(probabilities * right, 1)).mean()))
    return {name: value for name, value in figures.items() if isinstance(value, float)}


def link_scores(read: Sequence[ThreadedChat], others: Others | None = None) -> list[Figures]:
    ours, previous = [], []
    for chat, _, answers in read:
        replies = zip(chat.lines, answers, strict=True)
        parents = {line: chat.lines[answer.reply_to] for line, answer in replies if answer.reply_to is not None}
        ours.append((chat.links, parents))
        previous.append((chat.links, {later: earlier for earlier, later in pairwise(chat.lines)}))
    systems = {"the previous message": previous, "model": ours}
    for name, theirs in (others or {}).items():
        systems[name] = [(one.chat.links, parents) for one, parents in zip(read, theirs, strict=True)]
    return [{"system": name, **link_measures(links)} for name, links in systems.items()]


def true_links(read: Sequence[ThreadedChat]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[turns, CHOICES] The probabilities, the right choices and the speaker's own, for turns that have a right one."""
    rows, right, own = [], [], []
    for chat, odds, _ in read:
        for at, parents in chat.parents.items():
            if distances := [at - parent for parent in parents if 0 <= at - parent <= WINDOW]:
                rows.append(odds[at].links)
                right.append(np.isin(np.arange(WINDOW + 1), distances))
                earlier = range(max(at - WINDOW, 0), at)
                mine = [at - one for one in earlier if chat.turns[one].speaker == chat.turns[at].speaker]
                own.append(np.isin(np.arange(WINDOW + 1), mine))
    return np.array(rows), np.array(right), np.array(own)


def unnamed_scores(read: Sequence[ThreadedChat], others: Others | None = None) -> list[Figures]:
    """For the messages that name nobody: how well the room is recognised, and how often the addressee is right."""
    truths: list[set[str | None]] = []
    said: dict[str, list[str | None]] = defaultdict(list)
    for chat, at, true, answer in _unnamed(read):
        truths.append(true)
        for name, rule in rules.RULES.items():
            said[name].append(rule(chat.turns[at].speaker, _before(chat, at)))
        said["model"].append(answer.addressee)
    for name, theirs in (others or {}).items():
        for one, parents in zip(read, theirs, strict=True):
            implied = _implied_addressees(one.chat, parents)
            said[name] += [implied[at] for _, at, _, _ in _unnamed([one])]

    is_for_room = np.array([None in true for true in truths])
    rows = []
    for system, addressees in said.items():
        is_right = np.array([addressee in true for addressee, true in zip(addressees, truths, strict=True)])
        says_room = np.array([addressee is None for addressee in addressees])
        rows.append({"system": system, "messages": len(truths), **addressee_figures(is_right, says_room, is_for_room)})
    return rows


def addressee_figures(is_right: np.ndarray, says_room: np.ndarray, is_for_room: np.ndarray) -> Figures:
    return {
        "room_precision": _percent(is_right[says_room]),
        "room_recall": _percent(says_room[is_for_room]),
        "accuracy": _percent(is_right),
        "accuracy_if_for_a_person": _percent(is_right[~is_for_room]),
    }


def calibration(read: Sequence[ThreadedChat]) -> dict[str, list[Figures]]:
    """How often answers of each probability are right: the addressee where none is named, and the link."""
    addressees = [Guess(answer.addressee in true, answer.probability) for _, _, true, answer in _unnamed(read)]
    links = [
        Guess((at if answers[at].reply_to is None else answers[at].reply_to) in parents, answers[at].link_probability)
        for chat, _, answers in read
        for at, parents in chat.parents.items()
    ]
    return {"addressee": _binned(addressees), "link": _binned(links)}


def hidden_scores(model: ThreadsModel, chats: Sequence[LabelledChat], most: int = MOST_HIDDEN) -> list[Figures]:
    """By language, how often the person is found when one message's address is hidden and its context is whole."""
    addressed: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, chat in enumerate(chats):
        addressed[chat.language] += [(number, at) for at in answers_to_earlier_speakers(chat)]
    rows = []
    for language, places in addressed.items():
        chosen = defaultdict(list)
        for index in spread(len(places), most):
            chosen[places[index][0]].append(places[index][1])
        outcomes = [pair for number, some in chosen.items() for pair in _found_if_hidden(model, chats[number], some)]
        if outcomes:
            by_partner, by_model = map(_percent, np.transpose(outcomes))
            rows.append({"language": language, "messages": len(outcomes), "partner": by_partner, "model": by_model})
    return rows


def answers_to_earlier_speakers(chat: LabelledChat) -> Iterator[int]:
    spoken = set()
    for at, turn in enumerate(chat.turns):
        if turn.addressee in spoken and turn.addressee != turn.speaker:
            yield at
        spoken.add(turn.speaker)


def answers_if_hidden(model: ThreadsModel, chat: LabelledChat, places: Sequence[int]) -> Iterator[Answer]:
    """Read live, with the address of only that one message hidden. `places` are in order."""
    reader, answers = LinkReader(model), Answers()
    for at in places:
        turns = chat.turns[answers.count : at]
        for turn, odds in zip(turns, reader.odds(turns), strict=True):
            answers.add(turn, odds)
        hidden = chat.bare(at)
        yield answers.peek(hidden, next(copy(reader).odds([hidden])))


def _found_if_hidden(model: ThreadsModel, chat: LabelledChat, places: Sequence[int]) -> Iterator[tuple[bool, bool]]:
    """Whether `partner` and the model find each addressee, given that it is not the room."""
    for at, answer in zip(places, answers_if_hidden(model, chat, places), strict=True):
        turn, people = chat.turns[at], answer.addressees
        likeliest = max(filter(None, people), key=people.__getitem__, default=None)
        yield rules.partner(turn.speaker, _before(chat, at)) == turn.addressee, likeliest == turn.addressee


def _unnamed(read: Sequence[ThreadedChat]) -> Iterator[tuple[LabelledChat, int, set[str | None], Answer]]:
    for chat, _, answers in read:
        for at, true in chat.addressees.items():
            if not chat.turns[at].addressee:
                yield chat, at, true, answers[at]


def _implied_addressees(chat: LabelledChat, parents: Parents) -> list[str | None]:
    """Of each turn, if these links were the annotated ones."""
    linked = replace(chat, links={(parents.get(line, line), line) for line in chat.lines}, stated={})
    return [next(iter(linked.addressees.get(at, [None]))) for at in range(len(chat.turns))]


def _before(chat: LabelledChat, at: int) -> list[Turn]:
    return chat.turns[max(at - WINDOW, 0) : at][::-1]


def _binned(guesses: Sequence[Guess]) -> list[Figures]:
    is_right, probabilities = np.array(guesses, float).reshape(-1, 2).T
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    return [
        {
            "messages": int(np.sum(bins == one)),
            "probability": _percent(probabilities[bins == one]),
            "accuracy": _percent(is_right[bins == one]),
        }
        for one in np.unique(bins)
    ]


def _percent(values: np.ndarray) -> float | None:
    return 100 * float(values.mean()) if len(values) else None
