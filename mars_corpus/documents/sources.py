"""What is known about a source of logs: its bots, its bridges and the languages of its channels."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from mars_corpus.errors import MarsError

DATA = Path(__file__).parents[1] / "data"


@lru_cache(maxsize=2**16)
def _nick_forms(nick: str) -> set[str]:
    """The nick, and what it was before a client added a number or marks to make it unique."""
    nick = nick.lower()
    return {nick, nick.rstrip("_`"), nick.rstrip("_`0123456789")}


@dataclass(frozen=True)
class Source:
    bots: tuple[str, ...] = ()
    bridges: tuple[str, ...] = ()
    channels: tuple[tuple[str, str], ...] = ()  # (channel, its languages with spaces between)

    @classmethod
    def from_file(cls, path: Path) -> "Source":
        try:
            table = tomllib.loads(path.read_text("utf-8-sig"))
            bots, bridges, channels = table.pop("bots", []), table.pop("bridges", []), table.pop("channels", {})
            if table:
                raise ValueError(f"unknown key {next(iter(table))}")
            if not all(isinstance(names, list) for names in (bots, bridges, *channels.values())):
                raise ValueError("names must be in [lists]")
            pairs = ((name.lower(), languages) for languages, names in channels.items() for name in names)
            return cls(tuple(map(str.lower, bots)), tuple(map(str.lower, bridges)), tuple(pairs))
        except (ValueError, TypeError, AttributeError) as error:
            raise MarsError(f"{path} is not a source file ({error}). See docs/own-logs.md for its form.") from None

    def __add__(self, other: "Source") -> "Source":
        return Source(self.bots + other.bots, self.bridges + other.bridges, self.channels + other.channels)

    def is_bot(self, nick: str) -> bool:
        return not self._bots.isdisjoint(_nick_forms(nick))

    def is_bridge(self, nick: str) -> bool:
        return not _nick_forms(nick).isdisjoint(self.bridges)

    def languages_of(self, channel: str) -> list[str]:
        """Those that it may be in. Empty if nothing is known."""
        if channel not in self._languages:
            matching = (languages for pattern, languages in self._patterns if pattern.fullmatch(channel.lower()))
            self._languages[channel] = next(matching, [])
        return self._languages[channel]

    @cached_property
    def _languages(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _bots(self) -> set[str]:
        return set(self.bots)

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], list[str]]]:
        return [
            (re.compile(re.escape(name).replace(r"\?", "[a-z]?") + "(?:-.*)?"), languages.split())
            for name, languages in self.channels
        ]


@cache
def source_for(format_name: str, own: Source) -> Source:
    """The user's knowledge, followed by Ubuntu's if the log is in that site's format."""
    return own + Source.from_file(DATA / "ubuntu.toml") if format_name == "ubuntu" else own
