"""Lines of the form "time, <nick>, text", as irssi, HexChat, mIRC, ZNC, eggdrop, supybot and the like write them.

WeeChat's differ only in having tabs for the brackets.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from mars_corpus.channels.repeats import BOUNCER, in_playback_after
from mars_corpus.messages import Log, Message
from mars_corpus.readers.days import Days
from mars_corpus.readers.irc.calendar import Calendar
from mars_corpus.readers.irc.events import MODES, note_event
from mars_corpus.readers.irc.naming import channel_of, home_of
from mars_corpus.readers.logfile import LogFile, Reader
from mars_corpus.readers.tables.delimited import TABLE_NAME

CLOCK = (
    r"(?<![\d:])\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?:[^\S\t]?[AaPp][Mm]?\b)?|(?<=[\[(])\d\d\.\d\d(?:\.\d\d)?(?=[\])])"
)
ZONE = r"Z|[+-]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,3}[SD]?T)(?=[\])]|\s+[<*-])| [+-]\d{4}"
LINE = re.compile(
    rf"(?:(?P<before>[^<\n]{{0,80}}?)(?P<clock>{CLOCK})(?:{ZONE})?"
    rf"(?P<after>,? \d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}| \d{{4}}\b)?"
    r"|\[?(?P<epoch>\d{10})(?:\.\d+)?)[\])]?(?P<rest>.*)"
)
SAID = re.compile(r"[\s|:-]*+<([^<>]{1,64})>(.*)")
UNTIMED = re.compile(r"< ?([^\s<>!?]{1,64})> (.*)")
WEECHAT = re.compile(r"\t([^\t]{0,64})\t(.*)")
WEECHAT_EVENTS = {"*": " * ", "": " -!- ", **dict.fromkeys(("-->", "<--", "--", "=!=", "---"), " -!- ")}
PLAYBACK = re.compile(r"\s*+-?\*\*\*-? ((?:Buffer )?Playback.*)", re.IGNORECASE)
COLOUR = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f\ufeff]")  # mIRC also colours a line's frame
SIGN = re.compile(r"^(?:--- Log opened |\*{4} BEGIN LOGGING|Session Start: )", re.MULTILINE)
IDENT = re.compile(r"Session Ident: (\S+)")


class _Line(Struct):
    stamp: re.Match[str]
    speaker: str | None
    text: str  # of the message, or all that follows the time


def recognises(file: LogFile) -> bool:
    if TABLE_NAME.search(file.name):  # its rows can look like WeeChat's lines, with the wrong cell for the speaker
        return False
    lines = [line for line in map(_parse, file.head.split("\n")) if line]
    is_event = (line.text.lstrip().startswith(("-!- ", "*** ")) for line in lines)
    if not file.needs_times and UNTIMED.match(file.head.lstrip()):
        return True
    return any(line.speaker for line in lines) or bool(SIGN.search(file.head)) or any(is_event)


def read(file: LogFile) -> Iterator[Log]:
    window = Log(channel_of(file), None, [], home=home_of(file))
    calendar = Calendar(file, lambda: (line.stamp for line in map(_parse, file.stream_lines()) if line))
    days = Days()
    in_playback = False
    for number, text in enumerate(file.stream_lines(), 1):
        line = _parse(text)
        if not (line and line.speaker) and calendar.reads_header(text):
            file.dropped["system line"] += 1
        elif ident := IDENT.match(text):
            window = replace(window, channel=ident[1])
            file.dropped["system line"] += 1
        elif not line and not file.needs_times and (said := UNTIMED.match(text)):
            days.log(window, file.day).messages.append(Message(number, "", said[1].lstrip(MODES), said[2]))
            yield from days.full()
        elif not line:
            file.dropped["not understood" if text.strip() else "blank"] += 1
        elif not (when := calendar.read(line.stamp, number, may_roll_over=not in_playback)):
            file.dropped["not understood"] += 1
        else:
            log = days.log(replace(window, channel=when.channel) if when.channel else window, when.day)
            if line.speaker == BOUNCER:
                in_playback = in_playback_after(line.text, in_playback)
            if line.speaker is None:
                file.dropped[note_event(line.text, log)] += 1
            else:
                log.messages.append(Message(number, when.time, line.speaker, line.text))
            yield from days.full()
    yield from days.rest()


def _parse(text: str) -> _Line | None:
    stamp = LINE.match(text if text.isprintable() else COLOUR.sub("", text))
    if not stamp:
        return None
    rest = stamp["rest"]
    if "\t" not in (stamp["before"] or "") and (columns := WEECHAT.match(rest)):
        prefix = columns[1].strip()
        if prefix in WEECHAT_EVENTS:
            return _Line(stamp, None, WEECHAT_EVENTS[prefix] + columns[2])
        return _Line(stamp, prefix.strip("<>").lstrip(MODES), columns[2])
    if said := SAID.match(rest):
        return _Line(stamp, said[1].strip().lstrip(MODES), said[2].lstrip())
    if playback := PLAYBACK.match(rest):
        return _Line(stamp, BOUNCER, playback[1])
    return _Line(stamp, None, rest)


IRC = Reader("irc", recognises, read, irc=True)
