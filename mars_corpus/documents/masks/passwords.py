"""Passwords: in a link or a hash, after the word for one, and sent to an IRC network's services."""

import re
from difflib import SequenceMatcher
from functools import partial

from mars_corpus.documents.masks.rule import FILE_OR_CODE, UNSPACED, Rule, at_an_initial, replacing, text_before
from mars_corpus.documents.words import frequency

PASSWORD_HASH = re.compile(r"\$(?:[156y]|2[aby]|apr1)\$[\w./=$]{20,}")
IN_URL = re.compile(r"://[^\s/:@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[<])")

# A word that is inflected is given as its stem.
IN_ANY_LANGUAGE = (
    "password|passphrase|passcode|passwort|kennwort|wachtwoord|wagwoord|lösenord|losenord|passord|adgangskode"
    "|kodeord|lykilorð|salasana|parool|mot de passe|mots de passe|mdp|contraseña|contrasena|contrasenya|contrasinal"
    "|senha|palavra-passe|palavra passe|parola|parolă|hasło|haslo|hasła|hasłem|heslo|geslo|lozink|zapork|jelszó"
    "|jelszav|slaptažod|fjalëkalim|şifre|sifre|šifra|cyfrinair|nenosiri|nywila|kata sandi|kata laluan|mật khẩu"
    "|mat khau|парол|лозинк|гасло|κωδικός|κωδικό|κωδικος|գաղտնաբառ|პაროლ|סיסמ|ססמ|كلمة السر|كلمة المرور|كلمة سر"
    "|كلمة مرور|باسورد|رمز عبور|پسورد|گذرواژه|پاس ورڈ|पासवर्ड|পাসওয়ার্ড|પાસવર્ડ|ਪਾਸਵਰਡ|கடவுச்சொல்|பாஸ்வேர்ட|పాస్|ಪಾಸ್|പാസ്"
    "|รหัสผ่าน|พาสเวิร์ด|密码|密碼|口令|パスワード|暗証番号|비밀번호|비번|암호|패스워드|parole ir"
    "|mi clave|clave wifi|clave del wifi|code wifi|code du wifi"
)
PASSWORD_WORD = r"pass(?:word|wd|wort|phrase)?|pwd?|psk|senha|contrase[nñ]a|пароль|wachtwoord|hasło|lösenord"
IS = (
    r"is|was|ist|war|lautet|es|era|est|c['’]est|était|é|è|e|är|er|on|yra|ir|este|je|jest|to|adalah|là|ni|будет|это|був"
    r"|це|е|είναι|היא|הוא|هي|هو|[-–—]"
)
NAMED_PASSWORD = re.compile(
    rf"{at_an_initial(IN_ANY_LANGUAGE)}"
    rf"(?P<word>{IN_ANY_LANGUAGE})(?:(?<![{UNSPACED}])[^\W\d_{UNSPACED}]|[\u0900-\u0dff\u200c]){{0,6}}+"
    rf"(?:(?P<link>(?: [^\s.,!?:=<>]{{1,20}}){{0,4}}?(?:,? (?:{IS}):? | ?[:：=] ?)"  # "for the wifi is"
    r"| (?:от|для|від) [^\s.,!?:=<>]{1,20} "  # Russian and Ukrainian leave out "is"
    rf"|[{UNSPACED}]{{0,6}}?[是为為成はを는은คอ][、,]? ?[:：]? ?|[{UNSPACED}]{{1,6}} ?[:：] ?)"
    rf"| |(?<=[{UNSPACED}]))"
    rf"(?P<quote>[\"'`«“„‘「『] ?)?(?P<value>(?:(?![{UNSPACED}])[\w!#$%&*+./=?@^~-]){{4,64}}(?<![.?]))"
    rf"(?=[.?]*(?:$|[\s\"'`»”“’」』,;)，。、！？；）،{UNSPACED}]))",
    re.IGNORECASE,
)
TECHNICAL_TERM = re.compile(
    r"(?:sha|md|aes|rsa|wpa|wep|utf|base|win(?:dows)?|ubuntu|python|pbkdf|argon|x|amd|i|ipv|[hs]d[a-z]|tty|eth|wlan|v)"
    r"-?[\d._]+(?:-?[a-z]{1,5})?|[\d.-]+-?(?:bits?|chars?|digits?|times?|x|[kmg]b|st|nd|rd|th)|(?:19|20)\d\d"
    r"|\d+(?:[./-]\d+)+|[@#].*|.*[/=].*",
    re.IGNORECASE,
)
SETTING = re.compile(r"set|chang", re.IGNORECASE)
SHORTEST_UNANNOUNCED = 6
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
    rf"[^\d\s]{{0,12}}(?:{PASSWORD_WORD}|parola|geslo|lozinka)[^\d\s]{{0,8}}|"
    r"\W?(?:your|my)?[_-]?(?:nick(?:name)?|user(?:name)?|account|e-?mail|secret|true|false|null|none|yes|no)\W?|"
    r"foo|bar|stuff|whatever|something",
    re.IGNORECASE,
)
FUNCTION_WORD = re.compile(
    r"(?:is|to|and|or|with|for|the|a|an|in|on|at|if|it|but|then|first|again|before|after|you|your|yourself|my|me|will|"
    r"should|command|help|und|mit|e|y|et|con|per|para)\W?",
    re.IGNORECASE,
)
EVERYDAY_WORD = 3.5  # on the Zipf scale


def _looks_like_password(word: str) -> bool:
    return bool(re.search(r"[^\W\d_].*\d|\d.*[^\W\d_]|^\d{4,}$", word)) and not FILE_OR_CODE.fullmatch(word)


def _is_assigned_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if PLACEHOLDER.fullmatch(value) or FILE_OR_CODE.fullmatch(value) or "=" in value[:-2]:
        return False
    if match["link"] == "=" or (match["quote"] and match["link"].strip("\"'] ") in ("=", ":", "=>")):
        return not FUNCTION_WORD.fullmatch(value)
    return _looks_like_password(value)


def _is_named_password(match: re.Match[str]) -> bool:
    """The less the sentence announces a password, the more the value must look like one."""
    value, link = match["value"].rstrip("!"), match["link"]
    if not value or any(pattern.fullmatch(value) for pattern in (PLACEHOLDER, FILE_OR_CODE, TECHNICAL_TERM)):
        return False
    if match["word"].lower() == "password" and (link or "").endswith((" to ", " on ")):  # "is" in Polish and Finnish
        return link == " to " and bool(SETTING.search(text_before(match, 30))) and _looks_like_password(value)
    is_right_after = link is not None and len(link.split()) <= 1
    if _looks_like_password(value):
        return is_right_after or len(value) >= SHORTEST_UNANNOUNCED
    if not is_right_after or not value.isascii():
        return False
    if re.search(r"[A-Za-z][!#$%&*@^]+[A-Za-z]", value):
        return True
    # Latin letters stand out in another script, and so does a word in quotation marks.
    stands_out = match["quote"] or match["word"][0] >= "\u0370"
    return bool(stands_out) and len(value) >= SHORTEST_UNANNOUNCED and frequency(value) < EVERYDAY_WORD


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
    Rule(r"\$\w{1,4}\$", replacing(PASSWORD_HASH, "<password>", bool)),
    Rule(r"://\S*@", replacing(IN_URL, "<password>", lambda match: not PLACEHOLDER.fullmatch(match["value"]))),
    Rule(
        rf"(?i:{PASSWORD_WORD})(?:[\"'\] ]*[:=]| (?:is|ist|es|é|è|är):? )",
        replacing(ASSIGNED_PASSWORD, "<password>", _is_assigned_password),
    ),
    Rule(f"(?i:{IN_ANY_LANGUAGE})", replacing(NAMED_PASSWORD, "<password>", _is_named_password)),
    Rule(rf"(?i:\b(?:{SERVICE})\b|msg \S+ id)", partial(TO_SERVICE.sub, _mask_service_command)),
    Rule(
        r"(?i:^\W{0,3}i[dn][a-z]{1,4}[ft][a-z]{0,2}[yi]\s)", lambda text: BARE_IDENTIFY.sub(_mask_bare_identify, text)
    ),
)
