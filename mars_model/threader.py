"""Whom each message of a live chat is for. No torch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from mars_corpus.errors import MarsError
from mars_corpus.live import clean
from mars_model.networks.links.model import ThreadsModel
from mars_model.room import Room
from mars_model.store import RUN, THREADS, StoredModel

if TYPE_CHECKING:
    from mars_model.runs import Run
    from mars_model.selector import Selector


class Threader:
    def __init__(self, stored: StoredModel) -> None:
        self.stored, self.model = stored, ThreadsModel(stored.config, stored.weights)

    @classmethod
    def from_pretrained(cls, name: str | Path | None = None) -> "Threader":
        """The model in the package, or else a folder or NAMESPACE/NAME on the Hub."""
        return cls(StoredModel.load(THREADS, THREADS.find(name)))

    def room(self, participants: Sequence[str] = (), *, selector: "Selector | None" = None) -> Room:
        """`participants` can be addressed before they have spoken. `room.rank` asks `selector`, or the package's."""
        names = [participants] if isinstance(participants, str) else list(participants)
        if not all(isinstance(name, str) and clean(name) for name in names):
            raise MarsError(f"The participants must be names, and not {names!r:.80}.")
        return Room(self.model, (lambda: selector.run) if selector else _package_run, names)


@cache
def _package_run() -> "Run":
    from mars_model.runs import Run

    return Run.load(RUN.find(None))
