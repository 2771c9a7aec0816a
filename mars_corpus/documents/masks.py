"""Personal data in message text: e-mail addresses, public IP addresses and passwords meant for NickServ.

Every pattern runs in time linear in the text.
"""

import ipaddress
import re

PASSES = 4  # where two things are run together, masking one uncovers the other
MASK = re.compile(r"<(?:email|ip|password|nick)>")
EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]++@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![^\W_])")
IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<=\.\.)(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
IPV6 = re.compile(r"(?<![0-9a-z])[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){2,7}(?![0-9a-z])", re.IGNORECASE)
# 3.2.0.35-generic and linux_3.5.0.17 are packages, not hosts.
VERSION_BEFORE = re.compile(r"(?:[a-z][_-]|\bv|\b(?:version[e:]?|kernel) )$", re.IGNORECASE)
VERSION_AFTER = re.compile(r"-\d*(?:ubuntu|generic)|[~+]\w")
TO_NICKSERV = re.compile(
    r"(?:\b(?:nicks?[ -]?e?r?v\w{0,3}|ns)\b[:,]?\s++(?:(identi?f\w{0,3}|id|login|register|set\s++pass\w{0,4})"
    r"|(ghost|recover|regain|release))|^\W{0,3}(identify)(?=\s++(?:\S++\s++)?\S++$))((?:\s++\S++){1,2})",
    re.IGNORECASE,
)
PLACEHOLDER = re.compile(r"<.*>\W?|\[.*\]|\W+|(?:your)?pass(?:word)?\W?|e-?mail|help|is|to|and|or|with", re.IGNORECASE)

# Searching a whole document for these is far quicker than trying each pattern on each message.
HINTS = tuple(map(re.compile, ("@", r"\.\d{1,3}\.\d{1,3}\.\d", r":(?::|[0-9a-f]{1,4}:[0-9a-f]{1,4}:)")))
WORD_HINTS = tuple(map(re.compile, ("nick", "identify", r"ns[:,]?\s+(?:id|log|re[gcl]|set|gh)")))


def mask(text: str) -> str:
    for _ in range(PASSES):
        before, text = text, EMAIL.sub("<email>", text)
        text = IPV4.sub(_mask_ip, IPV6.sub(_mask_ip, text))
        if (text := TO_NICKSERV.sub(_mask_password, text)) == before:
            break
    return text


def mask_all(texts: list[str]) -> list[str]:
    """`mask` for each of a document's texts, which hold no NUL."""
    joined, suspects = "\0".join(texts).lower(), set()
    for hint in HINTS + WORD_HINTS:
        at = position = 0
        for match in hint.finditer(joined):
            at += joined.count("\0", position, match.start())
            position = match.start()
            suspects.add(at)
    masked = texts.copy()
    for at in suspects:
        masked[at] = mask(texts[at])
    return masked


def _mask_ip(match: re.Match[str]) -> str:
    found, text = match[0], match.string
    if "." in found:
        before = text[max(0, match.start() - 10) : match.start()]
        small = all(int(part) < 100 for part in found.split("."))
        if VERSION_AFTER.match(text, match.end()) or (small and VERSION_BEFORE.search(before)):
            return found
        address = ".".join(str(int(part)) for part in found.split("."))
    else:
        address = found if found.endswith("::") else found.removesuffix(":")
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return found
    return "<ip>" if parsed.is_global and not parsed.is_multicast else found


def _mask_password(match: re.Match[str]) -> str:
    """The password is one of the next two words, and which one is not always clear, so both go."""
    words = re.split(r"(\s+)", match[4])
    if match[3] and words[-1].isalpha() and len(words) > 3:
        return match[0]  # "identify your printer"
    for at in range(4 if match[2] else 2, len(words), 2):
        if not PLACEHOLDER.fullmatch(words[at]):
            words[at] = "<password>"
        elif at == 2 and words[at].lower() in ("is", "to", "and", "or", "with"):
            break
    return match.string[match.start() : match.start(4)] + "".join(words)
