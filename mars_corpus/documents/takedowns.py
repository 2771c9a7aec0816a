"""`--exclude-nicks`: removing people under every name that the logs show for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from mars_corpus.documents.document import Document, clean, remask
from mars_corpus.documents.names import NameFinder, base_name, fold, unnumbered
from mars_corpus.documents.pseudonyms import is_everyday_word, name_parts, names_someone
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log

EXCLUDED = "said by an excluded person"
# Servers hand these out to anyone, so a rename links one to a person on that day alone.
LENT_NICK = re.compile(r"(?:guest|unknown|anon|anonymous|user|webchat|mib_?)\d*|\d\w{8}")


def read_nicks(path: Path) -> tuple[str, ...]:
    """One entry a line. `#` starts a comment."""
    try:
        text = path.read_text("utf-8-sig")
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise MarsError(f"{path} is not UTF-8 text. Save it as UTF-8, one name a line.") from None
    lines = (clean(line).strip(",;") for line in re.sub(r"(?m)(?:^|\s)#.*", "", text).splitlines())
    entries = tuple(dict.fromkeys(filter(None, lines)))
    if not entries:
        raise MarsError(f"{path} names nobody. Put one name on each line.")
    return entries


@dataclass
class People:
    """Everyone whom some logs show, and how their names are linked."""

    messages: Counter[str] = field(default_factory=Counter)  # by nick or account
    accounts: dict[str, set[str]] = field(default_factory=dict)  # each one's names
    renames: set[tuple[str, str, str | None]] = field(default_factory=set)  # old, new, day

    def add_log(self, log: Log) -> None:
        self.messages.update([message.speaker for message in log.messages])
        self.renames.update((old, new, log.day) for old, new in log.renames)
        for account, names in log.accounts.items():
            self.accounts.setdefault(account, set()).update(names)

    def add(self, other: "People") -> None:
        self.messages.update(other.messages)
        self.renames |= other.renames
        for account, names in other.accounts.items():
            self.accounts.setdefault(account, set()).update(names)


@dataclass
class Takedown:
    keys: set[str] = field(default_factory=set)  # of the nicks that go; see `_key`
    accounts: set[str] = field(default_factory=set)
    lent: set[tuple[str, str | None]] = field(default_factory=set)  # (key, day)
    # Folded names to replace in text. False for those that we inferred, which go only where they name someone.
    in_text: dict[str, bool] = field(default_factory=dict)
    matches: dict[str, Counter[str]] = field(default_factory=dict)  # by entry: messages under each name

    @classmethod
    def of(cls, lines: Sequence[str], people: People) -> "Takedown":
        takedown, index = cls(), _Index(people)
        for line in lines:
            for entry in _entries(line, index):
                takedown._add(entry, index, people)
        return takedown

    def _add(self, entry: str, index: "_Index", people: People) -> None:
        keys, lent = index.linked_to(_key(entry))
        accounts = index.accounts.get(_key(entry), set())
        nicks = {nick for key in keys for nick in index.nicks.get(key, ())}
        self.keys |= keys
        self.lent |= lent
        self.accounts |= accounts
        self.matches[entry] = Counter({nick: people.messages[nick] for nick in nicks})
        for account in accounts:
            self.matches[entry][min(people.accounts[account])] += people.messages[account]

        for name in {entry, *nicks, *(name for account in accounts for name in people.accounts[account])}:
            for form in (fold(name), *name_parts(name)):
                self.in_text.setdefault(form, False)
        self.in_text[fold(entry).lstrip("@")] = True

    def apply(self, document: Document, dropped: Counter[str]) -> Document:
        """The document without these people's messages. Their names become `<nick>`, and no one addresses them."""
        days = {message.day for message in document.messages}
        gone = {name for name in document.people if self._covers(name, document, days)}
        # Someone who stays keeps their own name in the text, even if it is a part or an alias of one that goes.
        staying = {fold(name) for name in document.people if name not in gone}
        local = NameFinder({fold(name) for name in gone} - self.in_text.keys())

        def replacement(name: str, text: str, start: int, end: int) -> str | None:
            if self.in_text.get(name) is False and name in staying:
                return None
            is_name = self.in_text.get(name) or names_someone(text, start, end) or not is_everyday_word(name)
            return "<nick>" if is_name else None

        removed_lines = {message.line for message in document.messages if message.speaker in gone}
        kept = [
            message._replace(addressee=None, reply_to=None)
            if message.addressee in gone or message.reply_to in removed_lines
            else message
            for message in document.messages
            if message.speaker not in gone
        ]
        dropped[EXCLUDED] += len(document) - len(kept)
        is_irc_channel = document.channel.startswith("#")
        channel = document.channel if is_irc_channel else self._finder.replace(document.channel, replacement)
        document = replace(document, channel=channel, messages=kept)
        texts = [self._finder.replace(text, replacement) for text in document.texts]
        if local:
            texts = [local.replace(text, replacement) for text in texts]
        return remask(document, document.with_texts(texts))

    def _covers(self, name: str, document: Document, days: set[str | None]) -> bool:
        if name in document.accounts:
            return document.accounts[name] in self.accounts
        keys = [key for alias in (name, *document.aliases.get(name, ())) for key in _keys_of(alias)]
        return not self.keys.isdisjoint(keys) or any((key, day) in self.lent for key in keys for day in days)

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.in_text)

    @property
    def people_found(self) -> int:
        return sum(names.total() > 0 for names in self.matches.values())

    def notes(self) -> list[str]:
        """What each entry matched. They name people, so they are for the terminal alone."""
        notes = []
        for entry, names in self.matches.items():
            if names.total():
                listed = ", ".join(f"{name} ({count:,})" for name, count in sorted(names.items()) if count)
                notes.append(f"Excluded {entry}, who wrote as: {listed}.")
        if silent := [entry for entry, names in self.matches.items() if not names.total()]:
            notes.append(
                f"No message in these logs is by: {'; '.join(silent)}. Spell names as `mars-corpus preview` does."
            )
        return notes


class _Index:
    """Nicks and accounts by the keys that match them."""

    def __init__(self, people: People) -> None:
        self.nicks: dict[str, set[str]] = defaultdict(set)
        self.accounts: dict[str, set[str]] = defaultdict(set)
        self.links: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
        renamed = {nick for old, new, _ in people.renames for nick in (old, new)}
        for nick in renamed | people.messages.keys() - people.accounts.keys():
            for key in _keys_of(nick):
                self.nicks[key].add(nick)
        for account, names in people.accounts.items():
            for key in map(_key, (account.partition(":")[2], *names)):
                self.accounts[key].add(account)
        for old, new, day in people.renames:
            for one, other in ((old, new), (new, old)):
                for key in _keys_of(one):
                    self.links[key].add((_key(other), day))

    def linked_to(self, key: str) -> tuple[set[str], set[tuple[str, str | None]]]:
        """The keys that renames lead to: those that hold on every day, and lent ones with their day."""
        keys: set[str] = {key}
        lent: set[tuple[str, str | None]] = set()
        due = list(self.links.get(key, ()))
        while due:
            other, day = due.pop()
            if other in keys or (other, day) in lent:
                continue
            if LENT_NICK.fullmatch(other) or is_everyday_word(other):
                lent.add((other, day))
            else:
                keys.add(other)
                due += self.links.get(other, ())
        return keys, lent


def _key(name: str) -> str:
    """Equal for `Zoe Blatt` and `Blatt, Zoe`, for `zoe` and `zoe|away`, and for all spacings of a phone number."""
    name = fold(name).strip("\"'<>")
    if re.fullmatch(r"\+?[\d\s()-]{8,}", name):
        return re.sub(r"\D", "", name)
    if re.search(r"#\d{4}$", name):  # Discord's tag, which tells namesakes apart
        return name.lstrip("@")
    return " ".join(sorted(base_name(name).replace(",", " ").split()))


def _keys_of(nick: str) -> set[str]:
    return {_key(nick), unnumbered(_key(nick))}


def _entries(line: str, index: _Index) -> Iterable[str]:
    """A line with commas is one name if the logs know it as one, and else a list."""
    whole = line.strip("\"'<>")
    if _key(whole) in index.nicks or _key(whole) in index.accounts:
        return [whole]
    parts = (part.strip().strip("\"'<>") for part in re.split(r"[,;\t]", line))
    return filter(None, parts)
