"""From a reader's messages to a document: clean text, one spelling per nick, and addresses cut from the text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mars_corpus.messages import Log, Message
from mars_corpus.readers.sources import Source

INVISIBLE = re.compile(
    r"\x03(?:\d\d?(?:,\d\d?)?)?|\x1b\[[\d;]{0,20}m|"  # IRC's colours, and a terminal's
    r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
ADDRESS = re.compile(r"@?([^\s,:;]++)\s*+[,:;]\s*+(?=.)|@([^\s,:;]++)\s++")
RELAYED = re.compile(r"(?:\[\w{1,20}\] )?<([^<>]{1,64})>:? (.+)", re.DOTALL)


@dataclass
class Document:
    """One channel on one day, by column."""

    channel: str
    day: str | None
    lines: list[int]
    times: list[str]
    speakers: list[str]
    addressees: list[str | None]
    texts: list[str]
    bots: set[str]
    bystanders: set[str]

    @property
    def name(self) -> str:
        return f"{self.day or 'undated'}/{self.channel}"

    def __len__(self) -> int:
        return len(self.texts)


def clean(text: str) -> str:
    return (text if text.isprintable() else INVISIBLE.sub("", text)).strip()


def make_document(log: Log, source: Source, dropped: Counter[str]) -> Document:
    """Counts the messages that it leaves out in `dropped`."""
    messages = log.messages
    if bridges := set(filter(source.is_bridge, {message.speaker for message in messages})):
        messages = [_unwrap(message) if message.speaker in bridges else message for message in messages]

    document = Document(clean(log.channel), log.day, [], [], [], [], [], set(), log.bystanders)
    nicks: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, time, speaker, text, addressee in messages:
        if not (text := clean(text)):
            dropped["no text"] += 1
            continue
        if speaker not in spellings:
            spellings[speaker] = nicks.setdefault(clean(speaker).lower(), clean(speaker))
        if not spellings[speaker]:
            dropped["no speaker"] += 1
            continue
        document.lines.append(line)
        document.times.append(time)
        document.speakers.append(spellings[speaker])
        document.addressees.append((addressee and nicks.get(clean(addressee).lower(), clean(addressee))) or None)
        document.texts.append(text)
    document.bots = {nick for raw, nick in spellings.items() if raw in log.bots or source.is_bot(nick)}
    _cut_addresses(document, nicks)
    return document


def address_pattern(nicks: Iterable[str]) -> re.Pattern[str]:
    """Matches an address, with the name in its last group. Names from outside IRC may hold spaces and commas."""
    odd = sorted((nick for nick in nicks if re.search(r"[\s,:;]", nick)), key=len, reverse=True)
    if not odd:
        return ADDRESS
    names = "|".join(map(re.escape, odd))
    return re.compile(rf"@?({names})\s*+[,:;]\s*+(?=.)|@({names})\s++|{ADDRESS.pattern}", re.IGNORECASE)


def _cut_addresses(document: Document, nicks: dict[str, str]) -> None:
    texts, addressees = document.texts, document.addressees
    for at, match in enumerate(map(address_pattern(nicks.values()).match, texts)):
        if recorded := addressees[at]:
            addressees[at] = recorded = nicks.get(recorded.lower(), recorded)
        if match and (named := nicks.get(match[match.lastindex or 0].lower())) and recorded in (None, named):
            addressees[at], texts[at] = named, texts[at][match.end() :]


def _unwrap(message: Message) -> Message:
    match = RELAYED.match(clean(message.text))
    return message._replace(speaker=match[1], text=match[2]) if match else message
