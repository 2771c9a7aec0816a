"""The folder of crawled logs, and what it remembers: which files of which days are final."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_vacant, write_json, written_aside

FORMAT_VERSION = 1
STATE = ".mars-crawl"


@dataclass
class Day:
    """Kept only once the site has closed the day."""

    listed: dict[str, str]  # each log's name, and its link in the day's index
    sizes: dict[str, int] = field(default_factory=dict)  # of the logs that are stored whole
    format_version: int = FORMAT_VERSION


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not is_vacant(folder) and not (folder / STATE).is_dir():
            raise MarsError(f"{folder} holds files that no crawl wrote. Choose a new or empty folder for --out.")

    def path(self, day: date, name: str) -> Path:
        return self.folder / f"{day:%Y/%m/%d}" / name

    def recall(self, day: date) -> Day | None:
        try:
            known = json.loads((self.folder / STATE / f"{day}.json").read_bytes())
            if known["format_version"] > FORMAT_VERSION:
                raise MarsError(f"{self.folder} was crawled by a newer version of M-ARS. Upgrade the package.")
            return Day(**known)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def remember(self, day: date, known: Day) -> None:
        (self.folder / STATE).mkdir(parents=True, exist_ok=True)
        write_json(self.folder / STATE / f"{day}.json", asdict(known))

    def has(self, day: date, known: Day, name: str) -> bool:
        path = self.path(day, name)
        return name in known.sizes and path.is_file() and path.stat().st_size == known.sizes[name]

    def write(self, day: date, name: str, body: bytes) -> None:
        path = self.path(day, name)
        (self.folder / STATE).mkdir(parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_aside(path) as aside:
            aside.write_bytes(body)
