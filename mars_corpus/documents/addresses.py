"""Whom a message is for, by what its speaker typed or the platform recorded. docs/building.md has the rules."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from msgspec import structs

from mars_corpus.documents import honorifics
from mars_corpus.documents.masks.rule import UNSPACED
from mars_corpus.messages import Message

SEPARATORS = ",:;，：；、،؛"
LEADING = re.compile(rf"@?([^\s{SEPARATORS}]++)\s*+[{SEPARATORS}]\s*+(?=.)|@([^\s{SEPARATORS}]++)\s++")
AFTER_LEADING = re.compile(rf"\s*+[{SEPARATORS}]\s*+(?=.)")
IS_ODD = re.compile(rf"[\s{SEPARATORS}]")
AT_SIGN = re.compile(rf"@(?<![^\W{UNSPACED}]@)(?<![/@=]@)(?=\S)")  # a search for a first literal is far quicker
WORD_START = re.compile(rf"(?<![^\W{UNSPACED}])")
NAME_GOES_ON = re.compile(rf"[^\W{UNSPACED}]|[-./][^\W{UNSPACED}]")
CODE_OR_QUOTE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]++`|^>[^\n]*+", re.DOTALL | re.MULTILINE)
POSSESSIVE = re.compile(r" ?['’`´]s\b")
ANOTHER_FOLLOWS = re.compile(r"[\s,/+&]*+(?:(?:and|und|et|e|y|i|и|or) )?@\w")
ANOTHER_PRECEDES = re.compile(r"@[\w.-]+[\s,]+(?:and )?$")
STRAY_OPENING = re.compile(rf"^(?:[{SEPARATORS}](?![()DPp]\B|[()]|\w+:)|[-.!?]+(?= )) *")
CLAUSE_END = re.compile(rf"[.!?)\n]|[{SEPARATORS}](?:\s|$)")
LONGEST_NAME = 80


class Mention(NamedTuple):
    person: str
    start: int
    end: int


class Roster:
    """The people who can be addressed, by each name that is theirs alone."""

    def __init__(self, speakers: Iterable[str] = (), aliases: Mapping[str, Sequence[str]] | None = None) -> None:
        self._aliases = aliases or {}
        self._owners: dict[str, str | None] = {}  # None where two people share the name
        self._short_names: dict[str, str | None] = {}  # likewise. They count only with an honorific.
        self._lengths: dict[str, list[int]] = {}  # of the names with each first letter, the longest first
        self._openings = set(TITLE_OPENINGS)  # of the names, and of the titles that may stand before one
        self.has_odd_names = False  # with spaces or commas, as outside IRC
        self.add(speakers)

    def add(self, speakers: Iterable[str]) -> None:
        for speaker in speakers:
            for written in {speaker, *self._aliases.get(speaker, ())}:
                name, length, short_names, openings = _forms_of(written)
                _claim(self._owners, name, speaker)
                for short_name in short_names:
                    _claim(self._short_names, short_name, speaker)
                self._openings.update(openings)
                if name and length not in (lengths := self._lengths.setdefault(name[0], [])):
                    lengths.append(length)
                    lengths.sort(reverse=True)
                self.has_odd_names = self.has_odd_names or bool(IS_ODD.search(name))

    def may_open(self, text: str) -> bool:
        """A quick test, which most texts fail, for whether one may begin with a name or a title."""
        opening = _opening(text)
        return opening in self._openings or opening[:1] in self._openings

    def name_at(self, text: str, start: int) -> Mention | None:
        """The longest name that stands there as a whole."""
        for length in self._lengths.get(text[start : start + 1].lower()[:1], ()):
            end = start + length
            name = text[start:end].lower()
            if name in self._owners and end <= len(text) and not NAME_GOES_ON.match(text, end):
                owner = self._owners[name]
                return Mention(owner, start, end) if owner else None
        return None

    def leading_address(self, text: str) -> Mention | None:
        """`nick: text` or `@nick text`. Its end is where the text starts."""
        if self.has_odd_names and (name := self.name_at(text, int(text.startswith("@")))):
            if separator := AFTER_LEADING.match(text, name.end):
                return Mention(name.person, 0, separator.end())
            if name.start and text[name.end : name.end + 1].isspace():
                return Mention(name.person, 0, len(text) - len(text[name.end :].lstrip()))
        match = LEADING.match(text)
        if match and (person := self._owners.get((match[1] or match[2]).lower())):
            return Mention(person, 0, match.end())
        return None

    def polite_address(self, text: str) -> Mention | None:
        """`Dr Lee, text` or `田中さん、text`. Its end is where the text starts."""
        for name, end in honorifics.polite_openings(text):
            if person := self._owners.get(name, self._short_names.get(name)):
                return Mention(person, 0, end)
        return None


@lru_cache(maxsize=2**14)
def _forms_of(written: str) -> tuple[str, int, list[str], set[str]]:
    """A name in lower case, its length as written, its short names, and the openings of them all."""
    written = written.removeprefix("@")
    short_names = honorifics.short_names(name := written.lower())
    return name, min(len(written), LONGEST_NAME), short_names, set(map(_opening, [name, *short_names]))


def _opening(text: str) -> str:
    return text[:2].casefold()[:2]


TITLE_OPENINGS = frozenset(map(_opening, honorifics.TITLES))


def _claim(owners: dict[str, str | None], name: str, speaker: str) -> None:
    owner = owners.setdefault(name, speaker)
    if owner and owner.lower() != speaker.lower():
        owners[name] = None


def find_addresses(messages: Iterable[Message], roster: Roster, irc: bool) -> list[Message]:
    """The messages with their addressees, whose names are cut from the text."""
    address = irc_address if irc else platform_address
    return [address(message, roster) for message in messages]


def count_addressed(messages: Iterable[Message], roster: Roster, irc: bool, most: int) -> int:
    """Stops looking at `most`."""
    address = irc_address if irc else platform_address
    return sum(1 for _ in islice((message for message in messages if address(message, roster).addressee), most))


def irc_address(message: Message, roster: Roster) -> Message:
    """Plain ASCII keeps to the published rule, which knows no honorifics."""
    address = roster.leading_address(message.text)
    if not address and not message.text.isascii():
        address = roster.polite_address(message.text)
    if address and message.addressee in (None, address.person):
        return structs.replace(message, addressee=address.person, text=message.text[address.end :])
    return message


def platform_address(message: Message, roster: Roster) -> Message:
    """A recorded addressee comes first, then a name at the start, then a reply link, then the one person mentioned."""
    text, mentions = message.text, mentions_in(message, roster)
    if not (mentions or message.origin.reply_author):
        return message
    mentions = [mention for mention in mentions if mention.person != message.speaker]
    first = mentions[0] if mentions else None
    opens_a_list = first is not None and first.start == 0 and bool(ANOTHER_FOLLOWS.match(text, first.end))
    mentioned = {mention.person for mention in mentions}
    replied_to = message.origin.reply_author if message.origin.reply_author != message.speaker else None

    if message.addressee:
        addressee = message.addressee
    elif first and first.start == 0 and not opens_a_list:
        addressee = first.person
    elif replied_to:
        addressee = replied_to
    elif first and len(mentioned) == 1 and not _has_unknown_company(text, mentions):
        addressee = first.person
    else:
        return message

    rest = _without(text, [mention for mention in mentions if mention.person == addressee])
    if not rest:  # a bare ping
        return message
    return structs.replace(message, addressee=addressee, text=rest)


def mentions_in(message: Message, roster: Roster) -> list[Mention]:
    """In order. Those in code or in a quotation, and possessives such as `@ann's`, do not count."""
    text = message.text
    found: dict[int, Mention] = {}
    recorded = message.origin.mentions
    if not (recorded or "@" in text or roster.may_open(text)):
        return []
    for typed, person in sorted(recorded, key=lambda pair: -len(pair[0])) if recorded else ():
        for start in _whole_occurrences(typed, text):
            found.setdefault(start, Mention(person, start, start + len(typed)))
    if "@" in text:
        for sign in AT_SIGN.finditer(text):
            if name := roster.name_at(text, sign.end()):
                found.setdefault(sign.start(), Mention(name.person, sign.start(), name.end))
    if not text.startswith("@") and (address := roster.leading_address(text)):
        found.setdefault(0, address)
    if 0 not in found and (address := roster.polite_address(text)):
        found[0] = address
    if not found:
        return []

    visible = CODE_OR_QUOTE.sub(lambda match: "\0" * len(match[0]), text) if "`" in text or ">" in text else text
    mentions: list[Mention] = []
    for start, mention in sorted(found.items()):
        if text[start] == "@" and (honorific := honorifics.AFTER_MENTION.match(text, mention.end)):
            mention = mention._replace(end=honorific.end())
        overlaps = mentions and start < mentions[-1].end
        if visible[start] != "\0" and not overlaps and not POSSESSIVE.match(text, mention.end):
            mentions.append(mention)
    return mentions


def _whole_occurrences(name: str, text: str) -> Iterator[int]:
    """Their starts. A pattern for each name would take far longer to compile than to use."""
    start = -1
    while name and (start := text.find(name, start + 1)) >= 0:
        if WORD_START.match(text, start) and not NAME_GOES_ON.match(text, start + len(name)):
            yield start


def _has_unknown_company(text: str, mentions: Sequence[Mention]) -> bool:
    """Whether the mention is one of a list whose other members have not spoken, as in `thanks @ann @zed`."""
    before = text[max(mentions[0].start - LONGEST_NAME, 0) : mentions[0].start]
    return bool(ANOTHER_FOLLOWS.match(text, mentions[-1].end) or ANOTHER_PRECEDES.search(before))


def _without(text: str, mentions: Sequence[Mention]) -> str:
    """The text, closed up so that neither a gap nor a stray comma shows where the mentions stood."""
    if not mentions:
        return text
    starts = [0, *(mention.end for mention in mentions)]
    ends = [*(mention.start for mention in mentions), len(text)]
    pieces = [text[: ends[0]]]
    for start, end in zip(starts[1:], ends[1:], strict=True):
        before, after = pieces.pop().rstrip(" "), text[start:end].lstrip(" ")
        if not before or before.endswith("\n"):
            after = STRAY_OPENING.sub("", after, 1)
        elif not after or CLAUSE_END.match(after):
            before = before.rstrip(",，")
        elif text[start : start + 1] == " " or before[-1].isascii():
            before += " "
        pieces += before, after
    return "".join(pieces).strip()
