"""Which messages of a document are samples, and their candidate responses, as positions in the document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mars_corpus.documents.document import Document
from mars_corpus.messages import Message
from mars_corpus.options import BuildOptions
from mars_corpus.release.schema import text_key
from mars_corpus.support.characters import CharacterTable
from mars_corpus.support.files import digest_of

FALSE_RESPONSES = 9
# Texts with one `text_key` have one sum of these, and most other texts differ in it.
KEY_WEIGHTS = CharacterTable(lambda character: sum(hash(letter) % 2**29 for letter in text_key(character)))


class Draw(NamedTuple):
    """A document's samples. Each array has one row a sample. Positions count from the start of any lead-in."""

    position: np.ndarray  # of the true response
    agents_so_far: np.ndarray
    false: np.ndarray  # [samples, 9] positions in the order drawn; the first is the false response at |R| = 2
    label_2: np.ndarray
    label_10: np.ndarray
    addressee_in_context: np.ndarray
    false_in_context: np.ndarray  # whether a false response has the text of a context message


class Sampled(NamedTuple):
    document: Document
    draw: Draw
    lead_in: Sequence[Message] = ()  # the end of the documents before it, with which its first contexts begin


def draw_samples(
    document: Document, options: BuildOptions, dropped: Counter[str], lead_in: Sequence[Message] = ()
) -> Draw:
    """Counts the addressed messages that give no sample in `dropped`."""
    messages, hard = [*lead_in, *document.messages], options.protocol != "paper"
    position, agents_so_far, distance = _find_samples(messages, len(lead_in), hard, dropped).T
    keys = text_numbers([message.text for message in lead_in] + document.texts)
    context = np.maximum(position[:, None] - np.arange(1, options.context + 1), 0)

    if hard:
        pool = np.flatnonzero([bool(message.addressee) and not message.bot for message in messages])
        barred = np.column_stack([position, context])
    else:
        pool = np.arange(len(messages))
        barred = position[:, None]
    pool = pool[pool >= len(lead_in)]

    random = np.random.default_rng(int(digest_of([options.seed, document.name]), 16))
    if options.protocol == "speaker":
        false, enough = _draw_from_own(messages, position, pool, keys, barred, random)
    else:
        false, enough = draw_distinct(pool, keys, keys[barred], FALSE_RESPONSES, random)
    if not enough.all():
        dropped[f"fewer than {FALSE_RESPONSES} different false responses"] += int((~enough).sum())
    label_2 = (2 * random.random(len(position))).astype(np.int64)
    label_10 = (10 * random.random(len(position))).astype(np.int64)
    draw = Draw(
        position=position,
        agents_so_far=agents_so_far,
        false=false,
        label_2=label_2,
        label_10=label_10,
        addressee_in_context=distance <= options.context,
        false_in_context=(keys[false][:, :, None] == keys[context][:, None]).any((1, 2)),
    )
    return Draw(*(column[enough] for column in draw))


def draw_distinct(
    pool: np.ndarray, keys: np.ndarray, barred: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `barred` keys, draw `count` of `pool` uniformly, no two with one key and none barred.

    Returns the draws [rows, count] and which rows had enough to draw from. With the pool sorted by key, each key is
    an interval: a draw is made in what remains and shifted past the closed intervals, so nothing is ever rejected.
    """
    pool = pool[np.argsort(keys[pool], kind="stable")]
    unused_key = keys.max() + 1
    sizes = np.bincount(keys[pool], minlength=unused_key + 1)
    starts = np.cumsum(sizes) - sizes

    barred = np.sort(barred, 1)
    repeated = barred[:, 1:] == barred[:, :-1]
    barred[:, 1:][repeated] = unused_key
    enough = np.count_nonzero(sizes) - np.count_nonzero(sizes[barred], 1) >= count
    barred = np.sort(barred[enough], 1).T

    # [intervals, rows] How wide each closed one is, and how many open places come before it.
    widths, gaps = np.zeros((2, len(barred) + count, barred.shape[1]), np.int64)
    widths[count:] = sizes[barred]
    gaps[count:] = starts[barred] - widths[count:].cumsum(0) + widths[count:]
    remaining = len(pool) - widths.sum(0)

    drawn = np.zeros((len(enough), count), np.int64)
    for turn, uniform in enumerate(random.random((count, len(remaining)))):
        place = (uniform * remaining).astype(np.int64)
        is_passed = gaps <= place
        passed = (widths * is_passed).sum(0)
        drawn[enough, turn] = chosen = pool[place + passed]
        width = sizes[keys[chosen]]
        gaps -= width * ~is_passed
        widths[turn], gaps[turn] = width, starts[keys[chosen]] - passed
        remaining -= width
    return drawn, enough


def _draw_from_own(
    messages: Sequence[Message],
    position: np.ndarray,
    pool: np.ndarray,
    keys: np.ndarray,
    barred: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """As `draw_distinct`, with each sample's pool cut down to its speaker's messages. `barred` holds positions."""
    pools, samples = defaultdict(list), defaultdict(list)
    for at in pool.tolist():
        pools[messages[at].speaker].append(at)
    for row, at in enumerate(position.tolist()):
        samples[messages[at].speaker].append(row)

    false, enough = np.zeros((len(position), FALSE_RESPONSES), np.int64), np.zeros(len(position), bool)
    for speaker, rows in samples.items():
        own = np.array(pools[speaker])
        if len(own) > FALSE_RESPONSES:
            # Numbered afresh, so that the cost follows the speaker's messages and not the document's.
            own_keys = np.unique(keys[np.append(own, barred[rows])], return_inverse=True)[1]
            own_barred = own_keys[len(own) :].reshape(len(rows), -1)
            drawn, enough[rows] = draw_distinct(np.arange(len(own)), own_keys, own_barred, FALSE_RESPONSES, random)
            false[rows] = own[drawn]
    return false, enough


def text_numbers(texts: Sequence[str]) -> np.ndarray:
    """A number for each text, equal where their `text_key`s are. They count up in the order of first appearance."""
    sums = KEY_WEIGHTS.reduced(np.add, texts)
    order = sums.argsort()
    is_repeat = sums[order[1:]] == sums[order[:-1]]
    first = np.arange(len(texts))  # of the texts with each one's key
    first_with: dict[str, int] = {}
    for at in sorted({*order[1:][is_repeat].tolist(), *order[:-1][is_repeat].tolist()}):
        first[at] = first_with.setdefault(text_key(texts[at]), at)
    return (first == np.arange(len(texts))).cumsum()[first] - 1


def _find_samples(messages: Sequence[Message], first: int, hard: bool, dropped: Counter[str]) -> np.ndarray:
    """Rows of: position, speakers so far, messages since the addressee last spoke."""
    samples = []
    last_spoke: dict[str, int] = {}
    for position, message in enumerate(messages):
        last_spoke[message.speaker] = position
        if message.addressee is None or position < first:
            continue
        if message.addressee == message.speaker:
            dropped["addressed to its own speaker"] += 1
        elif message.addressee not in last_spoke:
            dropped["addressee has not spoken yet"] += 1
        elif hard and message.bot:
            dropped["said by a bot"] += 1
        else:
            samples.append((position, len(last_spoke), position - last_spoke[message.addressee]))
    return np.array(samples, np.int64).reshape(-1, 3)
