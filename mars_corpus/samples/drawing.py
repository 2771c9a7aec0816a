"""Which messages of a document are samples, and their candidate responses, as positions in the document."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mars_corpus.documents.document import Document
from mars_corpus.options import BuildOptions
from mars_corpus.support.files import digest_of

FALSE_RESPONSES = 9


@dataclass
class Draw:
    at: np.ndarray  # [samples] the true response
    agents_so_far: np.ndarray  # [samples]
    reachable: np.ndarray  # [samples] whether the addressee speaks in the context
    false: np.ndarray  # [samples, 9] in the order drawn; the first is the false response at |R| = 2
    label_2: np.ndarray  # [samples]
    label_10: np.ndarray  # [samples]
    in_context: np.ndarray  # [samples] whether a false response has the text of a context message


def text_key(text: str) -> str:
    """Equal for texts that differ only in case and spacing."""
    return "".join(text.replace(" ", "").casefold().split())


def draw_samples(document: Document, options: BuildOptions, dropped: Counter[str]) -> Draw:
    """Counts the addressed messages that give no sample in `dropped`."""
    hard = options.protocol == "hard"
    at, agents, distance = _find_samples(document, hard, dropped).T

    numbers: dict[str, int] = {}
    keys = np.array([numbers.setdefault(key, len(numbers)) for key in text_key("\0".join(document.texts)).split("\0")])
    pool = np.arange(len(document))
    if hard:
        pool = pool[
            [
                bool(to) and by not in document.bots
                for by, to in zip(document.speakers, document.addressees, strict=True)
            ]
        ]
    context = keys[np.maximum(at[:, None] - np.arange(1, options.context + 1), 0)]
    barred = np.column_stack([keys[at], context]) if hard else keys[at, None]

    random = np.random.default_rng(int(digest_of([options.seed, document.name]), 16))
    false, enough = draw_distinct(pool, keys, barred, FALSE_RESPONSES, random)
    if short := int((~enough).sum()):
        dropped["fewer than 9 different false responses"] += short
    labels = (random.random((2, len(at))) * [[2], [10]]).astype(np.int64)
    in_context = (keys[false][:, :, None] == context[:, None]).any((1, 2))
    columns = at, agents, distance <= options.context, false, *labels, in_context
    return Draw(*(column[enough] for column in columns))


def draw_distinct(
    pool: np.ndarray, keys: np.ndarray, barred: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `barred` keys, draw `count` of `pool` uniformly, no two with one key and none barred.

    Returns the draws [rows, count] and which rows had enough to draw from. With the pool sorted by key, each key is
    an interval: a draw is made in what remains and shifted past the closed intervals, so nothing is ever rejected.
    """
    pool = pool[np.argsort(keys[pool], kind="stable")]
    sizes = np.bincount(keys[pool], minlength=keys.max() + 2)  # the last key is empty, and pads the rows
    starts = np.cumsum(sizes) - sizes
    barred = np.sort(barred, 1)
    barred[:, 1:][barred[:, 1:] == barred[:, :-1]] = len(sizes) - 1
    enough = np.count_nonzero(sizes) - np.count_nonzero(sizes[barred], 1) >= count
    barred = barred[enough]
    drawn = np.zeros((len(enough), count), np.int64)
    for turn, uniform in enumerate(random.random((count, len(barred)))):
        barred.sort(1)
        widths = sizes[barred]
        closed = widths.cumsum(1)
        place = (uniform * (len(pool) - closed[:, -1])).astype(np.int64)
        passed = starts[barred] - (closed - widths) <= place[:, None]
        drawn[enough, turn] = chosen = pool[place + (widths * passed).sum(1)]
        barred = np.concatenate([barred, keys[chosen, None]], 1)
    return drawn, enough


def _find_samples(document: Document, hard: bool, dropped: Counter[str]) -> np.ndarray:
    """Rows of: position, speakers so far, messages since the addressee last spoke."""
    found = []
    last: dict[str, int] = {}
    for at, (speaker, addressee) in enumerate(zip(document.speakers, document.addressees, strict=True)):
        last[speaker] = at
        if addressee is None:
            continue
        if addressee == speaker:
            dropped["addressed to its own speaker"] += 1
        elif addressee not in last:
            dropped["addressee has not spoken yet"] += 1
        elif hard and speaker in document.bots:
            dropped["said by a bot"] += 1
        else:
            found.append((at, len(last), at - last[addressee]))
    return np.array(found, np.int64).reshape(-1, 3)
