"""Which documents go into which shard. Shards fill in order of date, so a new day changes only the last ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mars_corpus.options import BuildOptions
from mars_corpus.pipeline.account import Account
from mars_corpus.pipeline.inventory import COUNTS, Entry
from mars_corpus.release.schema import SPLITS
from mars_corpus.samples.splits import assign_splits
from mars_corpus.support.files import digest_of

SHARD_MESSAGES = 100_000


class Kept(NamedTuple):
    name: str
    file: str
    file_key: str
    position: int  # among its file's documents
    counts: tuple[int, ...]  # in the order of COUNTS: a tuple, because an archive has 200,000 of these

    def count_of(self, what: str) -> int:
        return self.counts[COUNTS.index(what)]


@dataclass
class Bundle:
    """The documents of one shard."""

    language: str
    split: str
    number: int
    names: list[str] = field(default_factory=list)
    documents: list[Kept] = field(default_factory=list)
    messages: int = 0

    @property
    def key(self) -> str:
        origins = [(document.file_key, document.position) for document in self.documents]
        return digest_of([self.language, self.split, self.number, self.names, origins])[:32]


class Plan:
    def __init__(self, options: BuildOptions, account: Account) -> None:
        self.options, self.account = options, account
        self.kept: dict[str, list[Kept]] = defaultdict(list)
        self.contents: set[str] = set()

    def add(self, entry: Entry) -> None:
        self.account.add_file(entry)
        for position, found in enumerate(entry.documents):
            if found.content in self.contents:
                self.account.add_duplicate(found)
                continue
            self.contents.add(found.content)
            self.account.add_document(found)
            counts = tuple(found.counts[name] for name in COUNTS)
            self.kept[found.language].append(Kept(found.name, entry.name, entry.key, position, counts))

    def bundles(self) -> Iterator[Bundle]:
        """Two different logs of one channel and day may overlap, so they share a split; the second is `name~2`."""
        taken: Counter[str] = Counter()
        for language in self.options.languages:
            documents = sorted(self.kept[language])
            with_samples = {document.name for document in documents if document.count_of("samples")}
            splits = assign_splits((document.name for document in documents), with_samples, self.options)
            for split in SPLITS:
                bundle = Bundle(language, split, 0)
                for document in (document for document in documents if splits[document.name] == split):
                    if bundle.messages >= SHARD_MESSAGES:
                        yield bundle
                        bundle = Bundle(language, split, bundle.number + 1)
                    taken[document.name] += 1
                    bundle.names.append(
                        document.name + (f"~{taken[document.name]}" if taken[document.name] > 1 else "")
                    )
                    bundle.documents.append(document)
                    bundle.messages += document.count_of("messages")
                    self.account.statistics[language][split].update(dict(zip(COUNTS, document.counts, strict=True)))
                if bundle.documents:
                    yield bundle
