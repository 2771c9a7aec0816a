"""A document, and the steps that make one from messages: clean text, one spelling per nick, masks, addresses."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count, filterfalse, groupby
from operator import attrgetter, ne

from msgspec import structs

from mars_corpus.documents.addresses import Roster, find_addresses
from mars_corpus.documents.languages import detect
from mars_corpus.documents.masks import hinted, mask_all, mask_at, mask_national_numbers, may_hold_a_national_number
from mars_corpus.documents.names import NameFinder
from mars_corpus.documents.sources import Source
from mars_corpus.messages import Log, Message

INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
    r"(?:(?<=\x03)\d\d?(?:,\d\d?)?|(?<=\x1b)\[[\d;]{0,20}m)?"  # the rest of IRC's colours, and of a terminal's
)
RELAYED = re.compile(r"(?:\[\w{1,20}\] )?<([^<>]{1,64})>:? (.+)", re.DOTALL)


@dataclass(frozen=True)
class Document:
    """One channel, from `day` on."""

    channel: str
    day: str | None
    messages: list[Message]
    bystanders: set[str] = field(default_factory=set)
    aliases: dict[str, list[str]] = field(default_factory=dict)  # by the name that is shown
    accounts: dict[str, str] = field(default_factory=dict)  # likewise: the platform's id

    @property
    def name(self) -> str:
        return f"{self.day or 'undated'}/{self.channel}"

    @cached_property
    def texts(self) -> list[str]:
        return [message.text for message in self.messages]

    @property
    def turns(self) -> list[str]:
        """What people say, less the bots. A speaker's run of messages is one text, with a line for each."""
        runs = groupby(filterfalse(attrgetter("bot"), self.messages), attrgetter("speaker"))
        text_of = attrgetter("text")
        return ["\n".join(map(text_of, run)) for _, run in runs]

    @cached_property
    def speakers(self) -> list[str]:
        """Each once, in order of appearance."""
        return list(dict.fromkeys([message.speaker for message in self.messages]))

    @cached_property
    def people(self) -> list[str]:
        """The speakers, then those who are only addressed."""
        addressed = [message.addressee for message in self.messages if message.addressee]
        return list(dict.fromkeys(self.speakers + addressed))

    def __len__(self) -> int:
        return len(self.messages)

    def with_texts(self, texts: list[str]) -> "Document":
        if texts == self.texts:
            return self
        messages = [
            message if text == message.text else structs.replace(message, text=text)
            for message, text in zip(self.messages, texts, strict=True)
        ]
        return replace(self, messages=messages)

    def with_names(self, new: Mapping[str, str]) -> "Document":
        """Of the speakers and addressees. The texts stay."""
        return replace(
            self,
            messages=[renamed(message, new) for message in self.messages],
            aliases={new.get(name, name): aliases for name, aliases in self.aliases.items()},
            accounts={new.get(name, name): account for name, account in self.accounts.items()},
        )


def clean(text: str) -> str:
    return (text if text.isprintable() else INVISIBLE.sub("", text)).strip()


def renamed(message: Message, new: Mapping[str, str]) -> Message:
    """With `new` names wherever the record holds a person."""
    origin = message.origin
    if origin.reply_author or origin.mentions:
        origin = structs.replace(
            origin,
            reply_author=origin.reply_author and new.get(origin.reply_author, origin.reply_author),
            mentions=[(typed, new.get(name, name)) for typed, name in origin.mentions or ()],
        )
    addressee = message.addressee and new.get(message.addressee, message.addressee)
    speaker = new.get(message.speaker, message.speaker)
    return structs.replace(message, speaker=speaker, addressee=addressee, origin=origin)


def clean_log(log: Log, source: Source, dropped: Counter[str]) -> Log:
    """With bridges unwrapped, clean texts and names, and each message's `bot`. Empty texts stay for now."""
    messages, speakers = log.messages, {message.speaker for message in log.messages}
    if bridges := set(filter(source.is_bridge, speakers)):
        messages = [_unwrapped(message) if message.speaker in bridges else message for message in messages]
        speakers = {message.speaker for message in messages}
    names = {speaker: clean(speaker) for speaker in speakers}
    bots = {
        speaker
        for speaker, name in names.items()
        if speaker in log.bots or any(map(source.is_bot, log.accounts.get(speaker, [name])))
    }

    unusual = bots | {speaker for speaker, name in names.items() if name != speaker or not name}
    cleaned = []
    for message in messages:
        text = clean(message.text)
        if text is message.text and not message.addressee and message.speaker not in unusual:
            cleaned.append(message)
        elif speaker := names[message.speaker]:
            addressee, bot = clean(message.addressee or "") or None, message.bot or message.speaker in bots
            message = structs.replace(message, speaker=speaker, text=text, addressee=addressee, bot=bot)
            cleaned.append(message)
        else:
            dropped["no speaker"] += 1
    accounts = {key: [name for name in map(clean, names) if name] or ["unknown"] for key, names in log.accounts.items()}
    return replace(log, channel=clean(log.channel), messages=cleaned, accounts=accounts)


def without_empty(messages: list[Message], dropped: Counter[str]) -> list[Message]:
    kept = [message for message in messages if message.text]
    dropped["no text"] += len(messages) - len(kept)
    return kept


def with_masks(document: Document) -> Document:
    """And with one spelling per nick. Nothing may rewrite a text before the masks have seen it."""
    document = _with_masked_names(_with_one_spelling(document))
    suspects = list(hinted(document.texts))
    document = document.with_texts(mask_at(document.texts, suspects))
    if may_hold_a_national_number([*(document.texts[at] for at in suspects), *document.people]):
        return with_phone_masks(document, detect(document.turns).language)
    return document


def with_phone_masks(document: Document, language: str) -> Document:
    """Masks the national numbers of the language's countries, in a document that has all other masks."""
    document = _with_masked_names(document, language)
    return document.with_texts(mask_national_numbers(document.texts, language))


def finish(document: Document, irc: bool) -> Document:
    """Masks, then addresses."""
    document = with_masks(document)
    roster = Roster(document.speakers, document.aliases)
    return remask(document, replace(document, messages=find_addresses(document.messages, roster, irc)))


def remask(before: Document, after: Document) -> Document:
    """`after`, with masks run again on the texts that changed: a cut can leave `identify hunter2` at the start."""
    texts = list(after.texts)
    changed = list(compress(count(), map(ne, before.texts, texts)))
    for at, text in zip(changed, mask_all([texts[at] for at in changed]), strict=True):
        texts[at] = text
    return after.with_texts(texts)


def _with_one_spelling(document: Document) -> Document:
    spellings: dict[str, str] = {}
    first = {name: spellings.setdefault(name.lower(), name) for name in document.people}
    respelt = {name: spelling for name, spelling in first.items() if spelling != name}
    if not respelt:
        return document
    messages = [
        renamed(message, respelt) if message.speaker in respelt or message.addressee in respelt else message
        for message in document.messages
    ]
    return replace(document, messages=messages)


def _with_masked_names(document: Document, language: str | None = None) -> Document:
    """A name that is itself an address or a phone number becomes `<email>1` or `<phone>2`, in the text too."""
    people = list(dict.fromkeys([*document.people, *document.aliases]))
    channel, *masked_people = mask_all([document.channel, *people], language)
    if channel != document.channel:
        document = replace(document, channel=channel)
    hidden = [(name, masked) for name, masked in zip(people, masked_people, strict=True) if masked != name]
    if not hidden:
        return document
    labels = {name: f"{masked}{number}" for number, (name, masked) in enumerate(hidden, 1)}
    in_text = {alias: label for name, label in labels.items() for alias in (name, *document.aliases.get(name, ()))}
    finder = NameFinder(in_text)

    def label(name: str, text: str, start: int, end: int) -> str | None:
        is_address = (start == 0 and text[end : end + 1] in (":", ",", ";")) or text[start - 1 : start] == "@"
        return in_text[name] if is_address else None

    texts = [finder.replace(text, label) for text in document.texts]
    aliases = document.aliases | {name: [name, *document.aliases.get(name, ())] for name in labels}
    return replace(document, aliases=aliases).with_texts(texts).with_names(labels)


def _unwrapped(message: Message) -> Message:
    match = RELAYED.match(clean(message.text))
    return structs.replace(message, speaker=match[1], text=match[2]) if match else message
