"""A build's second step, run by the workers: from a channel's logs to documents, and from a document to samples."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from mars_corpus.channels import spool
from mars_corpus.channels.assembly import assemble
from mars_corpus.channels.stretches import Stretch
from mars_corpus.documents import languages
from mars_corpus.documents.document import Document, finish, with_masks
from mars_corpus.documents.pseudonyms import pseudonymize
from mars_corpus.documents.sources import Source, source_for
from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.inventory import Counts, DocumentSummary, Outcome
from mars_corpus.pipeline.job import Job
from mars_corpus.readers import reader_named
from mars_corpus.samples.drawing import Draw, draw_samples
from mars_corpus.samples.shards import ScratchRow, set_aside
from mars_corpus.support.files import digest_of

Sampled = tuple[Document, Draw]
IN_DROPPED_DOCUMENT = "in a dropped document"


def documents_of(job: Job, stretch: Stretch, dropped: Counter[str], addresses: bool = True) -> Iterator[Document]:
    logs = spool.read_logs(stretch.channel.name, stretch.pieces)
    irc = reader_named(stretch.channel.format, job.readers).irc
    for document in assemble(logs, irc, job.options.min_addressed, dropped):
        yield finish(document, irc) if addresses else with_masks(document)


def sample_stretches(job: Job, stretches: Sequence[Stretch]) -> tuple[Outcome, list[ScratchRow]]:
    outcome = Outcome()
    sampled: list[Sampled] = []
    for stretch in stretches:
        source = source_for(stretch.channel.format, job.options.source)
        for document in documents_of(job, stretch, outcome.dropped_lines):
            sampled += sample_document(job, document, source, outcome)
    name = digest_of([str(stretches[0].pieces[0])])
    return outcome, set_aside(sampled, job.scratch / f"{name}.arrow")


def sample_document(job: Job, document: Document, source: Source, outcome: Outcome) -> list[Sampled]:
    """The document with its samples, or nothing if it is dropped. Either way `outcome` hears of it."""
    options = job.options
    if job.takedown:
        document = job.takedown.apply(document, outcome.dropped_lines)
    language, reason = _language_and_objection(document, source, options)
    if reason:
        return drop(document, reason, outcome)

    said = [message.speaker for message in document.messages] + document.texts
    content = hashlib.sha256("\0".join(said).encode()).hexdigest()[:24]
    if options.pseudonymize:
        document = pseudonymize(document, language)
    outcome.dropped_samples.append(Counter())
    draw = draw_samples(document, options, outcome.dropped_samples[-1])
    outcome.documents.append(DocumentSummary(document.name, language, content, _counts(document, draw)))
    return [(document, draw)]


def early_objection(channel: str, addressed: int, source: Source, options: BuildOptions) -> str:
    """A reason to drop a document that needs no look at its text, or empty."""
    if addressed < options.min_addressed:
        return f"fewer than {options.min_addressed} addressed messages"
    possible = source.languages_of(channel)
    if possible and set(possible).isdisjoint(options.languages):
        return f"language not asked for ({possible[0]})"
    return ""


def drop(document: Document, reason: str, outcome: Outcome) -> list[Sampled]:
    outcome.dropped_documents[reason] += 1
    outcome.dropped_lines[IN_DROPPED_DOCUMENT] += len(document)
    return []


def _language_and_objection(document: Document, source: Source, options: BuildOptions) -> tuple[str, str]:
    """The objection is the reason to drop the document, or empty."""
    addressed = len([message for message in document.messages if message.addressee])
    if objection := early_objection(document.channel, addressed, source, options):
        return "", objection
    texts = [message.text for message in document.messages if not message.bot]
    language = languages.detect(texts)
    if not language:
        return "", "language unclear"
    if not languages.script_fits(texts, language):
        return language, "script does not fit the language"
    if language not in (source.languages_of(document.channel) or [language]):
        return language, "language does not fit the channel"
    return language, "" if language in options.languages else f"language not asked for ({language})"


def count_words(texts: Sequence[str]) -> int:
    """What spaces, tabs and line ends separate. It makes no string of each word, as `split` would."""
    is_space = np.frombuffer(" ".join(["", *texts]).encode(), np.uint8) <= ord(" ")
    return int(np.count_nonzero(is_space[:-1] & ~is_space[1:]))


def _counts(document: Document, draw: Draw) -> Counts:
    texts = document.texts
    lengths = np.fromiter(map(len, texts), np.int64)
    longer_by = lengths[draw.position] - lengths[draw.false[:, 0]]
    longer_wins = np.where(longer_by == 0, draw.label_2 == 0, longer_by > 0)  # a tie goes to the first candidate
    return Counts(
        documents=1,
        messages=len(document),
        words=count_words(texts),
        agents=len(document.speakers),
        samples=len(draw.position),
        addressee_in_context=int(draw.addressee_in_context.sum()),
        false_in_context=int(draw.false_in_context.sum()),
        longer_wins=int(longer_wins.sum()),
    )
