"""Everything that decides what a build holds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from mars_corpus.documents.detector import known_languages
from mars_corpus.documents.sources import Source
from mars_corpus.errors import MarsError

__all__ = ["PAPER_LANGUAGES", "PROTOCOLS", "BuildOptions", "known_languages"]

PAPER_LANGUAGES = ("en", "it", "hr", "de", "pt", "sl", "pl", "nl", "es", "sv", "ru", "fr")
DEFAULT_SPLIT = (90, 5, 5)
PROTOCOLS = ("paper", "hard", "speaker")
COLUMN_ROLES = ("time", "speaker", "text", "channel", "date", "addressee", "speaker_id", "id", "reply_to")
DATE_ORDERS = ("dmy", "mdy", "ymd")
MAX_CONTEXT = 100


@dataclass(frozen=True)
class BuildOptions:
    split: tuple[float, ...] | None = None  # in percent; by default, as the logs' folders give it, or else 90/5/5
    split_at: tuple[str, str] | None = None  # the first days of validation and of test; overrules `split`
    days: tuple[str, str] | None = None  # the first and the last to read; a log without a day is always read
    seed: int = 0
    languages: tuple[str, ...] = ()  # by default, the paper's for Ubuntu's site, and any for other logs
    context: int = 15
    min_addressed: int = 10
    protocol: str = "paper"
    encoding: str = "utf-8"
    format: str | None = None
    include_private: bool = False
    exclude_nicks: tuple[str, ...] = ()
    pseudonymize: bool = False
    source: Source = field(default_factory=Source)
    columns: tuple[tuple[str, str], ...] = ()  # of tables: (role, a heading, position from 1 or dotted path)
    date_order: str | None = None  # for dates such as 01/02/24 that no other row settles
    # For the card:
    title: str | None = None
    credit: str | None = None  # where the logs come from
    license: str | None = None  # such as cc-by-4.0 or public-domain

    def __post_init__(self) -> None:
        self._check_split()
        self._check_sampling()
        self._check_reading()

    @property
    def shares(self) -> tuple[float, ...]:
        """Of train, validation and test, in percent."""
        return DEFAULT_SPLIT if self.split is None else self.split

    def takes_day(self, day: str | None) -> bool:
        return not (self.days and day) or self.days[0] <= day <= self.days[1]

    def for_manifest(self, people_excluded: int, languages: Sequence[str]) -> dict[str, Any]:
        """It counts the excluded people and does not name them."""
        settled = {"split": list(map(float, self.shares)), "languages": list(languages)}
        return asdict(self) | settled | {"exclude_nicks": people_excluded}

    def _check_split(self) -> None:
        if len(self.shares) != 3 or min(self.shares) < 0 or not abs(sum(self.shares) - 100) < 1e-6:
            shares = "/".join(f"{share:g}" for share in self.shares)
            raise MarsError(f"--split {shares} must be three shares that sum to 100, such as 90/5/5.")
        if self.split_at and not (all(map(_is_day, self.split_at)) and self.split_at[0] <= self.split_at[1]):
            raise MarsError("--split-at takes two days as YYYY-MM-DD: the first of validation, then the first of test.")

    def _check_sampling(self) -> None:
        if unknown := [language for language in self.languages if language not in known_languages()]:
            raise MarsError(f"Unknown language {', '.join(unknown)}. Choose from: {' '.join(known_languages())}.")
        if not 1 <= self.context <= MAX_CONTEXT:
            raise MarsError(f"--context {self.context} must be between 1 and {MAX_CONTEXT}.")
        if self.min_addressed < 1:
            raise MarsError(f"--min-addressed {self.min_addressed} must be at least 1.")
        if self.protocol not in PROTOCOLS:
            raise MarsError(f"Unknown protocol {self.protocol!r}. Choose from: {', '.join(PROTOCOLS)}.")

    def _check_reading(self) -> None:
        if self.days and not (all(map(_is_day, self.days)) and self.days[0] <= self.days[1]):
            raise MarsError("`days` takes two days as YYYY-MM-DD: the first to read, then the last.")
        try:
            b"text".decode(self.encoding, "replace")
        except LookupError:
            raise MarsError(f"Unknown encoding {self.encoding!r}. Use a name such as utf-16 or cp1251.") from None
        for role, column in self.columns:
            if role not in COLUMN_ROLES or column in ("", "0"):
                raise MarsError(
                    f"--columns cannot take {role}={column}. Give ROLE=COLUMN pairs, as in time=3,speaker=nick, with "
                    f"positions counted from 1. The roles are: {', '.join(COLUMN_ROLES)}."
                )
        if self.date_order not in (None, *DATE_ORDERS):
            raise MarsError(f"Unknown date order {self.date_order!r}. Choose from: {', '.join(DATE_ORDERS)}.")


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
