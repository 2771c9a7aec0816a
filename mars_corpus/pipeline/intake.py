"""What `build` and `preview` share: reading every file, and deciding which channels go in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from mars_corpus.channels.stretches import Channel, ChannelKey, Stretch
from mars_corpus.documents.takedowns import People, Takedown
from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.account import Account
from mars_corpus.pipeline.job import Job
from mars_corpus.pipeline.reading import FileResult, file_tasks, list_people
from mars_corpus.readers.folders import InputFile
from mars_corpus.support.console import progress
from mars_corpus.support.workers import Workers


def count_files(logs: Path, files: Iterable[InputFile]) -> int:
    """Refuses what is over the limits, before any work."""
    total = sum(1 for _ in files)
    if not total:
        raise MarsError(f"{logs} has no files. Run `mars-corpus crawl`, or name a folder or file of logs.")
    return total


def plan_takedown(job: Job, files: Iterable[InputFile], total: int, workers: int) -> Takedown | None:
    if not job.options.exclude_nicks:
        return None
    people, tasks = People(), list(file_tasks(files, workers=workers))
    with Workers(workers, job) as pool, progress("Finding names", total) as advance:
        for task, found in zip(tasks, pool.map(list_people, tasks), strict=True):
            people.add(found)
            advance(sum(not one.share.number for one in task))
    return Takedown.of(job.options.exclude_nicks, people)


class Channels:
    """The channels of all the files that went to the spool."""

    def __init__(self, options: BuildOptions, account: Account) -> None:
        self.options, self.account = options, account
        self.all: dict[ChannelKey, Channel] = defaultdict(Channel)
        self.files: list[tuple[str, list[ChannelKey]]] = []  # each one's format and channels

    def add(self, result: FileResult) -> None:
        self.account.add_file(result.entry, result.notes, is_spooled=bool(result.channels))
        if result.advice:
            self.account.add_advice(result.advice)
        if result.channels:
            self.files.append((result.entry.format, list(result.channels)))
        for key, channel in result.channels.items():
            self.all[key].add(channel)

    def admitted(self, needs_proof: bool = True) -> Iterator[Stretch]:
        """The stretches of those that pass the gate. The others go into the account."""
        private = set()
        for key, channel in sorted(self.all.items()):
            reason = "" if self.options.include_private else channel.evidence.why_private(needs_proof)
            if reason:
                private.add(key)
                self.account.add_private(key.name, reason, Stretch(key, channel.pieces).messages)
            else:
                yield from channel.stretches(key, self.options.split_at or ())
        for format_name, keys in self.files:
            self.account.add_spooled_file(format_name, is_private=private.issuperset(keys))
