"""Passwords, keys and tokens."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from importlib import import_module

from mars_corpus.documents.masks.rule import Rule, replacing, text_before
from mars_corpus.documents.words import frequency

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
    r"(?:A3T.|ABIA|ACCA|AKIA|ASIA)[0-9A-Z]{6}|AccountKey=|\bgl[a-z]{2,4}-\S{20}|GR1348941|\beyJ|[0-9a-f]-us\d|pypi-AgE"
    r"|SG\.\S{22}\.|hooks\.slack|sq0csp|[rs]k_(?:live|test)_|\d{8}:[\w-]{8}|(?:AC|SK)[0-9a-f]{8}|[\w-]\.[\w-]{6}\.[\w-]{27}"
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
PASSWORD_HASH = re.compile(r"\$(?:[156y]|2[aby]|apr1)\$[\w./=$]{20,}")

IN_URL = re.compile(r"://[^\s/:@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[<])")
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

PASSWORD_WORD = r"pass(?:word|wd|wort|phrase)?|pwd|psk|senha|contrase[nñ]a|пароль|wachtwoord|hasło|lösenord"
ASSIGNED_PASSWORD = re.compile(
    rf"(?:(?<![a-z])(?:{PASSWORD_WORD})|password)"
    r"(?P<link>[\"'\]]{0,2} {0,8}(?:=>|[:=]) {0,8}| (?:is|ist|es|é|è|är):? )(?P<quote>[\"'`]?)"
    r"(?P<value>[^\s\"'`,;&<>()\[\]{}]{3,64}(?<![.:?]))(?=$|[\s\"'`,;&).}])",
    re.IGNORECASE,
)
SERVICE = r"n[ick]{1,4}[ _-]?(?:s[a-z]?[erv]{2,4}|erv)[a-z]{0,2}|ns|authserv|userserv"
TO_SERVICE = re.compile(
    rf"(?:(?<![a-z])(?P<service>{SERVICE})(?:@\S{{1,60}})?[:,]?|msg \S{{1,60}}(?= id))\s++"
    r"(?P<command>set\s++pass\w{0,4}|[a-z]{2,12})(?P<words>(?:\s++\S++){1,2})",
    re.IGNORECASE,
)
BARE_IDENTIFY = re.compile(r"^(?P<slash>\W{0,3})(?P<command>i[a-z]{5,9})(?P<words>(?:\s++\S++){1,2})$", re.IGNORECASE)
PASSWORD_FIRST = ("id", "login", "auth", "register")
NICK_FIRST = ("ghost", "recover", "regain", "release")
PLACEHOLDER = re.compile(
    r"[<\[{(\"'$%].*[>\]})]\W{0,2}|[<\[]\D*|\D*[>\]]\W?|\$\D+|\W+|[xX*.]+|"
    rf"[^\d\s]{{0,12}}(?:{PASSWORD_WORD}|pw|parola|geslo|lozinka)[^\d\s]{{0,8}}|"
    r"\W?(?:your|my)?[_-]?(?:nick(?:name)?|user(?:name)?|account|e-?mail|secret|true|false|null|none|yes|no)\W?|"
    r"foo|bar|stuff|whatever|something",
    re.IGNORECASE,
)
FILE_OR_CODE = re.compile(r".*\.[A-Za-z]{2,}|[-/~].*|\w+://.*")
FUNCTION_WORD = re.compile(
    r"(?:is|to|and|or|with|for|the|a|an|in|on|at|if|it|but|then|first|again|before|after|you|your|yourself|my|me|will|"
    r"should|command|help|und|mit|e|y|et|con|per|para)\W?",
    re.IGNORECASE,
)
EVERYDAY_WORD = 3.5  # on the Zipf scale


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


def _looks_like_password(word: str) -> bool:
    return bool(re.search(r"[^\W\d_].*\d|\d.*[^\W\d_]|^\d{4,}$", word)) and not FILE_OR_CODE.fullmatch(word)


def _is_assigned_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if PLACEHOLDER.fullmatch(value) or FILE_OR_CODE.fullmatch(value) or "=" in value[:-2]:
        return False
    if match["link"] == "=" or (match["quote"] and match["link"].strip("\"'] ") in ("=", ":", "=>")):
        return not FUNCTION_WORD.fullmatch(value)
    return _looks_like_password(value)


def _is_identify(word: str) -> bool:
    return SequenceMatcher(None, word.lower(), "identify").ratio() >= 0.75 and not word.lower().endswith(("ed", "ing"))


def _mask_service_command(match: re.Match[str]) -> str:
    """The password is one of the next two words, and which one is not always clear, so both go."""
    command = match["command"].lower()
    is_to_service = match["service"] and (command in PASSWORD_FIRST + NICK_FIRST or command.startswith("set "))
    if not is_to_service and not _is_identify(command):
        return match[0]
    parts = re.split(r"(\s+)", match["words"])
    places = range(2, len(parts), 2)
    for at in places[1:] if command in NICK_FIRST else places:
        if FUNCTION_WORD.fullmatch(parts[at]):
            break  # the sentence goes on
        if not PLACEHOLDER.fullmatch(parts[at]) and not re.search(r"@.*\.\w", parts[at]):
            parts[at] = "<password>"
    return match.string[match.start() : match.start("words")] + "".join(parts)


def _mask_bare_identify(match: re.Match[str]) -> str:
    """`identify` is also an English word and a command of ImageMagick."""
    words = match["words"].split()
    if not _is_identify(match["command"]) or PLACEHOLDER.fullmatch(words[-1]) or FILE_OR_CODE.fullmatch(words[-1]):
        return match[0]
    is_odd_word = len(words) == 1 and frequency(words[0].strip(".,?!")) < EVERYDAY_WORD
    if "/" in match["slash"] or is_odd_word or _looks_like_password(words[-1]):
        return match.string[: match.start("words")] + " <password>" * len(words)
    return match[0]


RULES = (
    Rule("PRIVATE KEY", replacing(PRIVATE_KEY, "<secret>", bool)),
    Rule(TOKEN_SIGNS, partial(TOKEN_WORD.sub, _mask_tokens)),
    Rule(r"\w{5}-\w{5}-\w{5}-\w{5}-", replacing(LICENCE_KEY, "<secret>", lambda match: looks_random(match[0]))),
    Rule(r"\$\w{1,4}\$", replacing(PASSWORD_HASH, "<password>", bool)),
    Rule(r"://\S*@", replacing(TOKEN_IN_URL, "<secret>", lambda match: looks_random(match[0]))),
    Rule(r"://\S*@", replacing(IN_URL, "<password>", lambda match: not PLACEHOLDER.fullmatch(match["value"]))),
    Rule(
        rf"(?i:{SECRET_WORD})(?:_\w+)?[\"'`\] :=>]+(?:is:? +[\"'`]?)?[\w+/.%~-]{{10}}",
        replacing(ASSIGNED_SECRET, "<secret>", _is_assigned_secret),
    ),
    Rule("(?i:bearer |n: basic )", replacing(HEADER_SECRET, "<secret>", lambda match: looks_random(match["value"]))),
    Rule(
        rf"(?i:{PASSWORD_WORD}|Пароль)(?:[\"'\] ]*[:=]| (?:is|ist|es|é|è|är):? )",
        replacing(ASSIGNED_PASSWORD, "<password>", _is_assigned_password),
    ),
    Rule(rf"(?i:\b(?:{SERVICE})\b|msg \S+ id)", partial(TO_SERVICE.sub, _mask_service_command)),
    Rule(
        r"(?i:^\W{0,3}i[dn][a-z]{1,4}[ft][a-z]{0,2}[yi]\s)", lambda text: BARE_IDENTIFY.sub(_mask_bare_identify, text)
    ),
)
