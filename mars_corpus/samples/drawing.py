"""Which messages of a document are samples, and their candidate responses, as positions in the document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mars_corpus.documents.document import Document
from mars_corpus.messages import Message
from mars_corpus.options import BuildOptions
from mars_corpus.release.schema import text_key
from mars_corpus.samples.pools import Pools
from mars_corpus.support.batches import batches
from mars_corpus.support.characters import CharacterTable
from mars_corpus.support.files import digest_of

FALSE_RESPONSES = 9
AT_ONCE = 2_000  # messages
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


class Chat(NamedTuple):
    document: Document
    lead_in: Sequence[Message] = ()  # the end of the documents before it, with which its first contexts begin

    @property
    def messages(self) -> list[Message]:
        return [*self.lead_in, *self.document.messages]


class Sampled(NamedTuple):
    chat: Chat
    draw: Draw
    dropped: Counter[str]  # the addressed messages that give no sample, by reason


def draw_samples(chats: Iterable[Chat], options: BuildOptions) -> list[Sampled]:
    """Most documents are small, so several are drawn for at once. None bears on another's draw."""
    some_at_a_time = batches(chats, lambda chat: len(chat.document), AT_ONCE)
    return [sampled for some in some_at_a_time for sampled in _draw_together(some, options)]


def _draw_together(chats: Sequence[Chat], options: BuildOptions) -> Iterator[Sampled]:
    dropped = [Counter[str]() for _ in chats]
    found = [_find_samples(chat, options.protocol, reasons) for chat, reasons in zip(chats, dropped, strict=True)]
    owner = np.arange(len(chats)).repeat(list(map(len, found)))
    draw, enough = _draw(chats, owner, np.array(list(chain.from_iterable(found)), np.int64).reshape(-1, 3), options)

    columns = [column[enough] for column in draw]
    bounds = pairwise(owner[enough].searchsorted(np.arange(len(chats) + 1)).tolist())
    for chat, own, reasons, (start, stop) in zip(chats, found, dropped, bounds, strict=True):
        if too_few := len(own) - (stop - start):
            reasons[f"fewer than {FALSE_RESPONSES} different false responses"] += too_few
        yield Sampled(chat, Draw(*(column[start:stop] for column in columns)), reasons)


def _draw(
    chats: Sequence[Chat], owner: np.ndarray, found: np.ndarray, options: BuildOptions
) -> tuple[Draw, np.ndarray]:
    """For the samples that were `found` in their `owner` chats. With which of them had enough to draw from."""
    by_chat = [chat.messages for chat in chats]
    messages, lengths = list(chain.from_iterable(by_chat)), np.array(list(map(len, by_chat)))
    chat_of, starts = np.arange(len(chats)).repeat(lengths), lengths.cumsum() - lengths
    position, agents_so_far, distance = found.T
    true = starts[owner] + position  # among all the `messages`
    context = np.maximum(true[:, None] - np.arange(1, options.context + 1), starts[owner, None])

    keys = text_numbers([message.text for message in messages], chat_of)
    may_be_false = np.arange(len(messages)) >= (starts + [len(chat.lead_in) for chat in chats])[chat_of]
    barred = true[:, None]
    if options.protocol != "paper":
        may_be_false &= [bool(message.addressee) and not message.bot for message in messages]
        barred = np.column_stack([true, context])
    pool_of = _by_speaker(messages, chat_of, true) if options.protocol == "speaker" else chat_of
    pools = Pools(np.flatnonzero(may_be_false), pool_of, keys)
    enough = pools.open_keys(true, barred) >= FALSE_RESPONSES

    randoms = [np.random.default_rng(int(digest_of([options.seed, chat.document.name]), 16)) for chat in chats]
    false = np.zeros((len(true), FALSE_RESPONSES), np.int64)
    false[enough] = pools.draw(true[enough], barred[enough], _uniform(pool_of[true[enough]], owner[enough], randoms))
    for_labels = _uniform(owner, owner, randoms, count=2)
    draw = Draw(
        position=position,
        agents_so_far=agents_so_far,
        false=false - starts[owner, None],
        label_2=(2 * for_labels[0]).astype(np.int64),
        label_10=(10 * for_labels[1]).astype(np.int64),
        addressee_in_context=distance <= options.context,
        false_in_context=(keys[false][:, :, None] == keys[context][:, None]).any((1, 2)),
    )
    return draw, enough


def _by_speaker(messages: Sequence[Message], chat_of: np.ndarray, true: np.ndarray) -> np.ndarray:
    """A pool for each chat's speakers, numbered in the order of their first samples."""
    people = list(zip(chat_of.tolist(), [message.speaker for message in messages], strict=True))
    numbers = {person: number for number, person in enumerate(dict.fromkeys([*(people[at] for at in true), *people]))}
    return np.array([numbers[person] for person in people])


def _uniform(
    pools: np.ndarray, owners: np.ndarray, randoms: Sequence[np.random.Generator], count: int = FALSE_RESPONSES
) -> np.ndarray:
    """[count, samples] One pool after another takes its numbers from its own chat's generator."""
    uniform, order = np.zeros((count, len(pools))), pools.argsort(kind="stable")
    for start, stop in pairwise([*np.flatnonzero(np.diff(pools[order], prepend=-1)).tolist(), len(order)]):
        uniform[:, order[start:stop]] = randoms[owners[order[start]]].random((count, stop - start))
    return uniform


def text_numbers(texts: Sequence[str], chat_of: np.ndarray | None = None) -> np.ndarray:
    """Equal for the texts of a chat with one `text_key`. They count up in the order of first appearance."""
    chat_of = np.zeros(len(texts), np.int64) if chat_of is None else chat_of
    sums = chat_of << 32 | KEY_WEIGHTS.reduced(np.add, texts)
    order = sums.argsort()
    is_repeat = sums[order[1:]] == sums[order[:-1]]
    first = np.arange(len(texts))  # of the texts with each one's key
    first_with: dict[tuple[int, str], int] = {}
    for at in sorted({*order[1:][is_repeat].tolist(), *order[:-1][is_repeat].tolist()}):
        first[at] = first_with.setdefault((chat_of.item(at), text_key(texts[at])), at)
    return (first == np.arange(len(texts))).cumsum()[first] - 1


def _find_samples(chat: Chat, protocol: str, dropped: Counter[str]) -> list[tuple[int, int, int]]:
    """Each one's position, the speakers so far, and the messages since the addressee last spoke."""
    samples, first = [], len(chat.lead_in)
    last_spoke: dict[str, int] = {}
    for position, message in enumerate(chat.messages):
        last_spoke[message.speaker] = position
        if message.addressee is None or position < first:
            continue
        if message.addressee == message.speaker:
            dropped["addressed to its own speaker"] += 1
        elif message.addressee not in last_spoke:
            dropped["addressee has not spoken yet"] += 1
        elif protocol != "paper" and message.bot:
            dropped["said by a bot"] += 1
        else:
            samples.append((position, len(last_spoke), position - last_spoke[message.addressee]))
    return samples
