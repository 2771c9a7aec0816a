"""Chat as it arrives: a document's masks and addresses, from what has been said so far alone."""

import re
from collections import OrderedDict
from collections.abc import Sequence

from mars_corpus.documents.addresses import Roster, mentions_in, platform_address
from mars_corpus.documents.document import clean
from mars_corpus.documents.masks import mask_all
from mars_corpus.messages import Message

REMEMBERED_PEOPLE = 5_000
EDGE = 100  # characters at each end of a text in which a bare name can be an address


def nick(name: str | None) -> str:
    """`@ann` is ann."""
    name = clean(name or "")
    return name.removeprefix("@") or name


class LiveChat:
    """`participants` can be addressed before they speak, and also by their bare name at a message's start or end."""

    def __init__(self, participants: Sequence[str] = ()) -> None:
        self._participants = {name.lower(): name for name in map(nick, participants)}
        self._people: OrderedDict[str, str] = OrderedDict()  # each one's spelling, the latest speaker last
        self._aliases: dict[str, Sequence[str]] = {}
        self._roster = Roster(self._participants.values(), self._aliases)

    def add(self, message: Message, aliases: Sequence[str] = ()) -> Message:
        """The message with its addressee, if it shows one. `aliases` are its speaker's other names."""
        speaker = self._meet(nick(message.speaker), aliases)
        addressee = self._spelling(nick(message.addressee)) or None
        message = message._replace(speaker=speaker, addressee=addressee, text=_masked(clean(message.text)))
        found = platform_address(message, self._roster)
        if found.text != message.text:
            found = found._replace(text=_masked(found.text))
        addressee = found.addressee or self._called(message)
        return found._replace(addressee=None if addressee == speaker else addressee)

    def _called(self, message: Message) -> str | None:
        """For what gives a dataset no addressee: a bare name, a bare ping, or several mentions."""
        start, end = message.text[:EDGE].lower(), message.text[-EDGE:].lower()
        for key, name in self._participants.items():
            if re.match(rf"{re.escape(key)}(?![\w'’-])", start) or re.search(rf"\s{re.escape(key)}\W*$", end):
                return name
        people = [one.person for one in mentions_in(message, self._roster) if one.person != message.speaker]
        invited = [person for person in people if person.lower() in self._participants]
        return next(iter(invited or people), None)

    def _spelling(self, name: str) -> str:
        return self._participants.get(name.lower()) or self._people.get(name.lower(), name)

    def _meet(self, name: str, aliases: Sequence[str]) -> str:
        name = self._spelling(name)
        if name.lower() in self._people:
            self._people.move_to_end(name.lower())
            return name
        if len(self._people) >= 2 * REMEMBERED_PEOPLE:
            self._forget_the_silent()
        self._people[name.lower()], self._aliases[name] = name, aliases
        self._roster.add([name])
        return name

    def _forget_the_silent(self) -> None:
        while len(self._people) > REMEMBERED_PEOPLE:
            del self._aliases[self._people.popitem(last=False)[1]]
        self._roster = Roster([*self._participants.values(), *self._people.values()], self._aliases)


def _masked(text: str) -> str:
    return mask_all([text])[0]  # which is quicker than `mask` for a text that needs none
