"""JSON as programs really write it, made into JSON that a strict parser takes, within limits of depth and size."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mars_corpus.errors import MarsError

MAX_DEPTH = 100
MAX_VALUE_BYTES = 16 * 2**20  # room for the longest message with every character escaped
QUOTING_ESCAPE = re.compile(rb'\\[\\"]')
ODD_ESCAPE = re.compile(
    rb"\\(?:x(?P<byte>[0-9a-f]{2})|(?P<whole_emoji>ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)", re.IGNORECASE
)
ODD_NUMBER = re.compile(rb"(?<![\d.eE+-])(?P<long>-?\d{19,}+)(?![.eE])|NaN|-?Infinity")
CONTROL = re.compile(rb"[\x00-\x1f]")
BARE_VALUE = b"+-.0123456789NaIfinty"
# A block is checked in two quick views: the shapes of its numbers, and its quotes, brackets and controls alone.
# The latter keeps the letters N and I too, which outside a string can only be of NaN and Infinity.
NO_STRUCTURE = bytes(byte for byte in range(32, 256) if byte not in b'"[]{}NI')
NUMBER_SHAPES = bytes.maketrans(b"123456789:,[-\n\r\t", b"000000000       ")
LONG_NUMBER = b" " + b"0" * 19
STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


class Mender:
    """Control characters get JSON's escapes, half an emoji becomes U+FFFD, a huge integer a string, and NaN null."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged = 0  # halves of emoji
        self._depth = 0

    def blocks(self, blocks: Iterable[str]) -> Iterator[bytes]:
        """In UTF-8, and never empty. A value that a block cuts short waits for the next."""
        rest = b""
        for block in blocks:
            # With escaped backslashes and quotes spelt out, every quote opens or closes a string.
            text = QUOTING_ESCAPE.sub(_spelt_out, rest + block.encode())
            end = text.rfind(b'"') if text.count(b'"') % 2 else len(text.rstrip(BARE_VALUE))
            text, rest = text[:end], text[end:]
            if len(rest) > MAX_VALUE_BYTES:
                raise MarsError(
                    f"{self.path} has a value that is over the limit of {MAX_VALUE_BYTES >> 20} MiB. "
                    "Shorten it or move the file away."
                )
            if text:
                yield self._mended(text)
        if rest:
            yield rest

    def whole(self, text: str) -> bytes:
        return b"".join(self.blocks([text]))

    def _mended(self, text: bytes) -> bytes:
        """Of text that starts and ends outside any string."""
        structure = text.translate(None, NO_STRUCTURE).replace(b'""', b"").split(b'"')
        outside, inside = b"".join(structure[::2]), b"".join(structure[1::2])
        self._follow_depth(outside)
        has_odd_number = b"N" in outside or b"I" in outside or LONG_NUMBER in b" " + text.translate(NUMBER_SHAPES)
        if has_odd_number or CONTROL.search(inside):
            parts = text.split(b'"')
            parts[::2] = [ODD_NUMBER.sub(_number, between) for between in parts[::2]]
            parts[1::2] = [CONTROL.sub(_spelt_out, string) for string in parts[1::2]]
            text = b'"'.join(parts)
        return ODD_ESCAPE.sub(self._escape, text)

    def _follow_depth(self, brackets: bytes) -> None:
        steps = STEPS[np.frombuffer(brackets, np.uint8)]
        if self._depth + steps.cumsum().max(initial=0) > MAX_DEPTH:
            raise MarsError(f"{self.path} is nested over the limit of {MAX_DEPTH} levels. Flatten it or move it away.")
        self._depth += int(steps.sum())

    def _escape(self, match: re.Match[bytes]) -> bytes:
        if match["whole_emoji"]:
            return match[0]
        if match["byte"]:  # as Telegram Desktop writes a control character
            return rb"\u00" + match["byte"]
        self.damaged += 1
        return "\ufffd".encode()


def _spelt_out(match: re.Match[bytes]) -> bytes:
    return rb"\u%04x" % match[0][-1]


def _number(match: re.Match[bytes]) -> bytes:
    if not (number := match["long"]):
        return b"null"
    return number if len(number) <= 20 and abs(int(number)) < 2**63 else b'"%b"' % number
