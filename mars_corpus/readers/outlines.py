"""Big JSON files, cut into the items of their arrays. No item is parsed here, so a worker can pass over most."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import ijson
import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.readers.logfile import MAX_WHOLE_BYTES, LogFile
from mars_corpus.readers.mending import mended, without_half_emoji

MAX_DEPTH = 100
MAX_VALUE_BYTES = 16 * 2**20  # room for the longest message with every character escaped
MARKS_AT_ONCE = 200  # outside the arrays, where most readers stop after a few keys
ITEMS = "items"  # the event that stands for all that an array holds
QUOTING_ESCAPE = re.compile(rb'\\[\\"]')
QUOTE, COMMA, OPEN, CLOSE = b'",[]'
CURLY = ord("{") - OPEN  # the one bit in which the two kinds of bracket differ
DEPTH_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)])
LEVEL_STEPS = np.array([(byte == OPEN) - (byte == CLOSE) for byte in range(256)])


class _Block(NamedTuple):
    """Text that starts and ends outside any string, and its marks: the brackets and commas outside strings."""

    text: bytes
    places: np.ndarray
    marks: np.ndarray
    depths: np.ndarray  # the arrays and objects that are open after each
    levels: np.ndarray  # the arrays alone


def outline(
    file: LogFile, level: int = 1, multiple_values: bool = False, text: Iterable[str] | None = None
) -> Iterator[tuple[str, str, Any]]:
    """ijson's events for the file, or for a `text` of it, less those within the arrays of one `level`.

    The outermost arrays are level 1. Each gives an event ITEMS, whose value yields its items until the next event.
    """
    events, path = ijson.sendable_list(), ""
    parser = ijson.parse_coro(events, use_float=True, multiple_values=multiple_values)
    for is_inside, group in groupby(_pieces(_blocks(file, text or file.blocks()), level), itemgetter(0)):
        pieces = map(itemgetter(1), group)
        if is_inside:
            yield path, ITEMS, _items(file, pieces)
            continue
        for piece in chain.from_iterable(pieces):
            parser.send(mended(piece))
            for path, event, value in events:
                yield path, event, value
            events.clear()
    parser.close()


def top_values(file: LogFile) -> Iterator[bytes]:
    """Of a file whose objects simply follow one another."""
    ends = ((block.text, (block.places[block.depths == 0] + 1).tolist()) for block in _blocks(file, file.blocks()))
    return _items(file, (_slices(text, [0, *places], [*places, len(text)]) for text, places in ends))


def _items(file: LogFile, blocks: Iterable[list[bytes]]) -> Iterator[bytes]:
    """From each block's pieces. Its first goes on with the last piece of the block before."""
    unfinished = bytearray()
    for first, *others in blocks:
        unfinished += first
        _check_size(file, "a record", len(unfinished), MAX_WHOLE_BYTES)
        if others:
            yield bytes(unfinished)
            yield from others[:-1]
            unfinished = bytearray(others[-1])
    if unfinished.strip():
        yield bytes(unfinished)


def _pieces(blocks: Iterable[_Block], level: int) -> Iterator[tuple[bool, list[bytes]]]:
    """Whether each stretch of text is inside an array of that level, and its pieces. An array's commas cut it."""
    array_depth = 0  # of the one that is open
    for text, places, marks, depths, levels in blocks:
        is_edge = (marks == OPEN) & (levels == level) | (marks == CLOSE) & (levels == level - 1)
        start = first_mark = 0
        for edge in [*np.flatnonzero(is_edge).tolist(), None]:
            stop = len(text) if edge is None else places[edge] + (not array_depth)
            if array_depth:
                own = slice(first_mark, edge)
                commas = places[own][(marks[own] == COMMA) & (depths[own] == array_depth)]
                yield True, _slices(text, [start, *(commas + 1).tolist()], [*commas.tolist(), stop])
            elif stop > start:
                cuts = places[first_mark:edge][MARKS_AT_ONCE::MARKS_AT_ONCE].tolist()
                yield False, _slices(text, [start, *cuts], [*cuts, stop])
            if edge is not None:
                start, first_mark, array_depth = stop, edge, 0 if array_depth else depths[edge]


def _slices(text: bytes, starts: list[int], stops: list[int]) -> list[bytes]:
    return [text[start:stop] for start, stop in zip(starts, stops, strict=True)]


def _blocks(file: LogFile, texts: Iterable[str]) -> Iterator[_Block]:
    """What follows the last mark of each waits for the next."""
    rest = plain = b""  # in `plain`, every quote opens or closes a string
    depth = level = halves = 0
    for new in (text.encode() for text in texts):
        text, plain = rest + new, QUOTING_ESCAPE.sub(b"__", plain + new)
        places, marks = _marks_in(plain)
        end = places[-1] + 1 if len(places) else 0
        text, rest, plain = text[:end], text[end:], plain[end:]
        _check_size(file, "a value", len(rest), MAX_VALUE_BYTES)
        if not text:
            continue
        depths, levels = depth + DEPTH_STEPS.take(marks).cumsum(), level + LEVEL_STEPS.take(marks).cumsum()
        if depths.max() > MAX_DEPTH:
            raise MarsError(f"{file.path} is nested over the limit of {MAX_DEPTH} levels. Flatten it or move it away.")
        text, count = without_half_emoji(text)
        depth, level, halves = depths[-1], levels[-1], halves + count
        yield _Block(text, places, marks, depths, levels)
    file.damaged += halves
    yield _Block(rest, *np.zeros((4, 0), int))


def _marks_in(plain: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Their places, and their bytes."""
    codes = np.frombuffer(plain, np.uint8)
    as_curly = codes | CURLY
    places = np.flatnonzero(
        (codes == QUOTE) | (codes == COMMA) | (as_curly == OPEN | CURLY) | (as_curly == CLOSE | CURLY)
    )
    marks = codes.take(places)
    is_quote = marks == QUOTE
    outside = np.flatnonzero(~(is_quote | np.logical_xor.accumulate(is_quote)))
    return places.take(outside), marks.take(outside)


def _check_size(file: LogFile, what: str, size: int, limit: int) -> None:
    if size > limit:
        raise MarsError(
            f"{file.path} has {what} that is over the limit of {limit >> 20} MiB. Shorten it or move the file away."
        )
