"""Which documents go into which shard. Shards fill in order of date, so a new day changes only the last ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mars_corpus.options import PAPER_LANGUAGES, BuildOptions
from mars_corpus.pipeline.account import Account
from mars_corpus.pipeline.inventory import Counts, DocumentSummary, Outcome
from mars_corpus.pipeline.sampling import sample_alone
from mars_corpus.readers.folders import InputFile
from mars_corpus.release.schema import MIXED, SPLITS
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


class _Kept(NamedTuple):
    summary: DocumentSummary
    dropped_samples: Mapping[str, int]
    row: ScratchRow | None
    site_day: SiteDay | None


class Plan:
    def __init__(self, options: BuildOptions, account: Account) -> None:
        self.options, self.account = options, account
        self.unconfirmed_channels: set[str] = set()
        self._kept: dict[str, list[_Kept]] = defaultdict(list)  # by language
        self._contents: set[str] = set()
        self._has_site_days = False

    @property
    def languages(self) -> list[str]:
        """Those that were asked for. By default the paper's if there are days of the site, and all that were found."""
        if self.options.languages:
            return list(self.options.languages)
        papers = [language for language in PAPER_LANGUAGES if self._has_site_days or language in self._kept]
        return papers + sorted(self._kept.keys() - papers - {MIXED})

    def add(self, outcome: Outcome, rows: Sequence[ScratchRow], site_day: SiteDay | None = None) -> None:
        self._has_site_days |= bool(site_day)
        for at, document in enumerate(outcome.documents):
            if document.content in self._contents:
                self.account.add_duplicate(document)
                continue
            self._contents.add(document.content)
            if document.unconfirmed_channel:
                self.unconfirmed_channels.add(document.unconfirmed_channel)
            kept = _Kept(document, outcome.dropped_samples[at], rows[at] if rows else None, site_day)
            self._kept[document.language].append(kept)

    def shards(self) -> Iterator[PlannedShard]:
        """Two different logs of one channel and day may overlap, so they share a split; the second is `name~2`."""
        taken: Counter[str] = Counter()
        for language in (*self.languages, MIXED):
            for split, documents in self._by_split(language).items():
                shard, messages = PlannedShard(language, split, 0), 0
                contents = {kept.summary.content for kept in documents}
                for kept in documents:
                    if messages >= SHARD_MESSAGES:
                        yield shard
                        shard, messages = PlannedShard(language, split, shard.number + 1), 0
                    if not contents.issuperset(kept.summary.follows):
                        kept = self._without_lead_in(kept)
                    name, counts = kept.summary.name, kept.summary.counts
                    taken[name] += 1
                    name = f"{name}~{taken[name]}" if taken[name] > 1 else name
                    shard.documents.append(PlannedDocument(name, counts, kept.row, kept.site_day))
                    messages += counts.messages
                    self.account.add_document(kept.summary, split, kept.dropped_samples)
                if shard.documents:
                    yield shard

    def _by_split(self, language: str) -> dict[str, list[_Kept]]:
        documents = sorted(self._kept.get(language, ()), key=lambda kept: kept.summary.name)
        free = [kept.summary for kept in documents if not kept.summary.given_split]
        with_samples = {summary.name for summary in free if summary.counts.samples}
        splits = assign_splits((summary.name for summary in free), with_samples, self.options)
        by_split: dict[str, list[_Kept]] = {split: [] for split in SPLITS}
        for kept in documents:
            by_split[kept.summary.given_split or splits[kept.summary.name]].append(kept)
        return by_split

    def _without_lead_in(self, kept: _Kept) -> _Kept:
        """For a document that ends up apart from those before it, as when one of them fills an empty split."""
        assert kept.row
        row, counts, dropped = sample_alone(kept.row, self.options)
        return _Kept(kept.summary._replace(counts=counts), dropped, row, None)
