"""JSON as programs really write it, made into JSON that a strict parser takes."""

import re
from typing import Any

import msgspec

HALF_EMOJI = re.compile(rb"\\(?i:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f]\w\w))")
ODD_IN_STRING = re.compile(rb"\\(?:\\|x(?P<byte>[0-9a-fA-F]{2}))|(?P<control>[\x00-\x1f])")
PARTS = re.compile(
    rb'(?P<sound>(?:"[^"\\\x00-\x1f]*+"|[\s{}\[\],:]|\d{1,18}+(?=[\s}\],]))++)'  # which saves a call for each string
    rb'|(?P<string>"(?:[^"\\]++|\\.)*+"?)|(?<![\d.eE+-])(?P<long>-?\d{19,}+)(?![.eE])|NaN|-?Infinity',
    re.DOTALL,
)
DECODER = msgspec.json.Decoder()


def decoded(text: bytes) -> Any:
    """Of one value. Few need mending, and the parser notices those."""
    try:
        return DECODER.decode(text)
    except msgspec.DecodeError:
        return DECODER.decode(mended(text))


def mended(text: bytes) -> bytes:
    """Of text that starts outside a string. Control characters get escapes, a huge integer quotes, and NaN is null."""
    return PARTS.sub(_mended_part, text)


def without_half_emoji(text: bytes) -> tuple[bytes, int]:
    """Each becomes U+FFFD, whose escape is as long. With their number."""
    if halves := len(list(filter(None, HALF_EMOJI.findall(text)))):
        text = HALF_EMOJI.sub(lambda match: rb"\ufffd" if match["half"] else match[0], text)
    return text, halves


def _mended_part(match: re.Match[bytes]) -> bytes:
    if match["sound"]:
        return match[0]
    if match["string"]:
        return ODD_IN_STRING.sub(_escaped, match[0])
    if not (number := match["long"]):
        return b"null"
    return number if len(number) <= 20 and abs(int(number)) < 2**63 else b'"%b"' % number


def _escaped(match: re.Match[bytes]) -> bytes:
    if match["byte"]:  # as Telegram Desktop writes a control character
        return rb"\u00" + match["byte"]
    return rb"\u%04x" % ord(match["control"]) if match["control"] else match[0]
