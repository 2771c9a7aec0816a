"""Everything that decides what a build holds."""

from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from mars_corpus.documents.detector import known_languages
from mars_corpus.errors import MarsError
from mars_corpus.readers.sources import Source

PAPER_LANGUAGES = ("en", "it", "hr", "de", "pt", "sl", "pl", "nl", "es", "sv", "ru", "fr")
MAX_CONTEXT = 100


@dataclass(frozen=True)
class BuildOptions:
    split: tuple[float, ...] = (90, 5, 5)
    split_at: tuple[str, str] | None = None  # the first days of validation and of test; overrules `split`
    seed: int = 0
    languages: tuple[str, ...] = PAPER_LANGUAGES
    context: int = 15
    min_addressed: int = 10
    protocol: str = "paper"
    encoding: str = "utf-8"
    format: str | None = None
    include_private: bool = False
    exclude_nicks: tuple[str, ...] = ()
    pseudonymize: bool = False
    source: Source = field(default_factory=Source)

    def __post_init__(self) -> None:
        if len(self.split) != 3 or min(self.split) < 0 or not abs(sum(self.split) - 100) < 1e-6:
            shares = "/".join(f"{share:g}" for share in self.split)
            raise MarsError(f"--split {shares} must be three shares that sum to 100, such as 90/5/5.")
        if self.split_at and not (all(map(_is_day, self.split_at)) and self.split_at[0] <= self.split_at[1]):
            raise MarsError("--split-at takes two days as YYYY-MM-DD: the first of validation, then the first of test.")
        if unknown := [language for language in self.languages if language not in known_languages()]:
            raise MarsError(f"Unknown language {', '.join(unknown)}. Choose from: {' '.join(known_languages())}.")
        if not 1 <= self.context <= MAX_CONTEXT:
            raise MarsError(f"--context {self.context} must be between 1 and {MAX_CONTEXT}.")
        if self.min_addressed < 1:
            raise MarsError(f"--min-addressed {self.min_addressed} must be at least 1.")
        if self.protocol not in ("paper", "hard"):
            raise MarsError(f"Unknown protocol {self.protocol!r}. Choose paper or hard.")
        try:
            b"text".decode(self.encoding, "replace")
        except LookupError:
            raise MarsError(f"Unknown encoding {self.encoding!r}. Use a name such as utf-16 or cp1251.") from None

    def public(self) -> dict[str, Any]:
        """The options as the manifest records them: it counts the excluded people and does not name them."""
        return asdict(self) | {"split": list(map(float, self.split)), "exclude_nicks": len(self.exclude_nicks)}


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
