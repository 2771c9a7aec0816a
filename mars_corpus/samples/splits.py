"""Which split each document of one language goes to."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate

from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.release.schema import SPLITS
from mars_corpus.support.files import digest_of


def assign_splits(names: Iterable[str], with_samples: Collection[str], options: BuildOptions) -> dict[str, str]:
    if options.split_at:
        return {name: SPLITS[bisect_right(options.split_at, _day(name))] for name in names}

    points = {name: int(digest_of([options.seed, "split", name])[:12], 16) / 16**12 * 100 for name in names}
    bounds = list(accumulate(options.split))[:2]
    splits = {name: SPLITS[bisect_right(bounds, point)] for name, point in points.items()}
    if len(with_samples) >= len(SPLITS):
        members = {split: [name for name in with_samples if splits[name] == split] for split in SPLITS}
        for split, share in reversed(list(zip(SPLITS, options.split, strict=True))):
            if share and not members[split]:
                donor = members["train"] if len(members["train"]) > 1 else max(members.values(), key=len)
                donor.remove(moved := max(donor, key=points.__getitem__))
                splits[moved] = split
    return splits


def _day(name: str) -> str:
    day = name.partition("/")[0]
    if day == "undated":
        raise MarsError(
            f"--split-at needs dates, and {name} has none. Put YYYY-MM-DD in its file name, or use --split."
        )
    return day
