"""Phone numbers: international, after a word for a phone, or national in one of a language's countries."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from mars_corpus.documents.masks.rule import UNSPACED, Rule, at_an_initial, replacing, text_before

SPACING = r"[ .()/\xa0\u202f\u2010-\u2015-]"
INTERNATIONAL = re.compile(rf"(?<![^\W{UNSPACED}])(?<![/=])[+＋]\(?[1-9](?:{SPACING}{{0,2}}\d){{7,18}}")
NORTH_AMERICAN = re.compile(r"(?<![\w./=#-])(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[.-]\d{4}(?![\w/-]|\.\d)")
PHONE_WORD = (
    r"call|phone|tel|mobile|cell|whats ?app|sms|text me|fax|my number|handy|ruf|fone|celular|cellulare|zap|wa\.me"
    r"|t[eé]l[eé]fon|t[eé]l[eé]phone|тел|звони|номер|电话|電話|手机|手機"
    r"|m[oó]vil|ll[aá]ma(?:me|r|nos)|telem[oó]vel|liga(?:r|-me)|chiama(?:mi)?|appelle|zadzwo[nń]|kom[oó]rk[aię]|mobil"
    r"|tlf|puhelin|携帯|전화|연락처|휴대폰|هاتف|جوال|تلفن|טלפון|फ़?ोन|मोबाइल|โทร"
    r"|(?:mi|meu|mio|mon) n[uú]m[eé]ro|(?:meine|mijn|mitt?) nummer|m[oó]j (?:numer|broj)|moja številka|moje číslo"
)
ANNOUNCEMENT = (
    rf"{at_an_initial(PHONE_WORD)}"
    rf"(?<![a-z])(?:{PHONE_WORD})(?:s|e|o|nummer|ефон|те)?(?![a-z])[^\d\n<]{{0,16}}?(?<![a-z#.=-])"
)
AFTER_PHONE_WORD = re.compile(
    rf"{ANNOUNCEMENT}(?P<value>\(?\d(?:{SPACING}{{0,2}}\d){{8,14}})(?![\da-z:]|\.\d)", re.IGNORECASE
)
PHONE_WORD_BEFORE = re.compile(rf"{ANNOUNCEMENT}$", re.IGNORECASE)
DATE_OR_VERSION = re.compile(r"(?:19|20)\d\d[-/.]\d\d[-/.]|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|\d+\.\d\b|\d+\.\d+$")
FEWEST_DIGITS = 10  # of a number that has the right length for its country but is not in use there

DIGIT = "[0-9０-９٠-٩۰-۹०-९০-৯๐-๙]"
NATIONAL_HINT = f"{DIGIT}(?:[ ./()（）\xa0\u202f\u2010-\u2015\u2212－ー-]{{0,3}}{DIGIT}){{7}}"
GAP = r"(?:[)）][ -]?|[ -]?[(（]| [-/] |[ ./\xa0\u202f\u2010-\u2015\u2212－ー-])"
DIGIT_GROUPS = re.compile(rf"[(（]?\d++(?:{GAP}\d++)*+")
PART_OF_A_WORD_BEFORE = re.compile(rf"(?:[^\W{UNSPACED}]|[#=/\\$€£+~%&*]|\w[-@]|\d[:,.])$")
IN_LINK = re.compile(r"(?:://|www\.)[!-~]*+$")
PART_OF_A_WORD_AFTER = re.compile(rf"[^\W{UNSPACED}]|[%=@]|[-./]\w|[:,]\d", re.ASCII)
NAMED_AS_OTHER = re.compile(
    r"(?:\b(?:bug|issue|ticket|order|invoice|serial|id|pid|uid|isbn|ean|sku|version|build|rev|revision|code|error|size"
    r"|seed|qq|icq|bugs?|sn|s/n)|群)[\s:：=\"'#№]*(?:(?:number|no\.?|is)[\s:]*)*$",
    re.IGNORECASE,
)
UNIT = re.compile(
    r" ?(?:[€$£₽円元원]|(?:[kmgt]i?b|bytes?|bits?|[kmg]?hz|[mnµ]s|eur|euros?|usd|zł|kr|руб|байт)\b)", re.I
)
OTHER_NUMBER = re.compile(
    r"(?:19|20)\d\d(\D?)(?:0\d|1[0-2])\1[0-3]\d|[0-3]?\d(\D?)[0-3]?\d\2(?:19|20)\d\d(?!\d)"  # it starts with a date
    r"|[0-3]\d([./-])[0-3]\d\3\d\d(?: |$)"
    r"|(?:19|20)\d\d\D+(?:19|20)\d\d$|\d+00\D+\d+00$|[1-9]\d{4}-\d{5}$"  # a range
    r"|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$|[1-9]\d{0,2}(?:\.\d{3})+$"  # a decimal, an IP address, an amount
    r"|[1-9]\d*(?: ?/ ?\d+)+$|0?123456789?0?$"  # models of a product, and counting
)
SHORTEST, LONGEST, MOST_GROUPS = 8, 13, 6


def mask_national(text: str, language: str) -> str:
    """Numbers as people write them within a country where the language is official."""
    return DIGIT_GROUPS.sub(lambda match: _mask_national(match, language), text)


def has_candidate(text: str) -> bool:
    return any(map(_is_candidate, DIGIT_GROUPS.finditer(text)))


@cache
def regions_of(language: str) -> list[str]:
    """Those where CLDR has the language as official, its likeliest first."""
    from babel.core import get_global
    from phonenumbers import SUPPORTED_REGIONS

    code = {"tl": "fil"}.get(language, language.partition("-")[0])
    likeliest = get_global("likely_subtags").get(code, "").rpartition("_")[2]
    official = [
        region
        for region, spoken in sorted(get_global("territory_languages").items())
        if any(name.partition("_")[0] == code and use["official_status"] for name, use in spoken.items())
    ]
    return [region for region in dict.fromkeys([likeliest, *official]) if region in SUPPORTED_REGIONS]


def _count_digits(written: str) -> int:
    return sum(map(str.isdigit, written))


def _is_candidate(match: re.Match[str]) -> bool:
    """Whether the digits are enough for a phone number, and are not part of a link, an id or the like."""
    if len(match[0]) < SHORTEST or _count_digits(match[0]) < SHORTEST or OTHER_NUMBER.match(match[0]):
        return False
    if match[0].isdigit() and not FEWEST_DIGITS <= len(match[0]) <= LONGEST and not _is_short_and_announced(match):
        return False
    before = text_before(match, 30)
    is_in_link = IN_LINK.search(text_before(match, 300).rpartition(" ")[2])
    return not (is_in_link or PART_OF_A_WORD_BEFORE.search(before[-2:]) or NAMED_AS_OTHER.search(before))


def _is_short_and_announced(match: re.Match[str]) -> bool:
    """Some countries' numbers have only eight digits. Without gaps, those need a word for a phone before them."""
    return len(match[0]) == SHORTEST and bool(PHONE_WORD_BEFORE.search(text_before(match, 40)))


def _mask_national(match: re.Match[str], language: str) -> str:
    """The groups must be phone numbers from the first on. After the last may come one short number, such as an hour."""
    if not _is_candidate(match):
        return match[0]
    groups = list(re.finditer(r"[(（]?\d+", match[0]))
    if PART_OF_A_WORD_AFTER.match(match.string, match.end()) or UNIT.match(match.string, match.end()):
        groups.pop()
    if groups and _is_short_and_announced(match):
        return "<phone>" if _is_in_use(match[0], language) else match[0]
    pieces: list[str] = []
    done = 0
    while count := _groups_in_number(groups, language):
        start, end = groups[0].start(), groups[count - 1].end()
        if match[0][start] in "(（" and not re.search("[)）]", match[0][start:end]):
            start += 1
        pieces += match[0][done:start], "<phone>"
        done, groups = end, groups[count:]
    rest = match[0][done:]
    return "".join(pieces) + rest if re.fullmatch(r"(?:[)）]? \D*\d{1,2}(?:\D\d{1,2})?)?", rest) else match[0]


def _groups_in_number(groups: list[re.Match[str]], language: str) -> int:
    """How many of the first groups make the longest phone number, or 0."""
    for count in range(min(len(groups), MOST_GROUPS), 0, -1):
        if _is_national(groups[0].string[groups[0].start() : groups[count - 1].end()], language):
            return count
    return 0


@lru_cache(maxsize=2**12)
def _is_national(written: str, language: str) -> bool:
    if not SHORTEST <= _count_digits(written) <= LONGEST or OTHER_NUMBER.match(written):
        return False
    import phonenumbers

    groups = [phonenumbers.normalize_digits_only(group) for group in re.findall(r"\d+", written)]
    digits = "".join(groups)
    is_round = digits.endswith("00000") or len(set(digits)) <= 2
    is_counting = len(groups) > 1 and all(int(later) == int(earlier) + 1 for earlier, later in pairwise(groups))
    if is_round or is_counting or any(len(group) < 2 for group in groups[2:]):
        return False
    regions = regions_of(language)
    is_bare = len(groups) == 1 and not digits.startswith("0")
    if is_bare or len(digits) == SHORTEST or (len(digits) < FEWEST_DIGITS and language == "en"):
        regions = regions[:1]  # or some small territory's plan fits almost any number
    return any(_is_written_as_in(region, groups) for region in regions)


def _is_in_use(digits: str, language: str) -> bool:
    """In the language's likeliest country."""
    import phonenumbers

    try:
        return any(phonenumbers.is_valid_number(phonenumbers.parse(digits, one)) for one in regions_of(language)[:1])
    except phonenumbers.NumberParseException:
        return False


def _is_written_as_in(region: str, groups: list[str]) -> bool:
    """A trunk prefix, such as a first 0, marks a phone number. Without one, its grouping or a mobile's range must."""
    import phonenumbers

    digits = "".join(groups)
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return False
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return False
    usual = re.findall(r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
    kind = phonenumbers.number_type(number)
    is_in_use, is_mobile = kind != phonenumbers.PhoneNumberType.UNKNOWN, kind == phonenumbers.PhoneNumberType.MOBILE

    if digits != "".join(usual):  # its prefix is left out, as is usual with India's mobiles
        abroad = re.findall(r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL))
        has_enough_groups = len(groups) > (1 if is_mobile else 3)
        return is_in_use and len(digits) >= FEWEST_DIGITS and has_enough_groups and groups == abroad[1:]
    has_prefix = digits.startswith("0") or digits != phonenumbers.national_significant_number(number)
    starts_as_usual = len(groups) > 1 and groups[0] == usual[0]
    if has_prefix and len(digits) >= FEWEST_DIGITS:
        return is_in_use or (starts_as_usual and len(digits) > FEWEST_DIGITS) or (groups == usual and len(groups) > 2)
    if len(groups) == 1:
        return is_mobile and len(digits) >= FEWEST_DIGITS
    ends_in_pairs = len(groups) > 3 and len(groups[-2]) == len(groups[-1]) == 2
    is_near_usual = ends_in_pairs or (starts_as_usual and (has_prefix or is_mobile))
    is_usual = groups == usual or (is_mobile and list(map(len, groups)) == [3, 2, 3])  # as in Norway
    return is_in_use and (is_usual or (len(digits) > SHORTEST and is_near_usual))


def _mask_international(match: re.Match[str]) -> str:
    """Other numbers may follow it, so the longest start that is a phone number goes."""
    import phonenumbers

    for group in reversed(list(re.finditer(r"\d+", match[0]))):
        start = match[0][: group.end()]
        digits = re.sub(r"\D", "", start)
        try:
            number = phonenumbers.parse(start)
        except phonenumbers.NumberParseException:
            continue
        fits = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        is_decimal = re.match(r"\+\d+\.\d+$", start) and not phonenumbers.is_valid_number(number)
        if phonenumbers.is_valid_number(number) or (fits and len(digits) >= FEWEST_DIGITS and not is_decimal):
            return "<phone>" + match[0][group.end() :]
    return match[0]


def _is_north_american(match: re.Match[str]) -> bool:
    import phonenumbers

    return phonenumbers.is_possible_number(phonenumbers.parse(match[0], "US")) and match[0].lstrip("(1 .-")[0] != "0"


RULES = (
    Rule(r"[+＋]\(?\d(?:\D{0,2}\d){7}", lambda text: INTERNATIONAL.sub(_mask_international, text)),
    Rule(r"\d{3}[.-]\d{4}", replacing(NORTH_AMERICAN, "<phone>", _is_north_american)),
    Rule(
        r"\d(?:[^\w\n]{0,2}\d){8}",
        replacing(AFTER_PHONE_WORD, "<phone>", lambda match: not DATE_OR_VERSION.match(match["value"])),
    ),
)
