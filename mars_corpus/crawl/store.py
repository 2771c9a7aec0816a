"""The folder of crawled logs, and what it remembers: where each came from, and which days are final."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_vacant, write_json, written_aside

SITE = "https://irclogs.ubuntu.com/"
FORMAT_VERSION = 2
STATE = ".mars-crawl"


@dataclass
class Day:
    listed: dict[str, str]  # each log's name, and its link in the day's index
    sizes: dict[str, int] = field(default_factory=dict)  # of the logs that are stored whole
    sites: dict[str, str] = field(default_factory=dict)  # where each came from; format 1 does not say
    final: bool = True  # whether the site had closed the day


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not takes_a_crawl(folder):
            raise MarsError(f"{folder} holds files that no crawl wrote. Choose a new or empty folder for --out.")

    def path(self, day: date, name: str) -> Path:
        return self.folder / f"{day:%Y/%m/%d}" / name

    def recall(self, day: date) -> Day | None:
        """None unless the day is final."""
        known = _read_day(self.folder, str(day))
        return known if known and known.final else None

    def remember(self, day: date, known: Day) -> None:
        (self.folder / STATE).mkdir(parents=True, exist_ok=True)
        write_json(self.folder / STATE / f"{day}.json", asdict(known) | {"format_version": FORMAT_VERSION})

    def has(self, day: date, known: Day, name: str) -> bool:
        path = self.path(day, name)
        return name in known.sizes and path.is_file() and path.stat().st_size == known.sizes[name]

    def write(self, day: date, name: str, body: bytes) -> None:
        path = self.path(day, name)
        (self.folder / STATE).mkdir(parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_aside(path) as aside:
            aside.write_bytes(body)


def takes_a_crawl(folder: Path) -> bool:
    """Whether it is new, empty or an earlier crawl's."""
    return is_vacant(folder) or (folder / STATE).is_dir()


def is_from_the_site(log: Path) -> bool:
    """Whether a crawl fetched this very file from irclogs.ubuntu.com."""
    log = log.absolute()
    if len(log.parents) < 4 or not (log.parents[3] / STATE).is_dir():
        return False
    known = _read_day(log.parents[3], "-".join(log.parts[-4:-1]))
    return bool(known and known.sites.get(log.name) == SITE and known.sizes[log.name] == log.stat().st_size)


def _read_day(folder: Path, day: str) -> Day | None:
    try:
        stored = json.loads((folder / STATE / f"{day}.json").read_bytes())
        if stored.pop("format_version") > FORMAT_VERSION:
            raise MarsError(f"{folder} was crawled by a newer version of M-ARS. Upgrade the package.")
        return Day(**stored)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
