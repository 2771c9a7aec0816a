"""The files of irclogs.ubuntu.com: `YYYY/MM/DD/#channel.txt`, in the line formats before and after late 2007."""

import re
from collections.abc import Iterator

from msgspec import structs

from mars_corpus.messages import Log, Message
from mars_corpus.readers.irc.events import MODES, note_event
from mars_corpus.readers.irc.naming import channel_of
from mars_corpus.readers.logfile import DAY_IN_FOLDERS, LogFile, Reader

MESSAGE = re.compile(r"\ufeff?\s*+\[(\d\d:\d\d)\]\s++<([^>]{1,64})>\s*+(.*)")
ANY_LINE = re.compile(r"^(?:\[\d\d:\d\d\]\s(?:<[^>\n]{1,64}>| \* |-\S+:\S+- )|=== )", re.MULTILINE)
EVENT = re.compile(r"(?:\[\d\d:\d\d\])(?= +[*-])|(?====)")
OLD_ADDRESS = re.compile(r"@?(?:[^\s\]]*+\] )++[^\s,:;]*+(?=\s*+[,:;]\s*+\S)")


def is_site_day(file: LogFile) -> bool:
    """Whether it lies as on the site. Such a file is one document, by the paper's rules."""
    is_dated = DAY_IN_FOLDERS.search(file.folder.as_posix()) and file.day
    return file.name.startswith("#") and file.name.endswith(".txt") and bool(is_dated)


def recognises(file: LogFile) -> bool:
    if is_site_day(file):
        return bool(ANY_LINE.search(file.head))
    has_its_marks = "ubuntu" in file.name or "\n=== " in f"\n{file.head}"
    return has_its_marks and bool(ANY_LINE.match(file.head.lstrip()))


def read(file: LogFile) -> Iterator[Log]:
    day = file.day
    log = Log(file.stem if is_site_day(file) else channel_of(file), day, [])
    spaced = set()
    for number, line in enumerate(file.lines(), 1):
        if match := MESSAGE.match(line):
            time, speaker, text = match.groups()
            if " " in speaker:
                spaced.add(speaker.strip().lower())
                speaker = speaker.replace(" ", "")
            log.messages.append(Message(number, time, speaker.lstrip(MODES), text, None, None, day))
        elif event := EVENT.match(line):
            file.dropped[note_event(line[event.end() :], log)] += 1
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
    return structs.replace(message, text=match[0].replace(" ", "") + message.text[match.end() :])


UBUNTU = Reader("ubuntu", recognises, read, irc=True)
