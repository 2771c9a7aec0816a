"""JSON as programs really write it, made into JSON that a strict parser takes, within limits of depth and size."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mars_corpus.errors import MarsError

MAX_DEPTH = 100
MAX_VALUE_CHARACTERS = 16_000_000  # room for the longest message with every character escaped
HIGH, LOW = r"\\u[dD][89abAB]\w\w", r"\\u[dD][c-fC-F]\w\w"  # the halves of an emoji
ODD_ESCAPE = re.compile(rf"\\x(?P<byte>[0-9a-fA-F]{{2}})|(?P<whole>(?:{HIGH}{LOW})+)|{HIGH}|{LOW}")
CONTROLS = bytes(range(32))
CONTROL = re.compile(r"[\x00-\x1f]")
ODD_NUMBER = re.compile(r"(?<![\d.eE+-])(?P<long>-?\d{19,}+)(?![.eE])|NaN|-?Infinity")
DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
NO_BRACKETS = bytes(byte for byte in range(256) if not STEPS[byte])
BARE_VALUE = "+-.0123456789NaIfinty"


class Mender:
    """Control characters get JSON's escapes, half an emoji becomes U+FFFD, a huge integer a string, and NaN null."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged = 0  # halves of emoji
        self._depth = 0

    def blocks(self, blocks: Iterable[str]) -> Iterator[str]:
        """None of them is empty. A value that a block cuts short waits for the next."""
        rest = ""
        for block in blocks:
            # With these two escapes spelt out, every quote opens or closes a string.
            parts = (rest + block).replace("\\\\", "\\u005c").replace('\\"', "\\u0022").split('"')
            if len(parts) % 2:
                whole = parts[-1].rstrip(BARE_VALUE)
                parts[-1], rest = whole, parts[-1][len(whole) :]
            else:
                rest = '"' + parts.pop()
            if len(rest) > MAX_VALUE_CHARACTERS:
                raise MarsError(
                    f"{self.path} has a value that is over the limit of {MAX_VALUE_CHARACTERS:,} characters. "
                    "Shorten it or move the file away."
                )
            parts[::2], parts[1::2] = self._between_strings(parts[::2]), self._strings(parts[1::2])
            if mended := '"'.join(parts):
                yield mended
        if rest:
            yield rest

    def _strings(self, strings: list[str]) -> list[str]:
        joined = '"'.join(strings)
        mended = ODD_ESCAPE.sub(self._escape, joined)
        if len(encoded := mended.encode()) > len(encoded.translate(None, CONTROLS)):
            mended = CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", mended)
        return strings if mended == joined else mended.split('"')

    def _escape(self, match: re.Match[str]) -> str:
        if match["byte"]:  # as Telegram Desktop writes a control character
            return f"\\u00{match['byte']}"
        if match["whole"]:
            return match["whole"]
        self.damaged += 1
        return "\ufffd"

    def _between_strings(self, parts: list[str]) -> list[str]:
        joined = " ".join(parts).encode()
        depths = self._depth + STEPS[np.frombuffer(joined.translate(None, NO_BRACKETS), np.uint8)].cumsum()
        if depths.max(initial=0) > MAX_DEPTH:
            raise MarsError(f"{self.path} is nested over the limit of {MAX_DEPTH} levels. Flatten it or move it away.")
        self._depth = int(depths[-1]) if len(depths) else self._depth
        if b"0" * 19 in joined.translate(DIGITS_AS_ZEROS) or b"NaN" in joined or b"Infinity" in joined:
            return [ODD_NUMBER.sub(_number, part) for part in parts]
        return parts


def _number(match: re.Match[str]) -> str:
    if not (number := match["long"]):
        return "null"
    return number if len(number) <= 20 and abs(int(number)) < 2**63 else f'"{number}"'
