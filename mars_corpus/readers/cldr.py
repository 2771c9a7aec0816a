"""The words of dates and times in the world's languages, from CLDR. They load when a time first has such a word."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

WORD = re.compile(r"(?<=\d)日|(?:[^\d\s.,:;/()'\-–،、]|(?<=[ก-๛])\.(?=[ก-๛]))+")  # Thai has dots within abbreviations
PATTERN_FIELD = re.compile(r"'([^']*)'|[A-Za-z]+|\{\d\}")
WIDTHS = ("abbreviated", "wide")
HALVES = {"am": range(12), "pm": range(12, 24), "noon": range(12, 13), "midnight": range(1)}
LONGEST_PERIOD = 24  # characters
VARIANTS = ("zh_Hant", "zh_Hant_HK", "sr_Latn", "pt_PT", "es_MX", "es_CO", "fr_CA", "de_AT", "ar_SY", "ar_MA", "ar_DZ")


class Vocabulary:
    def __init__(self) -> None:
        self.months: dict[str, dict[str, int]] = defaultdict(dict)  # by the word, then by the language
        self.fillers: set[str] = set()  # weekdays, and words such as `de` that stand between the numbers
        self.periods: dict[str, set[int]] = defaultdict(set)  # the hours of each part of the day, by its exact name
        self.languages: dict[str, set[str]] = defaultdict(set)  # that have each word

    def add(self, locale: Any) -> None:
        fillers = [
            *_literals(locale),
            *locale.eras["abbreviated"].values(),
            *(name for _, name in _names(locale.days, (*WIDTHS, "short"))),
        ]
        names, rules = [], locale.day_period_rules.get(None, {})
        for number, name in _names(locale.months):
            if any(map(str.isdigit, name)):  # as in `1月`
                fillers.append(name)
            elif rules and len(words := words_in(name)) == 1:  # in little-covered languages, `Jan` can be June
                self.months[words[0]][locale.language] = number
                names.append(name)
        for period, name in _names(locale.day_periods):
            self.periods[plain(name)].update(HALVES.get(period) or _hours(rules.get(period, ())))
            names.append(name)
        self.fillers.update(words_in(" ".join(fillers)))
        for word in words_in(" ".join(fillers + names)):
            self.languages[word].add(locale.language)


@cache
def vocabulary() -> Vocabulary:
    """Of every language that is official somewhere."""
    from babel import Locale, localedata
    from babel.core import get_global

    spoken = get_global("territory_languages").values()
    official = {language for languages in spoken for language, use in languages.items() if use["official_status"]}
    words = Vocabulary()
    for name in sorted(official.union(VARIANTS).intersection(localedata.locale_identifiers())):
        words.add(Locale.parse(name))
    return words


def plain(text: str) -> str:
    """With ASCII's digits, spaces and colons, and no marks of direction."""
    if text.isascii():
        return text
    text = re.sub(r"[\u200e\u200f\u061c]", "", unicodedata.normalize("NFKC", text))
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def words_in(text: str) -> list[str]:
    return WORD.findall(plain(text).casefold())


def months_named(word: str, languages: Iterable[str] = ()) -> frozenset[int]:
    """More than one only where languages disagree, and none of the given `languages` settles it."""
    months = vocabulary().months
    word = plain(word).casefold().rstrip(".")
    by_language = months.get(word) or months.get(word.removeprefix("ב"), {})  # Hebrew joins "in" to the month
    return frozenset([by_language[one] for one in languages if one in by_language] or by_language.values())


def cut_day_period(before: str, after: str) -> tuple[str, str, set[int]]:
    """What stands before and after a clock, less the name of a part of the day beside it, and that part's hours."""
    periods, before, after = vocabulary().periods, before.rstrip(), after.lstrip()
    for length in range(LONGEST_PERIOD, 0, -1):
        name, rest = after[:length], after[length:]
        if periods.get(name) and not rest[:1].isalpha():
            return before, rest, periods[name]
        name, rest = before[-length:], before[:-length]
        if periods.get(name) and (not rest[-1:].isalpha() or rest.endswith("日")):
            return rest, after, periods[name]
    return before, after, set()


def languages_with(words: Iterable[str]) -> frozenset[str]:
    """Those that have all of the words that any language has."""
    known = [vocabulary().languages[word] for word in words if word in vocabulary().languages]
    return frozenset(set.intersection(*known) if known else ())


def date_orders(languages: Iterable[str]) -> set[str]:
    """Such as `dmy`: those in which any country writes short dates in one of these languages."""
    from babel import Locale, localedata

    names = [name for name in localedata.locale_identifiers() if name.partition("_")[0] in languages]
    patterns = (Locale.parse(name).date_formats["short"].pattern.lower() for name in names)
    return {"".join(dict.fromkeys(re.findall("[dmy]", re.sub("'.*?'", "", pattern)))) for pattern in patterns}


def _names(table: Any, widths: Iterable[str] = WIDTHS) -> Iterator[tuple[Any, str]]:
    for context in ("format", "stand-alone"):
        for width in widths:
            yield from table[context][width].items()


def _literals(locale: Any) -> Iterator[str]:
    tables = locale.date_formats, locale.time_formats, locale.datetime_formats, locale.datetime_skeletons
    for pattern in {str(pattern) for table in tables for pattern in table.values()}:
        yield PATTERN_FIELD.sub(lambda field: f" {field[1] or ''} ", pattern)


def _hours(rules: Iterable[dict[str, int]]) -> Iterator[int]:
    for rule in rules:
        if "from" in rule:
            start, end = rule["from"] // 3600, rule["before"] // 3600
            yield from (hour % 24 for hour in range(start, end if end > start else end + 24))
