"""Chat as a build would store it, without building: for `preview`, and for the models' commands."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mars_corpus.channels.stretches import Stretch
from mars_corpus.documents.document import Document
from mars_corpus.documents.names import NameFinder, fold
from mars_corpus.documents.pseudonyms import is_everyday_word, name_parts
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.account import KEPT, Account
from mars_corpus.pipeline.intake import Channels, count_files
from mars_corpus.pipeline.job import Job
from mars_corpus.pipeline.reading import file_tasks, read_files
from mars_corpus.pipeline.sampling import documents_of
from mars_corpus.readers import READERS, reader_named
from mars_corpus.readers.folders import walk
from mars_corpus.support.console import progress

__all__ = ["Chats", "NameFinder", "fold", "is_everyday_word", "latest_messages", "name_parts", "open_chats"]

LISTED_CHANNELS = 20


class Chats:
    """The channels of some logs, once the private ones are left out."""

    def __init__(self, job: Job, stretches: list[Stretch], account: Account) -> None:
        self._job, self._stretches, self.account = job, stretches, account

    @property
    def formats(self) -> dict[str, str]:
        """By channel."""
        return {stretch.channel.name: stretch.channel.format for stretch in self._stretches}

    def most_messages(self, channel: str) -> int:
        """Before copies and empty ones are dropped."""
        return sum(stretch.messages for stretch in self._stretches if stretch.channel.name == channel)

    def documents(self, channel: str | None = None, addresses: bool = True) -> Iterator[Document]:
        """Channel by channel, oldest first, before any is dropped for its size or language.

        Without `addresses`, those that were typed stay in the texts, for a `LiveChat` to find.
        """
        for stretch in self._stretches:
            if channel in (None, stretch.channel.name):
                dropped: Counter[str] = Counter()
                for document in documents_of(self._job, stretch, dropped, addresses):
                    self.account.fates["lines"][KEPT] += len(document)
                    yield document
                self.account.fates["lines"].update(+dropped)

    def as_typed(self, channel: str) -> Iterator[tuple[Message, Sequence[str]]]:
        """A channel's messages as a live room would get them, each with its speaker's other names."""
        for document in self.documents(channel, addresses=False):
            for message in document.messages:
                yield message, document.aliases.get(message.speaker, ())

    def channel_named(self, name: str | None) -> str:
        """The only channel, or the one that --channel means."""
        matching = [one for one in self.formats if not name or one.lstrip("#") == name.lstrip("#")]
        if len(matching) != 1:
            raise MarsError(f"Choose one channel with --channel: {', '.join(list(self.formats)[:LISTED_CHANNELS])}.")
        return matching[0]


@contextmanager
def open_chats(logs: str | Path, options: BuildOptions | None = None, for_own_use: bool = False) -> Iterator[Chats]:
    """Of any file or folder that `build` reads. Refuses logs in which no message can be read.

    With `for_own_use`, they may be empty or lack times, and a single chat needs no proof of being a channel unless
    something marks it as private.
    """
    logs, options = Path(logs), options or BuildOptions()
    if options.format:
        reader_named(options.format)
    account = Account(options.encoding)
    channels = Channels(options, account)
    with TemporaryDirectory(prefix="mars-") as scratch:
        job = Job(options, READERS, Path(scratch), needs_times=not for_own_use)
        with progress("Reading logs", count_files(logs, walk(logs))) as advance:
            for tasks in file_tasks(walk(logs)):
                for result in read_files(job, tasks, whole_days=False):
                    channels.add(result)
                advance(len(tasks))
        stretches = list(channels.admitted(needs_proof=not for_own_use or len(channels.all) > 1))
        is_empty = account.fates["files"].keys() <= {"empty", "no text"}
        if not stretches and not (for_own_use and is_empty):
            raise MarsError(f"No messages in {logs}: {account.why_nothing()}")
        yield Chats(job, stretches, account)


def latest_messages(logs: Path, options: BuildOptions, channel: str | None, count: int) -> list[Message]:
    """The last messages of a channel, whichever days they fall on."""
    with open_chats(logs, options, for_own_use=True) as chats:
        documents = chats.documents(chats.channel_named(channel)) if chats.formats else ()
        return list(deque((message for document in documents for message in document.messages), count))
