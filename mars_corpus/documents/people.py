"""Taking people out of a document, and hiding who the others are."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from mars_corpus.documents.document import Document, clean
from mars_corpus.documents.masks import MASK, mask_all
from mars_corpus.errors import MarsError
from mars_corpus.messages import Message
from mars_corpus.readers.sources import nick_forms

WORD = re.compile(rf"{MASK.pattern}|[^\W_]+|\S")


def read_nicks(path: Path) -> tuple[str, ...]:
    """Names, one a line or with commas or semicolons between. `#` starts a comment."""
    try:
        text = path.read_text("utf-8-sig")
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise MarsError(f"{path} is not UTF-8 text. Save it as UTF-8, one nick a line.") from None
    entries = re.split(r"[\n,;\t]", re.sub(r"(?m)(?:^|\s)#.*", "", text))
    nicks = {clean(entry).strip("\"'<>").lstrip("@+").lower() for entry in entries} - {""}
    if not nicks:
        raise MarsError(f"{path} names nobody. Put one nick on each line.")
    return tuple(sorted(nicks))


def renamer(names: Iterable[str], new_name: Callable[[str], str]) -> Callable[[str], str]:
    """A function that replaces each of the lower-case `names` where it stands as whole words, longest first."""
    names = set(names)
    lengths: dict[str, set[int]] = {}
    for name in names:
        if first := WORD.search(name):
            lengths.setdefault(first[0], set()).add(len(name))

    def rename(text: str) -> str:
        pieces: list[str] = []
        done = 0
        for word in WORD.finditer(text):
            start = word.start()
            for length in sorted(lengths.get(word[0].lower(), ()), reverse=True) if start >= done else ():
                end = start + length
                name = text[start:end].lower()
                if name in names and not (text[end - 1 : end].isalnum() and text[end : end + 1].isalnum()):
                    pieces += text[done:start], new_name(name)
                    done = end
                    break
        return "".join(pieces) + text[done:]

    return rename


def _rewritten(document: Document, names: dict[str, str | None], texts: Iterable[str]) -> list[Message]:
    return [
        message._replace(
            speaker=names.get(message.speaker) or message.speaker,
            addressee=message.addressee and names.get(message.addressee, message.addressee),
            text=text,
        )
        for message, text in zip(document.messages, texts, strict=True)
    ]


def mask_document(document: Document) -> Document:
    """Masks the texts. A nick that is itself an e-mail or IP address becomes `<email>1`, `<email>2`..."""
    nicks = document.names
    masked = [(nick, new) for nick, new in zip(nicks, mask_all(nicks), strict=True) if new != nick]
    names: dict[str, str | None] = {nick: f"{mask}{number}" for number, (nick, mask) in enumerate(masked, 1)}
    return replace(document, messages=_rewritten(document, names, mask_all(document.texts)))


def exclude(document: Document, nicks: Collection[str]) -> Document:
    """The document without these people's messages. Their names become `<nick>`, and no one addresses them."""
    names = {nick.lower() for nick in nicks}
    gone = {nick for nick in {*document.names, *document.bystanders} if nick_forms(nick) & names}
    rename = renamer(names | {nick.lower() for nick in gone}, lambda _: "<nick>")
    messages = _rewritten(document, dict.fromkeys(gone), map(rename, document.texts))
    return replace(
        document,
        channel=rename(document.channel) if document.channel[:1] != "#" else document.channel,
        messages=[message for message in messages if message.speaker not in gone],
    )


def pseudonymize(document: Document) -> Document:
    """Nicks become user1, user2... in order of appearance, so a pseudonym says nothing about another document."""
    numbers: dict[str, str] = {}

    def pseudonym(nick: str) -> str:
        return numbers.setdefault(nick.lower(), f"user{len(numbers) + 1}")

    names: dict[str, str | None] = {nick: pseudonym(nick) for nick in document.names}
    aliases = {name: name for name in (*numbers, *map(str.lower, document.bystanders))}
    for name in sorted(aliases):  # people write bob for bob_, and Ann for Ann Lee
        for part in (name.strip("_`"), *name.split()):
            if len(part) > 2:
                aliases.setdefault(part, name)
    rename = renamer(aliases, lambda alias: pseudonym(aliases[alias]))
    channel = rename(document.channel) if document.channel[:1] != "#" else document.channel
    return Document(channel, document.day, _rewritten(document, names, map(rename, document.texts)))
