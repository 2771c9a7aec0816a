"""Which split each document of one language goes to."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate

from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.release.schema import SPLITS
from mars_corpus.support.files import digest_of

SPLIT_FOLDERS = {"train": "train", "test": "test"} | dict.fromkeys(("validation", "valid", "val", "dev"), "validation")


def is_split_into_folders(files: Iterable[str]) -> bool:
    """Whether the folders at the top of these files' names are train, validation or test, and no others."""
    splits = {SPLIT_FOLDERS.get(name.partition("/")[0].lower()) for name in files if "/" in name}
    return None not in splits and "train" in splits and len(splits) > 1


def split_of_folder(file: str) -> str:
    """Empty for a file that lies beside the folders."""
    return SPLIT_FOLDERS.get(file.partition("/")[0].lower(), "")


def own_split(name: str, options: BuildOptions) -> str:
    """A document's split, unless it is moved to fill an empty one."""
    if options.split_at:
        return SPLITS[bisect_right(options.split_at, _day(name))]
    return SPLITS[bisect_right(list(accumulate(options.shares))[:2], _point(name, options.seed))]


def assign_splits(names: Iterable[str], with_samples: Collection[str], options: BuildOptions) -> dict[str, str]:
    splits = {name: own_split(name, options) for name in names}
    if not options.split_at and len(with_samples) >= len(SPLITS):
        members = {split: [name for name in with_samples if splits[name] == split] for split in SPLITS}
        for split, share in reversed(list(zip(SPLITS, options.shares, strict=True))):
            if share and not members[split]:
                donor = members["train"] if len(members["train"]) > 1 else max(members.values(), key=len)
                donor.remove(moved := max(donor, key=lambda name: _point(name, options.seed)))
                splits[moved] = split
    return splits


def _point(name: str, seed: int) -> float:
    return int(digest_of([seed, "split", name])[:12], 16) / 16**12 * 100


def _day(name: str) -> str:
    day = name.partition("/")[0]
    if day == "undated":
        raise MarsError(
            f"--split-at needs dates, and {name} has none. Put YYYY-MM-DD in its file name, or use --split."
        )
    return day
