"""WeeChat: `irc.server.#channel.weechatlog`, with a date and time, a prefix and the text between tabs."""

import re
from collections.abc import Iterator

from mars_corpus.messages import Log, Message
from mars_corpus.readers.base import LogFile, Reader
from mars_corpus.readers.irc import MODES, days

LINE = re.compile(r"^(\d{4}-\d\d-\d\d) (\d\d:\d\d):\d\d(?:\.\d+Z?)?\t([^\t\n]*)\t(.*)", re.MULTILINE)
PREFIXES = {"*": "action", **dict.fromkeys(("-->", "<--", "--", "=!=", ""), "system line")}


def read(file: LogFile) -> Iterator[Log]:
    dated = []
    bystanders: set[str] = set()
    for number, line in enumerate(file.lines(), 1):
        if not (match := LINE.match(line)):
            file.dropped["not understood" if line.strip() else "blank"] += 1
        elif reason := PREFIXES.get(prefix := match[3].strip()):
            file.dropped[reason] += 1
            if prefix in ("*", "-->", "<--"):
                bystanders.update(match[4].split()[:1])
        else:
            dated.append((match[1], Message(number, match[2], prefix.lstrip(MODES), match[4])))
    _, mark, channel = file.stem.partition("#")
    return days(file, mark + channel or file.stem.rpartition(".")[2], dated, bystanders)


WEECHAT = Reader("weechat", lambda file: bool(LINE.search(file.head)), read)
