"""The first half of a build, run by the workers: from files to sampled documents, set aside on disk."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mars_corpus.documents import languages, people
from mars_corpus.documents.document import Document, make_document
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.inventory import EXCLUDED, UNKNOWN, Earlier, Entry, Found
from mars_corpus.readers import LogFile, Reader, choose_reader
from mars_corpus.readers.sources import Source, source_for
from mars_corpus.samples.drawing import Draw, draw_samples
from mars_corpus.samples.shards import ScratchRow, set_aside
from mars_corpus.support.files import digest_of

BATCH_BYTES, BATCH_FILES = 2**19, 64


@dataclass(frozen=True)
class Job:
    """What every worker of a build knows."""

    root: Path
    scratch: Path
    options: BuildOptions
    readers: Sequence[Reader]
    rules: str  # a digest of the code and of the options that bear on one file

    def file(self, name: str) -> LogFile:
        return LogFile(self.root / name, self.options.encoding, self.options.include_private)


def batches(files: Iterable[tuple[str, int]], earlier: Earlier) -> Iterator[list[tuple[str, Entry | None]]]:
    batch, weight = [], 0
    for name, size in files:
        batch.append((name, earlier.entry(name)))
        weight += size
        if weight >= BATCH_BYTES or len(batch) >= BATCH_FILES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def survey(job: Job, batch: Sequence[tuple[str, Entry | None]]) -> list[tuple[Entry, ScratchRow | None]]:
    """Each file's entry and the place of its first document. An earlier entry that still holds has no place."""
    aside = job.scratch / f"{digest_of([name for name, _ in batch])}.arrow"
    results: list[tuple[Entry, ScratchRow | None]] = []
    sampled: list[tuple[Document, Draw]] = []
    for name, earlier in batch:
        file = job.file(name)
        sha256 = file.digest()
        if earlier and earlier.key == _key(job, file, sha256, {key: file.fact(key) for key in earlier.consulted}):
            results.append((earlier, None))
            continue
        entry, place = Entry(name, sha256=sha256), ScratchRow(aside, len(sampled))
        sampled += _read(job, file, entry)
        entry.consulted = file.consulted
        entry.key = _key(job, file, sha256, file.consulted)
        results.append((entry, place))
    if sampled:
        set_aside(sampled, aside)
    return results


def _key(job: Job, file: LogFile, sha256: str, consulted: dict[str, str]) -> str:
    return digest_of([job.rules, sha256, file.name, file.day, consulted])[:32]


def _read(job: Job, file: LogFile, entry: Entry) -> list[tuple[Document, Draw]]:
    options = job.options
    reader = choose_reader(file, options.format, job.readers)
    if not reader:
        file.check_encoding(has_messages=False)
        entry.skipped = "attachment" if file.is_attachment else UNKNOWN if file.text.strip() else "empty"
        return []

    source = source_for(reader.name, options.source)
    sampled = []
    dropped: Counter[str] = Counter()
    for log in reader.read(file):
        document = make_document(log, source, file.dropped)
        if not document:
            continue
        if options.exclude_nicks:
            before, document = len(document), people.exclude(document, options.exclude_nicks)
            file.dropped[EXCLUDED] += before - len(document)
        language, reason = _admit(document, source, options)
        if reason:
            dropped[reason] += 1
            file.dropped["in a dropped document"] += len(document)
            continue
        document = people.mask_document(document)
        content = hashlib.sha256(
            "\0".join([message.speaker for message in document.messages] + document.texts).encode()
        ).hexdigest()[:24]
        if options.pseudonymize:
            document = people.mask_document(people.pseudonymize(document))
        dropped_samples: Counter[str] = Counter()
        draw = draw_samples(document, options, dropped_samples)
        entry.documents.append(Found(document.name, language, content, _counts(document, draw), dict(dropped_samples)))
        sampled.append((document, draw))

    entry.format, entry.dropped_lines, entry.dropped_documents = reader.name, dict(+file.dropped), dict(dropped)
    entry.damaged = file.check_encoding(has_messages=bool(sampled or dropped))
    if not sampled and not dropped:
        understood = not file.dropped["not understood"] or set(+file.dropped) - {"not understood", "blank"}
        entry.skipped = file.skipped or ("no text" if file.dropped["no text"] else "empty" if understood else UNKNOWN)
    return sampled


def _admit(document: Document, source: Source, options: BuildOptions) -> tuple[str, str]:
    """The document's language, and the reason to drop it if there is one."""
    if sum(bool(message.addressee) for message in document.messages) < options.min_addressed:
        return "", f"fewer than {options.min_addressed} addressed messages"
    texts = [message.text for message in document.messages if not message.bot]
    language = languages.detect(texts)
    if not language:
        return "", "language unclear"
    if not languages.script_fits(texts, language):
        return language, "script does not fit the language"
    if not source.allows(document.channel, language):
        return language, "language does not fit the channel"
    return language, "" if language in options.languages else f"language not asked for ({language})"


def _counts(document: Document, draw: Draw) -> dict[str, int]:
    lengths = np.fromiter(map(len, document.texts), np.int64)
    longer = np.sign(lengths[draw.position] - lengths[draw.false[:, 0]])
    return {
        "documents": 1,
        "messages": len(document),
        "words": len(" ".join(document.texts).split()),
        "agents": len({message.speaker for message in document.messages}),
        "samples": len(draw.position),
        "addressee_in_context": int(draw.addressee_in_context.sum()),
        "false_in_context": int(draw.false_in_context.sum()),
        "longer_wins": int(np.where(longer == 0, draw.label_2 == 0, longer > 0).sum()),
    }
