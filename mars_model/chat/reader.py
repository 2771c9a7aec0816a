"""A chat's messages are read once, in order, and each becomes a Turn."""

from collections import OrderedDict, deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import chain
from math import nan
from typing import Any, NamedTuple

from msgspec import structs

from mars_corpus.live import LiveChat
from mars_corpus.messages import Message
from mars_model.chat.names import Form, all_forms_of, first_names_in, mention_pattern
from mars_model.chat.ngrams import MAX_CHARACTERS
from mars_model.chat.texts import Text
from mars_model.chat.turns import LONGEST_SILENCE, REMEMBERED, Clock, Turn

KNOWN_BY_NAME = 40  # the latest speakers, whose names are looked for
ENDING = 80  # characters


class Earlier(NamedTuple):
    """What is kept of a message so that a reply can refer to it."""

    key: str | int  # its id, or else its line
    speaker: str


class ChatReader:
    """`participants` and the `bot` can be addressed before they speak, and the bot also by its `aliases`."""

    def __init__(self, participants: Sequence[str] = (), bot: str | None = None, aliases: Sequence[str] = ()) -> None:
        self.people = {"participants": list(participants), "bot": bot, "aliases": list(aliases)}
        self.chat = LiveChat([bot, *participants], {bot: aliases}) if bot else LiveChat(participants)
        self.bot = self.chat.spelling(bot) if bot else None
        self._bot_mention = mention_pattern([bot, *aliases]) if bot else None
        names = [(name, name) for name in self.chat.participants] + [(alias, self.bot) for alias in aliases]
        self._invited = [all_forms_of(name.removeprefix("@"), person) for name, person in names]

        self.count, self._clock = 0, Clock()
        self.earlier: OrderedDict[int, Earlier] = OrderedDict()  # by number
        self.numbers: dict[str | int, int] = {}  # by key
        self._speakers: deque[str] = deque(maxlen=LONGEST_SILENCE - 1)  # the latest first
        self._forms: OrderedDict[str, list[Form]] = OrderedDict()  # of the latest speakers' names

    def read(self, message: Message, aliases: Sequence[str] = (), is_masked: bool = False) -> Turn:
        """Of a message as it was typed. `aliases` are its speaker's other names."""
        self.chat.meet(message.speaker, aliases)
        return self.turn_of(self.addressed(message, is_masked))

    def addressed(self, message: Message, is_masked: bool = False) -> Message:
        """With its masks and its addressee, as a release would store it. A mention of the bot settles the matter."""
        parent = self._parent_of(message)
        if parent is not None and message.origin.reply_author is None:
            origin = structs.replace(message.origin, reply_author=self.earlier[parent].speaker)
            message = structs.replace(message, origin=origin)
        typed = self._bot_mention.findall(message.text) if self._bot_mention else []
        if typed and self.bot and self.chat.spelling(message.speaker) != self.bot:
            mentions = [*(message.origin.mentions or ()), *((one, self.bot) for one in dict.fromkeys(typed))]
            origin = structs.replace(message.origin, mentions=mentions)
            message = structs.replace(message, addressee=self.bot, origin=origin)
        read, mentioned = self.chat.read(message, is_masked)
        if not read.addressee and mentioned:
            invited = [person for person in mentioned if person in self.chat.participants]
            read = structs.replace(read, addressee=(invited or mentioned)[0])
        return structs.replace(read, addressee=None) if read.addressee == read.speaker else read

    def turn_of(self, message: Message) -> Turn:
        """Of a message as a release stores it."""
        speaker, parent, instant = message.speaker, self._parent_of(message), message.origin.instant
        reply_to = None if message.origin.reply_author == "" else parent
        clock, minute = self._clock.read(message.day, message.time)
        turn = Turn(
            speaker,
            message.addressee,
            reply_to=reply_to,
            clock=clock,
            minute=minute,
            silence=self._speakers.index(speaker) + 1 if speaker in self._speakers else LONGEST_SILENCE,
            in_thread_of=parent if reply_to is None else None,
            steps_back=0 if reply_to is None else self.count - reply_to,
            second=instant if instant and instant % 60 and message.day else nan,
            bot=self.bot,
        )
        self._remember(Earlier(message.origin.id or message.line, speaker))
        return self.with_text(turn, message.text)

    def with_text(self, turn: Turn, said: str) -> Turn:
        text = ends = Text(said[:MAX_CHARACTERS])
        if len(said) > MAX_CHARACTERS:
            ends = Text(text[:-ENDING] + said[-ENDING:])
        names = first_names_in(ends, chain(self._invited, reversed(self._forms.values())))
        return turn._replace(text=text, ends=ends, names=tuple(one for one in names if one.form.person != turn.speaker))

    def state(self) -> dict[str, Any]:
        """As plain data. A speaker is a place in `speakers`, so that a long name is stored once."""
        speakers = list(dict.fromkeys(one.speaker for one in self.earlier.values()))
        places = {speaker: place for place, speaker in enumerate(speakers)}
        return self.people | {
            "count": self.count,
            "clock": asdict(self._clock),
            "met": self.chat.met,
            "latest": list(self._forms),
            "speakers": speakers,
            "earlier": [[one.key, places[one.speaker]] for one in self.earlier.values()],
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "ChatReader":
        reader = cls(state["participants"], state["bot"], state["aliases"])
        reader.count, reader._clock = state["count"] - len(state["earlier"]), Clock(**state["clock"])
        for name in state["met"]:
            reader.chat.meet(name)
        for key, place in state["earlier"]:
            reader._remember(Earlier(key, state["speakers"][place]))
        reader._forms = OrderedDict((name, all_forms_of(name, name)) for name in state["latest"])
        return reader

    def _parent_of(self, message: Message) -> int | None:
        wanted = message.origin.reply_id or message.reply_to
        return None if wanted is None else self.numbers.get(wanted)

    def _remember(self, message: Earlier) -> None:
        self._speakers.appendleft(message.speaker)
        self._forms.pop(message.speaker, None)
        self._forms[message.speaker] = all_forms_of(message.speaker, message.speaker)
        if len(self._forms) > KNOWN_BY_NAME:
            self._forms.popitem(last=False)
        self.earlier[self.count], self.numbers[message.key] = message, self.count
        self.count += 1
        if len(self.earlier) > REMEMBERED:
            number, forgotten = self.earlier.popitem(last=False)
            if self.numbers.get(forgotten.key) == number:
                del self.numbers[forgotten.key]
