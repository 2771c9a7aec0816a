"""E-mail addresses and public IP addresses."""

import ipaddress
import re

from mars_corpus.documents.masks.rule import UNSPACED, Rule, replacing, text_before

LETTER = rf"[^\W\d_{UNSPACED}]"
LOCAL = rf"(?:[^\W{UNSPACED}]|[.%+-])"
LABEL = rf"(?:[^\W{UNSPACED}]|-){{1,63}}+"
EMAIL = re.compile(
    rf"(?<!{LOCAL})(?P<local>{LOCAL}++)[@＠](?P<domain>(?:{LABEL}[.．]){{1,8}}(?P<top>{LETTER}{{2,24}}+))(?!\d)"
)
UNSPACED_EMAIL = re.compile(rf"[{UNSPACED}]{{1,4}}[@＠](?:{LABEL}\.){{1,4}}(?:com|org|net|cn|jp|kr)(?![a-z])")
AT = r" ?[(\[{<]at[)\]}>] ?"
DOT = r"(?: ?[(\[{<]dot[)\]}>] ?| dot )"
SPELT_EMAIL = re.compile(
    rf"(?<![\w.+-])[\w.+-]++(?:(?:{AT}| @ ?)(?:{LABEL}(?:\.|{DOT})){{1,4}}|(?: at |@)(?:{LABEL}{DOT}){{1,4}})"
    r"(?:com|org|net|edu|gov|info|io|uk|de|it|br|ru|fr|nl|pl|es|se|ca|au)\b",
    re.IGNORECASE,
)
# What has the shape of an address and is a file, a systemd unit, a package's version or a login.
NO_DOMAIN = re.compile(
    r"service|socket|timer|mount|target|slice|device|scope|png|jpe?g|gif|svg|webp|js|jsx|css|json|html?|txt|conf|desktop"
    r"|log|mo|po|gz|deb|utf"
)
VERSION_FOR_DOMAIN = re.compile(r"\d+\.\d+\.")
LOGIN_BEFORE = re.compile(r"://[^/\s]*$|\b(?:ssh|sftp|mosh)(?: -\w+(?: \d+)?)* $")
PATH_AFTER = re.compile(r":(?:[~/]|[\w.-]+/)")

OCTETS = r"(?:\d{1,3}\.){3}\d{1,3}"
IPV4 = re.compile(rf"(?<!\d)(?<!\d\.)(?P<value>{OCTETS})(?P<port>\.[1-9]\d{{1,4}})?(?!\.?\d)", re.ASCII)
IP_IN_HOST = re.compile(r"(?<!\d)\d{1,3}(?:-\d{1,3}){3}(?![\d]|-\d{1,3}(?![\w]))", re.ASCII)
HOST_AFTER = re.compile(r"[\w-]{0,30}(?:(?:\.[\w-]{1,63}){1,6}\.[a-z]{2,6}|\.(?:com|net|org))\b", re.IGNORECASE)
HOST_BEFORE = re.compile(r"\b(?:ec2|ip|host|pool|cpe|dsl|static)-$", re.IGNORECASE)
IPV6 = re.compile(r"(?<![0-9a-z])[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){1,6}:(?:[0-9a-f]{1,4}|(?<=::))(?![0-9a-z])", re.I)
VERSION_BEFORE = re.compile(
    r"(?:[a-z][_-]|\bv\.?|\.so\.|\d:|\b(?:ver\w{0,5}|kernel|release|firmware|driver|upgrade to|update to)\b.{0,12})$",
    re.IGNORECASE,
)
VERSION_AFTER = re.compile(r"-\d*(?:ubuntu|generic)|-\d{1,2}(?![\d.])|[~+]\w|\.(?:tar|zip|deb|exe|orig)\b|_[a-z]")
PHONE_IN_PAIRS = re.compile(r"0\d(?:\.\d\d){4}")  # as the French write one
HOST_CUE = re.compile(r"://|@|\b(?:ip|ping|dns|nameserver|ssh|host|address|gateway|inet|route)\b", re.IGNORECASE)
LOW_FIRST_PART, LOW_OTHER_PARTS = 10, 40  # as in 3.2.0.35, which is far more often a version than a host


def _is_email(match: re.Match[str]) -> bool:
    is_other_thing = NO_DOMAIN.fullmatch(match["top"].lower()) or VERSION_FOR_DOMAIN.match(match["domain"])
    is_login = (
        match["local"] in ("git", "hg")
        or LOGIN_BEFORE.search(text_before(match, 60))
        or IP_IN_HOST.search(match["domain"])
        or PATH_AFTER.match(match.string, match.end())
    )
    return not is_other_thing and not is_login and any(map(str.isalnum, match["local"]))


def _is_public(address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return parsed.is_global and not parsed.is_multicast


def _is_public_ipv4(match: re.Match[str]) -> bool:
    first, *others = parts = list(map(int, match["value"].split(".")))
    before = text_before(match, 24)
    is_called_version = max(parts) < 100 and VERSION_BEFORE.search(before) and not HOST_CUE.search(before)
    is_low = first < LOW_FIRST_PART and max(others) < LOW_OTHER_PARTS
    looks_like_version = is_low and len(set(parts)) > 2 and not HOST_CUE.search(before)
    if PHONE_IN_PAIRS.fullmatch(match[0]):
        return False
    if is_called_version or looks_like_version or VERSION_AFTER.match(match.string, match.end()):
        return False
    return _is_public(".".join(map(str, parts)))


def _is_public_host(match: re.Match[str]) -> bool:
    in_host = HOST_AFTER.match(match.string, match.end()) or HOST_BEFORE.search(text_before(match, 8))
    return bool(in_host) and _is_public(".".join(str(int(part)) for part in match[0].split("-")))


RULES = (
    Rule(r"[@＠]\S*[.．]", replacing(EMAIL, "<email>", _is_email)),
    Rule(r"[^\x00-~][@＠]", replacing(UNSPACED_EMAIL, "<email>", bool)),
    Rule(r"(?i:[(\[{<]at[)\]}>]| dot |[(\[{<]dot[)\]}>]| @ \w+\.)", replacing(SPELT_EMAIL, "<email>", bool)),
    Rule(r"[23][0-9a-fA-F]{3}:[0-9a-fA-F]*:", replacing(IPV6, "<ip>", lambda match: _is_public(match[0]))),
    Rule(r"\d\.\d+\.\d+\.\d", replacing(IPV4, "<ip>", _is_public_ipv4)),
    Rule(r"\d-\d+-\d+-\d", replacing(IP_IN_HOST, "<ip>", _is_public_host)),
)
