"""Chat as it arrives: a document's masks and addresses, from what has been said so far alone."""

import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

from msgspec import structs

from mars_corpus.documents.addresses import Roster, mentions_in, platform_address
from mars_corpus.documents.document import clean
from mars_corpus.documents.masks import mask_all
from mars_corpus.documents.mixing import message_language, two_languages
from mars_corpus.documents.words import frequency, personal_names
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message

__all__ = ["LiveChat", "clean", "frequency", "message_language", "personal_names", "two_languages", "when"]

REMEMBERED_PEOPLE = 5_000
PLAIN_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d", re.ASCII)
ISO_TIME = re.compile(r"20\d\d-\d\d-\d\d[ T]\d\d:[\d:.]{2,}(?:Z|[+-]\d\d:\d\d)?")


class LiveChat:
    """`participants` can be addressed before they speak, are spelt as given, and are never forgotten."""

    def __init__(self, participants: Sequence[str] = (), aliases: Mapping[str, Sequence[str]] | None = None) -> None:
        self._invited = {_nick(name).lower(): clean(name) for name in reversed(participants)}
        self.participants = list(self._invited.values())
        self._people: OrderedDict[str, str] = OrderedDict()  # each one's spelling, the latest speaker last
        self._aliases = {self.spelling(name): names for name, names in (aliases or {}).items()}
        self._roster = Roster(self.participants, self._aliases)

    def read(self, message: Message, is_masked: bool = False) -> tuple[Message, list[str]]:
        """The message as a release would store it. If that gives it no addressee, also the others whom it mentions."""
        speaker, addressee = self.spelling(message.speaker), self.spelling(message.addressee or "") or None
        text = message.text if is_masked else _masked(clean(message.text))
        message = structs.replace(message, speaker=speaker, addressee=addressee, text=text)
        found = platform_address(message, self._roster)
        if found.text != message.text:
            found = structs.replace(found, text=_masked(found.text))
        mentions = [] if found.addressee else mentions_in(message, self._roster)
        return found, [mention.person for mention in mentions if mention.person != speaker]

    @property
    def met(self) -> list[str]:
        """Those who have spoken, the latest last."""
        return list(self._people.values())

    def spelling(self, name: str) -> str:
        """The first that the chat has seen, in any letter case."""
        name = _nick(name)
        return self._invited.get(name.lower()) or self._people.get(name.lower(), name)

    def meet(self, name: str, aliases: Sequence[str] = ()) -> None:
        """From now on this person can be addressed, also by their other names."""
        name = self.spelling(name)
        if name.lower() in self._people:
            self._people.move_to_end(name.lower())
            return
        if len(self._people) >= 2 * REMEMBERED_PEOPLE:
            self._forget_the_silent()
        self._people[name.lower()] = name
        self._aliases.setdefault(name, aliases)
        self._roster.add([name])

    def _forget_the_silent(self) -> None:
        while len(self._people) > REMEMBERED_PEOPLE:
            if (name := self._people.popitem(last=False)[1]) not in self.participants:
                del self._aliases[name]
        self._roster = Roster([*self.participants, *self._people.values()], self._aliases)


def when(written: str) -> tuple[str | None, str, float | None]:
    """YYYY-MM-DD, HH:MM and the seconds since 1970, of one time as a table may have it. One with a zone becomes UTC."""
    if not (written := written.strip()):
        return None, "", None
    if PLAIN_CLOCK.fullmatch(written):
        return None, written, None
    try:
        time = datetime.fromisoformat(written) if ISO_TIME.fullmatch(written) else _in_any_format(written)
        time = time.replace(tzinfo=None) - (time.utcoffset() or timedelta())
    except (ValueError, OverflowError) as error:
        raise MarsError(
            f"Cannot read the time {written!r:.50}: {error}. Write it as 18:05 or 2024-01-31 18:05."
        ) from None
    day, clock = time.isoformat(" ", "minutes").split()
    return None if time.date() == date.min else day, clock, time.replace(tzinfo=UTC).timestamp()


def _in_any_format(written: str) -> datetime:
    """The readers take long to import."""
    from mars_corpus.readers.times import TimeColumn

    try:
        return TimeColumn(lambda: ()).parse(written)
    except ValueError as error:
        raise ValueError(f"it {error}") from None


def _nick(name: str) -> str:
    """`@ann` is ann."""
    name = clean(name)
    return name.removeprefix("@") or name


def _masked(text: str) -> str:
    return mask_all([text])[0]  # which is quicker than `mask` for a text that needs none
