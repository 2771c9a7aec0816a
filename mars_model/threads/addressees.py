"""`llm --task addressee`: a language model says whom each message is for, beside our model and the rules."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.release import Release
from mars_corpus.support.console import note, print_table, progress
from mars_corpus.support.files import digest_of
from mars_model.chat.turns import MINUTES_A_DAY, Turn
from mars_model.data.samples import subset_rows
from mars_model.evaluation.conditions import Conditions
from mars_model.evaluation.lines import Line
from mars_model.evaluation.metrics import MACRO, RIGHT, Outcomes, Score, with_macros
from mars_model.evaluation.splits import Split
from mars_model.llm.questions import Question, Questions
from mars_model.llm.replies import THINKING, last_object, position_of
from mars_model.llm.templates import FOLDER, Template, shuffled
from mars_model.networks.links.choices import WINDOW
from mars_model.threader import Threader
from mars_model.threads import rules, scoring
from mars_model.threads.labels import LabelledChat
from mars_model.threads.sources import is_release, read_labelled

TEMPLATE = FOLDER / "addressee-1.txt"
THE_ROOM = ("the room", "room")
UNREADABLE = ""  # in place of an addressee. Nobody has that name.
OUR_MODEL = "the threads model"
SHARES = ("room_precision", "room_recall", "accuracy_if_for_a_person")


class Case(NamedTuple):
    """A message to ask about."""

    id: str
    chat: int
    at: int
    truth: set[str | None]  # None is the room


class NamedAddressee(Line):
    FORM = 'Each line is {"id": ..., "addressee": a name or null, "readable": true or false}.'
    NAME = "addressees"

    addressee: str | None
    readable: bool


@dataclass(frozen=True)
class AddresseeScore(Score):
    """Its outcomes are whether each answer is right, whether it is the room, and whether that would be right."""

    metrics: tuple[str, ...] = ("accuracy", "says_room", "is_for_room")

    def shares(self) -> dict[str, float | None]:
        """Of all its languages' messages together."""
        figures = scoring.addressee_figures(*np.vstack([part.values for part in self.outcomes]).T.astype(bool))
        return {name: figures[name] and round(figures[name], 2) for name in SHARES}

    def to_json(self) -> dict[str, Any]:
        left_out = "candidates", "adr_ceiling", *self.metrics[1:]
        figures = {key: value for key, value in super().to_json().items() if not key.startswith(left_out)}
        return figures if self.is_difference else figures | self.shares()


class AddresseePrompts(Questions):
    """In annotated logs, the messages that name nobody. In any others, those with an address, which is hidden."""

    def __init__(
        self,
        data: str | Path,
        *,
        options: BuildOptions | None = None,
        languages: Sequence[str] = (),
        split: str = "test",
        subset: int | None = None,
        context: int | None = None,
        template: Path | None = None,
        complete: bool = False,
        threads_model: str | None = None,
        allow_seen: bool = False,
    ) -> None:
        """`data` is whatever `score-threads` takes, or a release as `Release.open` finds it."""
        self.template = Template(TEMPLATE, template, ("context", "message", "shuffled_candidates"))
        self.threader, self.allow_seen = Threader.from_pretrained(threads_model), allow_seen
        self.subset, self.context = subset, context or WINDOW
        self.facts = {"prompt": self.template.name, "context": self.context}

        path = Path(data) if Path(data).exists() else Release.open(data).folder
        self.chats = read_labelled(path, options or BuildOptions(), split, complete)
        self.is_annotated = any(chat.is_annotated for chat in self.chats)
        self.about = {"task": "addressee", "labels": "annotated" if self.is_annotated else "hidden", "subset": subset}
        self.title = f"Subset {subset} of {data}" if subset else str(data)
        if is_release(path):
            scored = Split(Release(path), split, subset)
            languages, self.title = scored.release.scored_languages(languages, split), scored.title
            self.about |= scored.facts
        self.cases = self._chosen_cases(languages)
        if not self.cases:
            raise MarsError(f"{data} has no message to ask about: none is annotated or addresses an earlier speaker.")
        self.sample_count = sum(map(len, self.cases.values()))
        self.key = ["addressee", digest_of([chat.hashes.tolist() for chat in self.chats])]

    def __iter__(self) -> Iterator[Question]:
        for language, cases in self.cases.items():
            for case in cases:
                turn, earlier = self._seen(case, self.context)
                people = {name for one in earlier for name in (one.speaker, one.addressee)} | {turn.bot}
                names = shuffled(filter(None, people - {turn.speaker}), case.id)
                shown = {"context": list(map(_shown, earlier)), "message": _shown(turn), "shuffled_candidates": names}
                yield Question(case.id, language, 0, [{"role": "user", "content": self.template.render(shown)}], names)

    def read(self, question: Question, reply: str) -> tuple[str | None, bool]:
        """From the last JSON object, or from a reply that is only a name or "the room"."""
        bare = THINKING.sub("", reply).strip().removesuffix(".").strip('"')
        said = (last_object(reply, {"addressee"}) or {"addressee": bare})["addressee"]
        if (position := position_of(said, question.names)) is not None:
            return question.names[position], True
        if said is None or position_of(said, THE_ROOM) is not None:
            return None, True
        return UNREADABLE, False

    def check_writable(self, predictions: Path) -> None:
        NamedAddressee.check_writable(predictions)

    def scores(self, model: str, answers: Sequence[Any], conditions: Conditions, out: Path | None) -> list[Score]:
        """Those of the rules and of our model come first."""
        cases = [case for some in self.cases.values() for case in some]
        if out:
            lines = (
                {"id": case.id, "addressee": said or None, "readable": said != UNREADABLE}
                for case, said in zip(cases, answers, strict=True)
            )
            NamedAddressee.write(out, lines, self.subset, conditions)
        scores = []
        for name, rule in (rules.RULES | {"partner": rules.partner}).items():
            seen = map(partial(self._seen, context=WINDOW), cases)
            scores += self._scored(name, [rule(turn.speaker, earlier[::-1]) for turn, earlier in seen])
        if self.allow_seen or not any(self.threader.stored.documents.knows_any(chat.hashes) for chat in self.chats):
            scores += self._scored(OUR_MODEL, list(self._our_answers(cases)))
        else:
            note("The threads model is left out, since it was trained on some of these chats. --allow-seen adds it.")
        return scores + [replace(one, conditions=conditions) for one in self._scored(model, answers)]

    def print(self, scores: Sequence[Score], as_json: bool, **more: Any) -> None:
        """Each row also has its paired difference from the language model, whose scores are the last."""
        theirs = {one.language: one for one in scores}
        paired = [(one, None if one is theirs[one.language] else one - theirs[one.language]) for one in scores]
        if as_json:
            objects = [self.about | more | one.to_json() | {"difference": gap and gap.to_json()} for one, gap in paired]
            print(json.dumps(objects, indent=1))
            return
        rows = []
        for one, gap in paired:
            assert isinstance(one, AddresseeScore)
            if one.language != MACRO or len(self.cases) > 1:
                shares = ["-" if share is None else f"{share:.1f}" for share in one.shares().values()]
                difference = gap.describe("accuracy", "+") if gap else ""
                rows.append([one.label, one.language, one.samples, one.describe("accuracy"), difference, *shares])
        asked = "messages that name nobody" if self.is_annotated else "messages whose address is hidden"
        header = [
            "method",
            "language",
            "messages",
            "accuracy",
            "difference",
            *(name.replace("_", " ") for name in SHARES),
        ]
        units = f"in percent [95% interval over days]. Differences from {scores[-1].method} are paired."
        print_table(f"{self.title}: the addressee of {asked}, {units}", header, rows)

    def _chosen_cases(self, languages: Sequence[str]) -> dict[str, list[Case]]:
        found: dict[str, list[Case]] = {}
        for number, chat in enumerate(self.chats):
            for at, truth in sorted(self._truths(chat).items()):
                name = f"{chat.name}:{chat.lines[at] if self.is_annotated else at}"
                found.setdefault(chat.language, []).append(Case(name, number, at, truth))
        if unknown := set(languages) - {chat.language for chat in self.chats}:
            raise MarsError(f"These chats have no {', '.join(sorted(unknown))}. Choose from: {', '.join(found)}.")
        return {
            language: [cases[row] for row in subset_rows([case.id for case in cases], self.subset)]
            for language, cases in found.items()
            if language in languages or not languages
        }

    def _truths(self, chat: LabelledChat) -> dict[int, set[str | None]]:
        if self.is_annotated:
            bare = scoring.without_records(chat)
            return {at: truth for at, truth in bare.addressees.items() if not bare.turns[at].addressee}
        hidden = (at for at in scoring.answers_to_earlier_speakers(chat) if not chat.bare(at).addressee)
        return {at: {chat.turns[at].addressee} for at in hidden}

    def _seen(self, case: Case, context: int) -> tuple[Turn, list[Turn]]:
        """The message and those before it, as every system sees them."""
        chat = self.chats[case.chat]
        hidden = chat.unrecorded if self.is_annotated else {}
        return chat.bare(case.at), [hidden.get(at, chat.turns[at]) for at in range(max(case.at - context, 0), case.at)]

    def _our_answers(self, cases: Sequence[Case]) -> Iterator[str | None]:
        """Read live, since the language model sees no later message either."""
        with progress("Asking the threads model", len(cases)) as advance:
            for number, of_chat in groupby(cases, lambda case: case.chat):
                chat, places = self.chats[number], [case.at for case in of_chat]
                chat = scoring.without_records(chat) if self.is_annotated else chat
                yield from (answer.addressee for answer in scoring.answers_if_hidden(self.threader.model, chat, places))
                advance(len(places))

    def _scored(self, method: str, answers: Sequence[str | None]) -> list[Score]:
        said, scores = iter(answers), []
        for language, cases in self.cases.items():
            answered = zip(cases, islice(said, len(cases)), strict=True)
            marks = [(one in case.truth, one is None, None in case.truth) for case, one in answered]
            days = [(case.chat, (self.chats[case.chat].turns[case.at].clock or 0) // MINUTES_A_DAY) for case in cases]
            documents = np.unique(days, axis=0, return_inverse=True)[1].ravel()
            scores.append(
                AddresseeScore(method, language, 0, 0, (Outcomes(RIGHT * np.array(marks), documents, language),))
            )
        return with_macros(scores, self.subset)


def _shown(turn: Turn) -> dict[str, Any]:
    time = "" if turn.clock is None else "{:02}:{:02}".format(*divmod(turn.clock % MINUTES_A_DAY, 60))
    return {"time": time, "speaker": turn.speaker, "addressee": turn.addressee, "text": str(turn.text)}
