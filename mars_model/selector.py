"""Whom someone will answer, and with what."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, overload

from mars_corpus.errors import MarsError
from mars_corpus.support.files import replacing
from mars_model.chat.messages import message_of
from mars_model.chat.reader import ChatReader
from mars_model.room import Room
from mars_model.runs import Run
from mars_model.store import CONFIG, FILES, RUN

SHAPE = 'A conversation is {"context": [{"speaker": ..., "text": ...}, ...], "speaker": ..., "responses": [...]}.'
Prediction = dict[str, Any]


class Selector:
    def __init__(self, run: Run) -> None:
        self.run = run

    @classmethod
    def from_pretrained(
        cls, name: str | Path | None = None, *, device: str = "auto", revision: str | None = None
    ) -> "Selector":
        """The model in the package, or else a run's folder or NAMESPACE/NAME on the Hub."""
        return cls(Run.load(RUN.find(name, revision), device))

    @overload
    def predict(self, asked: Mapping[str, Any], /) -> Prediction: ...
    @overload
    def predict(self, asked: Sequence[Mapping[str, Any]], /) -> list[Prediction]: ...
    def predict(self, asked: Any, /) -> Any:
        """Rank the addressees and responses of one conversation, or of each in a list. See docs/using-a-model.md."""
        if isinstance(asked, list | tuple):
            return list(map(self.predict, asked))
        if not isinstance(asked, Mapping) or not isinstance(asked.get("context"), list | tuple):
            raise MarsError(f"{asked!r:.80} has no list under 'context'. {SHAPE}")
        speaker = message_of({"speaker": asked.get("speaker"), "text": ""}, 0, has_ids=False).speaker
        messages = [message_of(_with_id(record, at), at, has_ids=True) for at, record in enumerate(asked["context"])]
        room = Room(None, lambda: self.run, ChatReader())
        everyone = dict.fromkeys([*(message.speaker for message in messages), speaker])
        for name in everyone:  # can be addressed from the start
            room.reader.chat.meet(name)
        room.extend(messages)
        return room.rank(speaker, asked.get("responses") or [], str(asked.get("language", "")))

    def save_pretrained(self, folder: str | Path) -> None:
        """Into a new folder, or in place of a run."""
        folder = Path(folder)
        if RUN.config_to_replace(folder) and (others := {path.name for path in folder.iterdir()} - set(FILES)):
            raise MarsError(f"{folder} holds {min(others)}, which saving would remove. Choose another folder.")
        with replacing(folder) as new:
            self.run.save(new)

    def push_to_hub(self, repo_id: str, *, private: bool = True, replace_history: bool = False) -> str:
        """Returns the repository's address. `replace_history` removes its earlier commits for good."""
        from mars_corpus.support.uploads import Upload

        encoder = self.run.stored.config["vectors"].get("encoder", "")
        if Path(encoder).is_absolute():
            raise MarsError(
                f"This run needs the folder {encoder}, which others lack. Train it with an encoder from the Hub."
            )
        with TemporaryDirectory() as scratch:
            self.run.save(Path(scratch))
            files = {path.name: path for path in Path(scratch).iterdir()}
            return Upload(repo_id, "model", files, CONFIG, FILES).send(private, replace_history)


def _with_id(record: Any, position: int) -> Any:
    """A context is cut from a chat, so a `reply_to` may point outside it. As an id, it is then no error."""
    return {"id": record.get("line", position), **record} if isinstance(record, Mapping) else record
