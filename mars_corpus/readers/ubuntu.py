"""The files of irclogs.ubuntu.com: `YYYY/MM/DD/#channel.txt`, in the line formats before and after late 2007."""

import re
from collections.abc import Iterator

from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.irc import MODES

MESSAGE = re.compile(r"\ufeff?\s*+\[(\d\d:\d\d)\]\s++<([^>]{1,64})>(.*)")
ANY_LINE = re.compile(r"^(?:\[\d\d:\d\d\]\s(?:<[^>\n]{1,64}>| \* |-\S+:\S+- )|=== )", re.MULTILINE)
EVENT = re.compile(r"(?:(===)|\[\d\d:\d\d\] (?:( \*)|(-)))\s?([^\s:]+)(?:.* is now known as (\S+))?")
OLD_ADDRESS = re.compile(r"\s*+@?(?:[^\s\]]*+\] )++[^\s,:;]*+(?=\s*+[,:;]\s*+\S)")


def read(file: LogFile) -> Iterator[Log]:
    log = Log(file.stem, file.day, [])
    spaced = set()
    for number, line in enumerate(file.lines(), 1):
        if match := MESSAGE.match(line):
            time, speaker, text = match.groups()
            if " " in speaker:
                spaced.add(speaker.strip().lower())
                speaker = speaker.replace(" ", "")
            log.messages.append(Message(number, time, speaker.lstrip(MODES), text))
        elif event := EVENT.match(line):
            file.dropped["system line" if event[1] else "action" if event[2] else "notice"] += 1
            log.bystanders.update(filter(None, event.group(4, 5)))
        else:
            file.dropped["not understood" if line.strip() else "blank"] += 1
    if spaced:
        log.messages = [_close_gap(message, spaced) for message in log.messages]
    yield log


def _close_gap(message: Message, spaced: set[str]) -> Message:
    """The old logger put a space after every `]`, so `ann[x] ie: hi` addresses ann[x]ie."""
    match = OLD_ADDRESS.match(message.text)
    if not match or match[0].strip().removeprefix("@").lower() not in spaced:
        return message
    return message._replace(text=match[0].replace(" ", "") + message.text[match.end() :])


UBUNTU = Reader("ubuntu", lambda file: bool(ANY_LINE.search(file.head)), read)
