"""The channel that an IRC log is of, by the file's name and place."""

import re
from urllib.parse import unquote

from mars_corpus.readers.filenames import DAY_IN_NAME, without_dates_and_parts
from mars_corpus.readers.logfile import LogFile

EXTENSIONS = re.compile(r"(?:\.(?:log|txt|text|weechatlog|irc|raw|ascii|old|yesterday|\d{1,3}))+$", re.IGNORECASE)
EGGDROP_DAY = re.compile(r"\.(\d\d)([^\W\d]{3,4})(\d{4})$")
OTHER_DATES = re.compile(
    r"(?<!\d)\d\d[-_.]\d\d[-_.](?:19|20)\d\d(?!\d)|(?:^|[-_.])(?:19|20)\d\d[-_.]?[01]\d$|^(?:\d\d-)?\d\d$"
)


def channel_of(file: LogFile) -> str:
    """A date is never part of it. A file that is named by a date or a number alone is of its folder's channel."""
    name = _without_dates(file.name) or unquote(file.home.resolve().name.removesuffix(".zip"))
    if "#" in name:
        return name[name.index("#") :]
    if file.name.endswith(".weechatlog"):
        return name.rpartition(".")[2]
    return name


def home_of(file: LogFile) -> str:
    """WeeChat and old ZNC keep all networks in one folder, and put the network before the channel."""
    return str(file.home / _without_dates(file.name).partition("#")[0])


def _without_dates(name: str) -> str:
    name = EXTENSIONS.sub("", DAY_IN_NAME.sub("\0", EGGDROP_DAY.sub("", unquote(name))))
    before, _, after = name.partition("\0")
    name = before.rstrip("-_. ") or EXTENSIONS.sub("", after).lstrip("-_. 0123456789")
    name = OTHER_DATES.sub("", EXTENSIONS.sub("", name)).rstrip("-_. ")
    return name if "#" in name or without_dates_and_parts(name) else ""
