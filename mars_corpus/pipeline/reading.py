"""A build's first step, run by the workers: reading files.

A day of Ubuntu's site is a document by itself, so it is sampled at once, and a rebuild can skip it. Any other log waits
in the spool until its whole channel is known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import NamedTuple

from mars_corpus.channels import spool
from mars_corpus.channels.privacy import Evidence
from mars_corpus.channels.repeats import without_playback
from mars_corpus.channels.stretches import Channel, ChannelKey
from mars_corpus.documents.addresses import Roster, count_addressed
from mars_corpus.documents.document import Document, clean_log, finish, without_empty
from mars_corpus.documents.sources import source_for
from mars_corpus.documents.takedowns import People
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.pipeline.inventory import UNKNOWN, EarlierInventory, FileEntry
from mars_corpus.pipeline.job import Job
from mars_corpus.pipeline.sampling import Judge, sample
from mars_corpus.readers import LogFile, Reader, choose_reader
from mars_corpus.readers.advice import SPREADSHEET, Advice, advice
from mars_corpus.readers.filenames import is_number
from mars_corpus.readers.folders import InputFile
from mars_corpus.readers.irc.ubuntu import UBUNTU, is_site_day
from mars_corpus.readers.logfile import MAX_LINE_CHARACTERS, Share
from mars_corpus.readers.tables.records import is_output_of_threads
from mars_corpus.samples.shards import ScratchRow
from mars_corpus.samples.splits import split_of_folder
from mars_corpus.support.batches import batches
from mars_corpus.support.files import digest_of

BATCH_BYTES = 2**19
SHARED_BYTES = 2**24  # all the workers read a file of this size together
MOST_NOT_UNDERSTOOD = 0.2  # lines for each message, before the file is named


class FileTask(NamedTuple):
    number: int
    where: InputFile
    earlier: FileEntry | None = None
    share: Share = Share()


@dataclass
class FileResult:
    where: InputFile
    entry: FileEntry
    notes: list[str] = field(default_factory=list)
    rows: list[ScratchRow] = field(default_factory=list)  # of the entry's documents, unless it is an earlier one
    channels: dict[ChannelKey, Channel] = field(default_factory=lambda: defaultdict(Channel))
    advice: Advice | None = None


def file_tasks(
    files: Iterable[InputFile], earlier: EarlierInventory | None = None, workers: int = 1
) -> Iterator[list[FileTask]]:
    def tasks() -> Iterator[FileTask]:
        for number, where in enumerate(files):
            entry = earlier.entry(where.name) if earlier else None
            shares = workers if where.size >= SHARED_BYTES else 1
            for share in range(shares):
                yield FileTask(number, where, entry, Share(share, shares))

    return batches(tasks(), lambda task: task.where.size, BATCH_BYTES)


def whole_files(results: Iterable[list[FileResult]]) -> Iterator[FileResult]:
    """With each file's shares put together."""
    for _, (first, *others) in groupby(chain.from_iterable(results), lambda result: result.where):
        for other in others:
            first.entry.dropped_lines = other.entry.dropped_lines + Counter(first.entry.dropped_lines)
            for key, channel in other.channels.items():
                first.channels[key].add(channel)
        yield first


def read_files(job: Job, tasks: Sequence[FileTask], whole_days: bool = True) -> list[FileResult]:
    """Without `whole_days`, the site's days go to the spool as any other log does."""
    site_days: list[tuple[Judge, Document]] = []
    results = [_read_file(job, task, site_days, whole_days) for task in tasks]
    finished = [(judge, finish(document, irc=True)) for judge, document in site_days]
    admitted = [one for judge, document in finished for one in judge.admit(document)]
    rows = iter(sample(admitted, job.options, job.scratch / f"{digest_of([task.where.name for task in tasks])}.arrow"))
    for task, result in zip(tasks, results, strict=True):
        if result.entry is not task.earlier:
            result.rows = [next(rows) for _ in result.entry.documents]
    return results


def list_people(job: Job, tasks: Sequence[FileTask]) -> People:
    """A takedown needs everyone's names before any document is made."""
    people = People()
    for task in tasks:
        file = LogFile(task.where, job.options, task.share)
        if reader := _reader_of(job, file):
            source = source_for(reader.name, job.options.source)
            for log in _logs_within_limits(reader, file):
                has_bridge = any(map(source.is_bridge, {message.speaker for message in log.messages}))
                people.add_log(clean_log(log, source, file.dropped) if has_bridge else log)
    return people


def _reader_of(job: Job, file: LogFile) -> Reader | None:
    if file.where.is_attachment or SPREADSHEET.fullmatch(file.name):
        return None
    if not file.where.is_named and is_output_of_threads(file):
        file.skipped = "output of `mars-model threads`"
        return None
    reader = choose_reader(file, job.readers)
    return reader if reader and (reader.shares_files or not file.share.number) else None


def _read_file(job: Job, task: FileTask, site_days: list[tuple[Judge, Document]], whole_days: bool) -> FileResult:
    file = LogFile(task.where, job.options, task.share, job.needs_times)
    entry = FileEntry(name=task.where.name, dropped_lines=file.dropped)
    result = FileResult(task.where, entry, file.notes)
    if task.where.is_attachment or not task.where.size:
        entry.skipped = "attachment" if task.where.is_attachment else "empty"
        return result
    entry.sha256 = "" if task.share.number else file.digest()
    split = split_of_folder(task.where.name) if job.splits_by_folder else ""
    key = digest_of([job.rules, entry.sha256, file.name, file.day, is_site_day(file), split])[:32]
    if task.earlier and task.earlier.key == key:
        return FileResult(task.where, task.earlier)

    reader = _reader_of(job, file)
    messages = 0
    if reader:
        source = source_for(reader.name, job.options.source)
        logs = (clean_log(log, source, file.dropped) for log in _logs_within_limits(reader, file))
        if whole_days and reader == UBUNTU and is_site_day(file):
            log = next(logs)
            site_days += _promising_day(Judge.of_the_site(job, source, entry, split), log)
            messages, entry.key = len(log.messages) - file.dropped["no text"], key
        else:
            _spool(job, reader, file, logs, task.number, split, result)
            messages = sum(piece.messages for channel in result.channels.values() for piece in channel.pieces)
        entry.format, entry.damaged = reader.name, file.damaged

    if messages and job.splits_by_folder and not split:
        raise MarsError(f"{file.path} lies beside the folders that give the splits. Move it into one, or give --split.")
    if not task.share.number:
        result.advice = _explain(file, entry, messages)
    if result.notes or result.advice:
        entry.key = ""  # so that a rebuild gives the note again
    entry.dropped_lines = +file.dropped
    return result


def _logs_within_limits(reader: Reader, file: LogFile) -> Iterator[Log]:
    for log in reader.read(file):
        if not file.options.takes_day(log.day):
            file.dropped["on a day not asked for"] += len(log.messages)
            log = replace(log, messages=[])
        if too_long := [message.line for message in log.messages if len(message.text) > MAX_LINE_CHARACTERS]:
            raise MarsError(
                f"{file.path}, message {too_long[0]}, is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Shorten it or move the file away."
            )
        yield log


def _promising_day(judge: Judge, log: Log) -> list[tuple[Judge, Document]]:
    """Nothing, if the judge objects before any look at its text."""
    dropped = judge.outcome.dropped_lines
    messages = without_empty(without_playback(log.messages, dropped), dropped)
    document = Document(log.channel, log.day, messages, log.bystanders)
    if not document:
        return []
    addressed = count_addressed(messages, Roster(document.speakers), irc=True, most=judge.job.options.min_addressed)
    if objection := judge.early_objection(log.channel, addressed):  # spares it the masks
        judge.drop(document, objection)
        return []
    return [(judge, document)]


def _spool(
    job: Job, reader: Reader, file: LogFile, logs: Iterable[Log], number: int, split: str, result: FileResult
) -> None:
    def key_of(log: Log) -> ChannelKey:
        return ChannelKey(log.channel, log.home or str(file.home), reader.name, split)

    for run, spoken in groupby((log for log in logs if log.messages), lambda _: file.run):
        for log, piece in spool.write_logs(spoken, number, run, job.scratch):
            result.channels[key_of(log)].add(Channel(Evidence.of(log, reader.irc), [piece]))
    for key, channel in result.channels.items():
        if is_number(file.stem) and key.name == file.channel:  # tickets/17.csv need not go on from tickets/16.csv
            channel.evidence.keep_people_apart()


def _explain(file: LogFile, entry: FileEntry, messages: int) -> Advice | None:
    """Say why a file gave nothing, and name one whose lines were not understood."""
    not_understood = file.dropped["not understood"]
    if messages:
        if not_understood > MOST_NOT_UNDERSTOOD * messages:
            file.notes.append(f"{entry.name} has {not_understood:,} lines that were not understood. See --format.")
    elif file.skipped:
        entry.skipped = file.skipped
    elif not_understood or (not entry.format and file.head.strip()):
        entry.skipped = UNKNOWN
        return advice(file)
    else:
        entry.skipped = "no text" if file.dropped["no text"] else "empty"
    return None
