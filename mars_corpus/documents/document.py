"""From a reader's messages to a document: clean text, one spelling per nick, and addresses cut from the text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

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
    """One channel on one day."""

    channel: str
    day: str | None
    messages: list[Message]
    bystanders: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return f"{self.day or 'undated'}/{self.channel}"

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self.messages]

    @property
    def names(self) -> list[str]:
        """Of the speakers in order of appearance, then of those who are only addressed."""
        names = [message.speaker for message in self.messages] + [message.addressee for message in self.messages]
        return [name for name in dict.fromkeys(names) if name]

    def __len__(self) -> int:
        return len(self.messages)


def clean(text: str) -> str:
    return (text if text.isprintable() else INVISIBLE.sub("", text)).strip()


def make_document(log: Log, source: Source, dropped: Counter[str]) -> Document:
    """Counts the messages that it leaves out in `dropped`."""
    messages = log.messages
    if bridges := set(filter(source.is_bridge, {message.speaker for message in messages})):
        messages = [_unwrap(message) if message.speaker in bridges else message for message in messages]

    kept = []
    nicks: dict[str, str] = {}
    for message in messages:
        text, speaker = clean(message.text), clean(message.speaker)
        if not text or not speaker:
            dropped["no speaker" if text else "no text"] += 1
            continue
        speaker = nicks.setdefault(speaker.lower(), speaker)
        bot = message.speaker in log.bots or source.is_bot(speaker)
        kept.append(message._replace(speaker=speaker, text=text, bot=bot))
    pattern = address_pattern(nicks.values())
    kept = [_cut_address(message, pattern, nicks) for message in kept]
    return Document(clean(log.channel), log.day, kept, log.bystanders)


def address_pattern(nicks: Iterable[str]) -> re.Pattern[str]:
    """Matches an address, with the name in its last group. Names from outside IRC may hold spaces and commas."""
    odd = sorted((nick for nick in nicks if re.search(r"[\s,:;]", nick)), key=len, reverse=True)
    if not odd:
        return ADDRESS
    names = "|".join(map(re.escape, odd))
    return re.compile(rf"@?({names})\s*+[,:;]\s*+(?=.)|@({names})\s++|{ADDRESS.pattern}", re.IGNORECASE)


def _cut_address(message: Message, pattern: re.Pattern[str], nicks: dict[str, str]) -> Message:
    recorded = clean(message.addressee or "")
    addressee = nicks.get(recorded.lower(), recorded) or None
    match = pattern.match(message.text)
    if match and (named := nicks.get(match[match.lastindex or 0].lower())) and addressee in (None, named):
        return message._replace(addressee=named, text=message.text[match.end() :])
    return message._replace(addressee=addressee)


def _unwrap(message: Message) -> Message:
    match = RELAYED.match(clean(message.text))
    return message._replace(speaker=match[1], text=match[2]) if match else message
