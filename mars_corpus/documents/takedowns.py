"""`--exclude-nicks`: removing people under every name that the logs show for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

from msgspec import structs

from mars_corpus.documents.document import Document, clean, remask
from mars_corpus.documents.inflections import Inflections
from mars_corpus.documents.names import NameFinder, base_name, fold, labelled_name, unnumbered, words_of
from mars_corpus.documents.pseudonyms import form_names_someone, name_parts, names_someone
from mars_corpus.documents.words import KNOWN_WORD, frequency, is_everyday_word, personal_names
from mars_corpus.errors import MarsError
from mars_corpus.messages import Log, Message

EXCLUDED = "said by an excluded person"
SHORTEST_IN_A_WORD = 5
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
        keys, lent = index.linked_to(index.key_of(entry))
        accounts = index.accounts.get(index.key_of(entry), set())
        nicks = {nick for key in keys for nick in index.nicks.get(key, ())}
        self.keys |= keys
        self.lent |= lent
        self.accounts |= accounts
        self.matches[entry] = Counter({nick: people.messages[nick] for nick in nicks})
        for account in accounts:
            self.matches[entry][min(people.accounts[account])] += people.messages[account]

        names = {entry, *nicks, *(name for account in accounts for name in people.accounts[account])}
        for name in names:
            self.in_text.setdefault(fold(name), False)
            for part in name_parts(name):
                is_team = "|" in name and index.labels.get(part, set()) - names and part not in personal_names()
                if not is_team:
                    self.in_text.setdefault(part, False)
        self.in_text[fold(entry).lstrip("@")] = True

    def apply(self, document: Document, dropped: Counter[str], language: str = "en") -> Document:
        """The document without these people's messages. Their names become `<nick>`, and no one addresses them."""
        days = {message.day for message in document.messages}
        gone = {name for name in document.people if self._covers(name, document, days)}
        removed_lines = {message.line for message in document.messages if message.speaker in gone}
        kept = [_unlinked(one, gone, removed_lines) for one in document.messages if one.speaker not in gone]
        dropped[EXCLUDED] += len(document) - len(kept)

        staying = [name for name in document.people if name not in gone]
        staying += [alias for name in staying for alias in document.aliases.get(name, ())]
        document = replace(document, messages=kept)
        channel, *texts = self._without_names([document.channel, *document.texts], language, gone, staying)
        document = replace(document, channel=self._without_run_together_names(channel))
        return remask(document, document.with_texts(texts))

    def in_title(self, title: str) -> str:
        """The name of a channel, a thread or a file, with `<nick>` for these people."""
        return self._without_run_together_names(self._without_names([title], "en")[0])

    def _without_names(
        self, texts: Sequence[str], language: str, gone: Iterable[str] = (), staying: Iterable[str] = ()
    ) -> list[str]:
        """Someone who is `staying` keeps their own name, even if it is a part, an alias or a form of one that goes."""
        kept = {name for name in map(fold, staying) if not self.in_text.get(name)}
        kept_parts = {part for name in kept for part in name_parts(name)}
        words = list(map(words_of, texts))
        forms = self._inflections.forms_among(chain.from_iterable(words), language)
        forms = {word: form for word, form in forms.items() if word not in kept_parts and form.name not in kept}
        labelled = [name for name in kept if "|" in name]

        def replacement(name: str, text: str, start: int, end: int) -> str | None:
            if name in kept:
                return text[start:end]
            if name in forms:
                return "<nick>" if form_names_someone(forms[name], text, start, end) else None
            is_name = self.in_text.get(name) or names_someone(text, start, end) or not is_everyday_word(name)
            return "<nick>" if is_name else None

        local = {*map(fold, gone), *forms, *labelled} - self.in_text.keys()
        finder = NameFinder(local | self.in_text.keys()) if local else self._finder
        return finder.replace_all(texts, words, replacement)

    def _without_run_together_names(self, title: str) -> str:
        """Channels have names such as #askmarisol."""

        def replacement(word: re.Match[str]) -> str:
            folded = fold(word[0])
            name = next((name for name in self._distinctive_names if name in folded), None)
            return folded.replace(name, "<nick>") if name and not frequency(folded, "en", KNOWN_WORD) else word[0]

        return re.sub(r"\w+", replacement, title)

    def _covers(self, name: str, document: Document, days: set[str | None]) -> bool:
        if name in document.accounts:
            return document.accounts[name] in self.accounts
        keys = [key for alias in (name, *document.aliases.get(name, ())) for key in _keys_of(alias)]
        return not self.keys.isdisjoint(keys) or any((key, day) in self.lent for key in keys for day in days)

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.in_text)

    @cached_property
    def _inflections(self) -> Inflections:
        return Inflections(sorted(self.in_text))

    @cached_property
    def _distinctive_names(self) -> list[str]:
        """Longest first."""
        names = [name for name in self.in_text if len(name) >= SHORTEST_IN_A_WORD and not is_everyday_word(name)]
        return sorted(names, key=lambda name: (-len(name), name))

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
        self.labels: dict[str, set[str]] = defaultdict(set)  # the names that hold each, as `Support | Mira` does
        renamed = {nick for old, new, _ in people.renames for nick in (old, new)}
        for nick in renamed | people.messages.keys() - people.accounts.keys():
            for key in _keys_of(nick):
                self.nicks[key].add(nick)
        for account, names in people.accounts.items():
            for name in (account.partition(":")[2], *names):
                for key in (_key(name), _base_key(name)):
                    self.accounts[key].add(account)
        for name in chain(people.messages, *people.accounts.values()):
            for label in _labels(name):
                self.labels[label].add(name)
        for old, new, day in people.renames:
            for one, other in ((old, new), (new, old)):
                for key in _keys_of(one):
                    self.links[key].add((self.key_of(other), day))

    def key_of(self, name: str) -> str:
        """`zoe|cooking` is zoe if the logs have a plain `zoe`. `Support | Mira` is never all of Support."""
        base = _base_key(name)
        is_a_nick = any(_key(nick) == base for nick in self.nicks.get(base, ()))
        return base if is_a_nick and " " not in name and not is_everyday_word(base) else _key(name)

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
    return " ".join(sorted(labelled_name(name).replace(",", " ").replace("|", " | ").split()))


def _base_key(name: str) -> str:
    """Without any label, so that the entry `zoe` matches `zoe|cooking` and `Zoe (she/her)`."""
    return _key(name if re.search(r"#\d{4}$", name) else base_name(name))


@lru_cache(maxsize=2**14)
def _keys_of(nick: str) -> set[str]:
    return {_key(nick), _base_key(nick), unnumbered(_base_key(nick))}


def _labels(name: str) -> list[str]:
    return name_parts(name) if "|" in name else []


def _unlinked(message: Message, gone: set[str], removed_lines: set[int]) -> Message:
    if message.addressee in gone:
        message = structs.replace(message, addressee=None)
    return structs.replace(message, reply_to=None) if message.reply_to in removed_lines else message


def _entries(line: str, index: _Index) -> Iterable[str]:
    """A line with commas is one name if the logs know it as one, and else a list."""
    whole = line.strip("\"'<>")
    if _key(whole) in index.nicks or _key(whole) in index.accounts:
        return [whole]
    parts = (part.strip().strip("\"'<>") for part in re.split(r"[,;\t]", line))
    return filter(None, parts)
