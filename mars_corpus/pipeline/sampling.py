"""A build's second step, run by the workers: from a channel's logs to documents, and from a document to samples."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mars_corpus.channels import spool
from mars_corpus.channels.assembly import assemble
from mars_corpus.channels.stretches import Stretch
from mars_corpus.documents import languages
from mars_corpus.documents.document import Document, finish, with_masks, with_phone_masks
from mars_corpus.documents.masks import MASK
from mars_corpus.documents.mixing import message_language, two_languages
from mars_corpus.documents.pseudonyms import pseudonymize
from mars_corpus.documents.sources import Source, source_for
from mars_corpus.messages import Message
from mars_corpus.options import PAPER_LANGUAGES, BuildOptions
from mars_corpus.pipeline.inventory import Counts, DocumentSummary, Outcome
from mars_corpus.pipeline.job import Job
from mars_corpus.readers import reader_named
from mars_corpus.release.schema import MIXED
from mars_corpus.samples.drawing import AT_ONCE, Chat, Sampled, draw_samples
from mars_corpus.samples.shards import ScratchRow, corpus_table, documents_in, gather, set_aside
from mars_corpus.samples.splits import own_split
from mars_corpus.support.batches import batches
from mars_corpus.support.characters import code_points
from mars_corpus.support.files import digest_of

IN_DROPPED_DOCUMENT = "in a dropped document"


class Admitted(NamedTuple):
    chat: Chat
    summary: DocumentSummary  # as yet without its counts
    outcome: Outcome


def documents_of(job: Job, stretch: Stretch, dropped: Counter[str], addresses: bool = True) -> Iterator[Document]:
    logs = spool.read_logs(stretch.channel.name, stretch.pieces)
    irc = reader_named(stretch.channel.format, job.readers).irc
    recent: list[Message] = []
    for document in assemble(logs, irc, job.options.min_addressed, dropped):
        if not addresses:
            yield with_masks(document)
            continue
        # Those who spoke just before the document can be addressed in it, so each stands in with an empty message.
        present = [Message(0, "", speaker, "") for speaker in dict.fromkeys(message.speaker for message in recent)]
        document = finish(replace(document, messages=present + document.messages), irc)
        document = replace(document, messages=document.messages[len(present) :])
        recent = (recent + document.messages)[-job.options.context :]
        yield document


def sample_stretches(job: Job, stretches: Sequence[Stretch]) -> tuple[Outcome, list[ScratchRow]]:
    """Each step takes a few documents at a time, so that its code and their messages stay in the processor's cache."""
    outcome, rows, name = Outcome(), [], digest_of([str(stretches[0].pieces[0])])
    admitted = (one for stretch in stretches for one in _admitted_of(job, stretch, outcome))
    for number, some in enumerate(batches(admitted, lambda one: len(one.chat.document), AT_ONCE)):
        rows += sample(some, job.options, job.scratch / f"{name}-{number}.arrow")
    return outcome, rows


def _admitted_of(job: Job, stretch: Stretch, outcome: Outcome) -> Iterator[Admitted]:
    source = source_for(stretch.channel.format, job.options.source)
    judge = Judge(job, source, outcome, job.options.languages, stretch.channel.given_split, stretch.is_public)
    for some in batches(documents_of(job, stretch, outcome.dropped_lines), len, AT_ONCE):
        yield from [one for document in some for one in judge.admit(document)]


def sample(admitted: Sequence[Admitted], options: BuildOptions, path: Path) -> list[ScratchRow]:
    """Draws each one's samples, tells its outcome of them, and sets it aside in `path`."""
    sampled = draw_samples([one.chat for one in admitted], options)
    for (_, summary, outcome), one in zip(admitted, sampled, strict=True):
        outcome.documents.append(summary._replace(counts=_counts(one)))
        outcome.dropped_samples.append(one.dropped)
    return set_aside(sampled, path)


class Judge:
    """Takes one channel's documents in order, and admits each, or else tells `outcome` why not."""

    def __init__(
        self, job: Job, source: Source, outcome: Outcome, wanted: Sequence[str], given_split: str, is_public: bool
    ) -> None:
        """`wanted` holds the languages to keep, and is empty for all."""
        self.job, self.source, self.outcome = job, source, outcome
        self.wanted, self.given_split, self.is_public = wanted, given_split, is_public
        self._recent: list[tuple[str, Message]] = []  # the last messages, each after its document's `content`
        self._recent_place = ("", "")  # their language and split

    @classmethod
    def of_the_site(cls, job: Job, source: Source, outcome: Outcome, given_split: str) -> "Judge":
        return cls(job, source, outcome, job.options.languages or PAPER_LANGUAGES, given_split, is_public=True)

    def admit(self, document: Document) -> list[Admitted]:
        """The document, or nothing. It is judged before a takedown, which must cost no one else."""
        options = self.job.options
        spoken, objection = self._languages_and_objection(document)
        if objection:
            return self.drop(document, objection)
        language = next((one for one in spoken if one != "en"), "en")  # the rules for names know English as well
        config = language if len(spoken) == 1 else MIXED
        if self.job.takedown:
            document = self.job.takedown.apply(document, self.outcome.dropped_lines, language)
        if not document:
            return self.drop(document, "only excluded people speak")

        said = [message.speaker for message in document.messages] + document.texts
        content = hashlib.sha256("\0".join(said).encode()).hexdigest()[:24]
        if options.pseudonymize:
            document = pseudonymize(document, language)
        document = reduce(with_phone_masks, spoken, document)
        follows, lead_in = self._lead_in(document, config, content)
        unconfirmed = "" if self.is_public else document.channel
        days = [day for day in (document.day, document.messages[-1].day) if day]
        summary = DocumentSummary(
            document.name, config, content, Counts(), self.given_split, follows, unconfirmed, days
        )
        return [Admitted(Chat(document, lead_in), summary, self.outcome)]

    def early_objection(self, channel: str, addressed: int) -> str:
        """A reason to drop a document that needs no look at its text, or empty."""
        if addressed < self.job.options.min_addressed:
            return f"fewer than {self.job.options.min_addressed} addressed messages"
        possible = self.source.languages_of(channel)
        if possible and self.wanted and set(possible).isdisjoint(self.wanted):
            return f"language not asked for ({possible[0]})"
        return ""

    def drop(self, document: Document, reason: str) -> list[Admitted]:
        self.outcome.dropped_documents[reason] += 1
        self.outcome.dropped_lines[IN_DROPPED_DOCUMENT] += len(document)
        self._recent = []
        return []

    def _languages_and_objection(self, document: Document) -> tuple[list[str], str]:
        """Its one or two languages, the most used first. The objection is the reason to drop it, or empty."""
        addressed = len([message for message in document.messages if message.addressee])
        if objection := self.early_objection(document.channel, addressed):
            return [], objection
        language, is_sure, fits_script = languages.detect(document.turns)
        if not is_sure or not fits_script:
            if both := self._two_wanted_languages(document):
                return both, ""
            return [], "script does not fit the language" if is_sure else "language unclear"
        if language not in (self.source.languages_of(document.channel) or [language]):
            return [], "language does not fit the channel"
        return [language], "" if language in (self.wanted or [language]) else f"language not asked for ({language})"

    def _two_wanted_languages(self, document: Document) -> list[str]:
        """Those of a mixed document, if both are wanted and fit its channel. Otherwise none."""
        both = two_languages(message_language(message.text) for message in document.messages if not message.bot)
        limits = filter(None, (self.wanted, self.source.languages_of(document.channel)))
        return both if all(set(both) <= set(allowed) for allowed in limits) else []

    def _lead_in(self, document: Document, config: str, content: str) -> tuple[list[str], list[Message]]:
        """The documents just before this one in its language and split, and their last messages.

        Pseudonyms, and labels such as `<phone>1`, mean someone else in each document, so they end a context.
        """
        options = self.job.options
        place = config, self.given_split or own_split(document.name, options)
        earlier = self._recent if place == self._recent_place else []
        names = " ".join(f"{message.speaker} {message.addressee}" for _, message in earlier)
        if options.pseudonymize or MASK.search(names):
            earlier = []
        own = [(content, message) for message in document.messages[-options.context :]]
        self._recent, self._recent_place = (earlier + own)[-options.context :], place
        return list(dict.fromkeys(content for content, _ in earlier)), [message for _, message in earlier]


def sample_alone(row: ScratchRow, options: BuildOptions) -> tuple[ScratchRow, Counts, Counter[str]]:
    """Draw the samples of a document that was set aside again, without its lead-in. With those that were dropped."""
    (sampled,) = draw_samples(map(Chat, documents_in(corpus_table(gather([""], [row])))), options)
    (alone,) = set_aside([sampled], Path(f"{row.file}-{row.row}"))
    return alone, _counts(sampled), sampled.dropped


def count_words(texts: Sequence[str]) -> int:
    """What spaces, tabs and line ends separate. It makes no string of each word, as `split` would."""
    is_space = code_points(" ".join(["", *texts])) <= ord(" ")
    return int(np.count_nonzero(is_space[:-1] & ~is_space[1:]))


def _counts(sampled: Sampled) -> Counts:
    (document, lead_in), draw, _ = sampled
    texts = document.texts
    lengths = np.fromiter(map(len, [message.text for message in lead_in] + texts), np.int64)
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
