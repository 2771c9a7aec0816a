"""Keys and tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib import import_module

from mars_corpus.documents.masks.rule import FILE_OR_CODE, Rule, replacing, text_before

KEY_START = re.compile(r"-{3,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}")
KEY_END = re.compile(r"-{3,5} ?END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}")
KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n]*+"
KEY_LINE = re.compile(rf"[A-Za-z0-9+/=]{{16,}}|[A-Za-z0-9+/]+={{1,2}}|{KEY_HEADER}")
PRIVATE_KEY = re.compile(
    rf"{KEY_START.pattern}(?:(?:(?!---)[\s\S])*+{KEY_END.pattern}|(?:(?:\s|\\n)*+(?:{KEY_LINE.pattern}))*+)"
)
MOST_KEY_LINES = 200

# detect-secrets knows these services' tokens by their form alone.
DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
TOKEN_SIGNS = (  # one of these is in every token that they or OTHER_TOKENS match
    r"(?:A3T.|ABIA|ACCA|AKIA|ASIA)[0-9A-Z]{6}|AccountKey=|\bgl[a-z]{2,4}-\S{20}|GR1348941|\beyJ|-us\d|pypi-AgE"
    r"|SG\.\S{22}\.|hooks\.slack|sq0csp|[rs]k_(?:live|test)_|\d{8}:[\w-]{8}|(?:AC|SK)[0-9a-f]{8}|\.[\w-]{6}\.[\w-]{27}"
    r"|AIza|GOCSPX|ya29\.|api/webhooks|xox[a-z]-|xapp-|\bsk-"
    r"|(?:gh[pousr]|hf|github_pat|npm|whsec|do[por]_v1|shp[a-z]{2}|syt)_\w{8}"
)
OTHER_TOKENS = (
    r"AIza[\w-]{35}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}|hf_[A-Za-z0-9]{30,}|github_pat_\w{30,}|npm_[A-Za-z0-9]{36}"
    r"|sk-(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}|(?:[rs]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"
    r"|(?:xox[a-z]|xapp)-[\w-]{16,}|do[por]_v1_[0-9a-f]{64}|shp[a-z]{2}_[0-9a-f]{32}|syt_\w{30,}"
    r"|(?<=/api/webhooks/)\d{15,}/[\w-]{50,}"
)
TOKEN_WORD = re.compile(r"[!-~]{16,4000}")
TOKEN_TAIL = re.compile(r"(?:[\w+-]|\.(?=[\w-]{6}))*+={0,2}", re.ASCII)
LICENCE_KEY = re.compile(r"(?<![\w-])[A-Za-z0-9]{5}(?:-[A-Za-z0-9]{5}){4}(?![\w-])")

TOKEN_IN_URL = re.compile(r"(?<=://)[A-Za-z0-9_-]{24,200}(?=@|:x-oauth-basic@)")
VALUE = r"(?P<value>[A-Za-z0-9_+/][A-Za-z0-9_+/.%~-]{9,}+={0,2})(?![(\w])"
SECRET_WORD = r"secret|token|key|auth|authorization|credentials?|app_?id|signature|session_?id"
ASSIGNED_SECRET = re.compile(
    rf"(?P<name>{SECRET_WORD})(?:_[a-z]{{1,10}})?"
    rf"(?:[\"'`\]]{{0,2}} {{0,8}}(?::=|=>|[:=]|\bis:?) {{0,8}}| )[\"'`]?{VALUE}",
    re.IGNORECASE,
)
HEADER_SECRET = re.compile(rf"(?:Bearer|Authorization: Basic) {VALUE}", re.IGNORECASE)
SAYS_SECRET = re.compile(r"(?:api|access|secret|private|app|auth|consumer|licen[sc]e|master)[ _-]?$", re.IGNORECASE)
PUBLIC_KEY = re.compile(r"(?:pub(?:lic)?|gpg|pgp|recv|signing|primary|foreign|cache|form|ccc\?|pub\?)[ _-]?$", re.I)
SHORTEST_BARE_KEY = 20


def rest_of_key(texts: Sequence[str], at: int) -> Iterator[int]:
    """The messages that go on with a private key which the one `at` begins."""
    if "PRIVATE KEY" in texts[at] and KEY_START.search(texts[at]) and not KEY_END.search(texts[at]):
        for later in range(at + 1, min(at + MOST_KEY_LINES, len(texts))):
            if KEY_END.search(texts[later]):
                return
            if KEY_LINE.fullmatch(texts[later]):
                yield later


def looks_random(value: str) -> bool:
    """Whether it changes between small letters, capitals and digits more often than a name in code does."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    characters = sum(map(len, runs))
    has_digits = any(map(str.isdigit, value))
    return len(runs) >= 4 and characters / len(runs) < (4.5 if has_digits else 2.7)


@cache
def _token_patterns() -> list[re.Pattern[str]]:
    detectors = (getattr(import_module(f"detect_secrets.plugins.{file}"), name) for file, name in DETECTORS.items())
    return [re.compile(OTHER_TOKENS, re.ASCII), *(pattern for detector in detectors for pattern in detector.denylist)]


def _mask_tokens(word: re.Match[str]) -> str:
    """A token must start a word, and goes to that word's end: services lengthen their tokens over the years."""
    text = word[0]
    for pattern in _token_patterns():
        for match in reversed(list(pattern.finditer(text))):
            before = text[: match.start()]
            if not before[-1:].isalnum() or before.endswith("/bot"):
                tail = TOKEN_TAIL.match(text, match.end())
                text = f"{before}<secret>{text[tail.end() if tail else match.end() :]}"
    return text


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value, before = match["value"], text_before(match, 12)
    is_assigned = not match[0].removeprefix(match["name"]).removesuffix(value).isspace()
    if PUBLIC_KEY.search(before) or FILE_OR_CODE.fullmatch(value[-8:].lstrip("-/~")) or value.startswith("/"):
        return False
    if match["name"].lower() == "key" and not SAYS_SECRET.search(before):
        is_fingerprint = re.fullmatch(r"(?:0x)?[0-9A-F]+\.?", value)
        return is_assigned and len(value) >= SHORTEST_BARE_KEY and looks_random(value) and not is_fingerprint
    is_hexadecimal = re.fullmatch(r"[0-9a-fA-F]{32,}", value)
    return bool(is_hexadecimal) or (looks_random(value) and (is_assigned or len(value) >= SHORTEST_BARE_KEY))


RULES = (
    Rule("PRIVATE KEY", replacing(PRIVATE_KEY, "<secret>", bool)),
    Rule(TOKEN_SIGNS, partial(TOKEN_WORD.sub, _mask_tokens)),
    Rule(r"-\w{5}-\w{5}-\w{5}-", replacing(LICENCE_KEY, "<secret>", lambda match: looks_random(match[0]))),
    Rule(r"://\S*@", replacing(TOKEN_IN_URL, "<secret>", lambda match: looks_random(match[0]))),
    Rule(
        rf"(?i:{SECRET_WORD})(?:_\w+)?[\"'`\] :=>]+(?:is:? +[\"'`]?)?[\w+/.%~-]{{10}}",
        replacing(ASSIGNED_SECRET, "<secret>", _is_assigned_secret),
    ),
    Rule("(?i:bearer |n: basic )", replacing(HEADER_SECRET, "<secret>", lambda match: looks_random(match["value"]))),
)
