"""Whom each message of a live chat is for. No torch."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mars_corpus.errors import MarsError
from mars_corpus.live import clean
from mars_model.chat.messages import LONGEST_NAME
from mars_model.chat.reader import ChatReader
from mars_model.networks.links.model import ThreadsModel
from mars_model.room import FORMAT, FORMAT_VERSION, Room
from mars_model.store import RUN, THREADS, StoredModel

if TYPE_CHECKING:
    from mars_model.runs import Run
    from mars_model.selector import Selector

MOST_NAMES = 10_000


class Threader:
    def __init__(self, stored: StoredModel) -> None:
        self.stored, self.model = stored, ThreadsModel(stored.config, stored.weights)

    @classmethod
    def from_pretrained(cls, name: str | Path | None = None) -> "Threader":
        """The model in the package, or else a folder or NAMESPACE/NAME on the Hub."""
        return cls(StoredModel.load(THREADS, THREADS.find(name)))

    def room(
        self,
        participants: Sequence[str] = (),
        *,
        bot: str | None = None,
        aliases: Sequence[str] = (),
        selector: "Selector | None" = None,
    ) -> Room:
        """The `bot` and `participants` can be addressed before they have spoken, and the bot also by its `aliases`.

        `room.rank` asks `selector`, or the package's.
        """
        bots = _names("bot", () if bot is None else [bot])
        if aliases and not bots:
            raise MarsError("Aliases are the other names of a bot. Give its name too, as in room(bot='Nova').")
        reader = ChatReader(_names("participants", participants), bots[0] if bots else None, _names("aliases", aliases))
        return Room(self.model, _run_of(selector), reader)

    def load_room(self, path: str | Path, *, selector: "Selector | None" = None) -> Room:
        """From the file of `room.save`."""
        try:
            return self.restore_room(json.loads(Path(path).read_bytes()), selector=selector)
        except (OSError, ValueError, RecursionError) as error:
            raise MarsError(f"Cannot read the room in {path} ({error}). Restore it, or start a new room.") from None

    def restore_room(self, state: Mapping[str, Any], *, selector: "Selector | None" = None) -> Room:
        """From the data of `room.state`."""
        try:
            if state["format"] != FORMAT:
                raise ValueError
            if state["format_version"] > FORMAT_VERSION:
                raise MarsError("This room was saved by a newer version of M-ARS. Upgrade the package to read it.")
            return Room.from_state(state, self.model, _run_of(selector))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise MarsError("This is not a saved room, or it is damaged. Restore it, or start a new room.") from None


def _names(what: str, given: Any) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    speakers = [name for name in names if isinstance(name, str | int) and 0 < len(clean(str(name))) <= LONGEST_NAME]
    if speakers != names or len(names) > MOST_NAMES:
        raise MarsError(
            f"The {what} must be at most {MOST_NAMES:,} names of 1 to {LONGEST_NAME} characters, and not {given!r:.80}."
        )
    return [clean(str(name)) for name in names]


def _run_of(selector: "Selector | None") -> Callable[[], "Run"]:
    return (lambda: selector.run) if selector else _package_run


@cache
def _package_run() -> "Run":
    from mars_model.runs import Run

    return Run.load(RUN.find(None))
