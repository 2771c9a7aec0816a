"""Which documents go into which shard. Shards fill in order of date, so a new day changes only the last ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.account import Account
from mars_corpus.pipeline.inventory import Counts, Outcome
from mars_corpus.readers.folders import InputFile
from mars_corpus.release.schema import SPLITS
from mars_corpus.samples.shards import ScratchRow
from mars_corpus.samples.splits import assign_splits
from mars_corpus.support.files import digest_of

SHARD_MESSAGES = 100_000


class SiteDay(NamedTuple):
    """A file that is one document, so that an unchanged one need not be read again."""

    where: InputFile
    key: str


class PlannedDocument(NamedTuple):
    name: str
    counts: Counts
    row: ScratchRow | None  # None if this build has not read its file
    site_day: SiteDay | None


@dataclass
class PlannedShard:
    language: str
    split: str
    number: int
    documents: list[PlannedDocument] = field(default_factory=list)

    @property
    def messages(self) -> int:
        return sum(document.counts.messages for document in self.documents)

    @property
    def key(self) -> str | None:
        """Equal keys mean equal shards. Only the site's days have one."""
        keys = [(document.name, document.site_day.key) for document in self.documents if document.site_day]
        if len(keys) < len(self.documents):
            return None
        return digest_of([self.language, self.split, self.number, keys])[:32]


class Plan:
    def __init__(self, options: BuildOptions, account: Account) -> None:
        self.options, self.account = options, account
        self.documents: dict[str, list[PlannedDocument]] = defaultdict(list)  # by language
        self._contents: set[str] = set()

    def add(self, outcome: Outcome, rows: Sequence[ScratchRow], site_day: SiteDay | None = None) -> None:
        for at, document in enumerate(outcome.documents):
            if document.content in self._contents:
                self.account.add_duplicate(document)
                continue
            self._contents.add(document.content)
            self.account.add_document(document, outcome.dropped_samples[at])
            planned = PlannedDocument(document.name, document.counts, rows[at] if rows else None, site_day)
            self.documents[document.language].append(planned)

    def shards(self) -> Iterator[PlannedShard]:
        """Two different logs of one channel and day may overlap, so they share a split; the second is `name~2`."""
        taken: Counter[str] = Counter()
        for language in self.options.languages:
            documents = sorted(self.documents[language], key=lambda document: document.name)
            with_samples = {document.name for document in documents if document.counts.samples}
            splits = assign_splits((document.name for document in documents), with_samples, self.options)
            for split in SPLITS:
                shard, messages = PlannedShard(language, split, 0), 0
                for document in (document for document in documents if splits[document.name] == split):
                    if messages >= SHARD_MESSAGES:
                        yield shard
                        shard, messages = PlannedShard(language, split, shard.number + 1), 0
                    taken[document.name] += 1
                    if taken[document.name] > 1:
                        document = document._replace(name=f"{document.name}~{taken[document.name]}")
                    shard.documents.append(document)
                    messages += document.counts.messages
                    self.account.statistics[language][split].update(document.counts._asdict())
                if shard.documents:
                    yield shard
