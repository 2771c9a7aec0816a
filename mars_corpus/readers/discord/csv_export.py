"""DiscordChatExporter's CSV. It has no replies, and only the file's name says which channel it is."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from mars_corpus.messages import Log, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.discord.places import (
    DIRECT_MESSAGES,
    UNMARKED_THREADS,
    Place,
    channel_position,
    direct_chat,
    server_channel,
)
from mars_corpus.readers.discord.posts import EVENT, TAG
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.tables.columns import find_columns
from mars_corpus.readers.tables.delimited import csv_layout, read_csv

# The author's id is read as `id`, so that each row keeps both the id and the name that it was posted under.
COLUMNS = (("id", "AuthorID"), ("speaker", "Author"), ("time", "Date"), ("text", "Content"))
AUTHOR_ID = re.compile(r"[Aa](?i:uthor[\W_]*id)")
FILE_NAME = re.compile(r"(?P<server>.*?) - (?P<names>.*) \[(?P<id>\d+)\].*")
MENTION = re.compile(r"(?<![\w/@])@(?!everyone\b|here\b)(\w+)")


def recognises(file: LogFile) -> bool:
    layout = AUTHOR_ID.search(file.head) and csv_layout(file, ())
    return bool(layout and find_columns(layout.headings, (*COLUMNS, ("attachments", "Attachments"))))


def read(file: LogFile) -> Iterator[Log]:
    place, (names_by_id, mentions) = _place(file), _authors_and_mentions(file)
    _note_lost_mentions(file, names_by_id, mentions)
    for log in read_csv(file, COLUMNS, place.channel, "discord"):
        spoken, accounts = [], {}
        for message in log.messages:
            if EVENT.fullmatch(message.text):
                file.dropped["system line"] += 1
                continue
            author_id, name = message.origin.id or "", message.speaker
            is_webhook = len(names_by_id.get(author_id, ())) > 1
            account = f"discord:{author_id}/{name}" if is_webhook or not author_id else f"discord:{author_id}"
            if account not in accounts:
                accounts[account] = exports.names_of(TAG.sub("", name), name)
            spoken.append(
                structs.replace(message, speaker=account, origin=Origin(message.origin.instant, thread=place.thread))
            )
        yield replace(log, messages=spoken, accounts=accounts)


def _place(file: LogFile) -> Place:
    """The exporter names a file "server - category - channel [id]", or "server - channel - thread [id]"."""
    named = FILE_NAME.fullmatch(file.stem)
    is_direct = file.stem.replace("_", " ").startswith(DIRECT_MESSAGES)
    if not named:
        return direct_chat(file.channel, None) if is_direct else Place(Log(file.channel, None, []))
    names = named["names"].split(" - ")
    if is_direct:
        return direct_chat(names[-1], named["id"])
    at = channel_position(names)
    if names[at + 1 :]:
        file.notes.append(UNMARKED_THREADS)
        return server_channel(names[at], f"{named['server']} - {names[at]}", thread=named["id"])
    return server_channel(names[at], named["id"])


def _authors_and_mentions(file: LogFile) -> tuple[dict[str, set[str]], Counter[str]]:
    """A first pass, for the names that each id posts under, and the first word of each mention."""
    names_by_id: dict[str, set[str]] = defaultdict(set)
    mentions: Counter[str] = Counter()
    if layout := csv_layout(file, COLUMNS):
        author_id, name, text = (layout.places.get(role, 0) for role in ("id", "speaker", "text"))
        rows = csv.reader((f"{line}\n" for line in file.stream_lines()), delimiter=layout.delimiter)
        with suppress(csv.Error):  # the second pass explains it
            for cells in rows:
                if len(cells) > max(author_id, name, text):
                    names_by_id[cells[author_id].strip()].add(cells[name].strip())
                    mentions.update(MENTION.findall(cells[text].lower()) if "@" in cells[text] else ())
    return names_by_id, mentions


def _note_lost_mentions(file: LogFile, names_by_id: Mapping[str, set[str]], mentions: Counter[str]) -> None:
    first_words = {word for names in names_by_id.values() for name in names for word in MENTION.findall(f"@{name}")}
    authors = {word.lower() for word in first_words}
    if lost := sum(count for word, count in mentions.items() if word not in authors):
        file.notes.append(
            f"In {file.name}, {lost:,} of {mentions.total():,} mentions name none of the authors, and give no "
            "addressee. Discord's CSV has user names for authors and display names in mentions. Export JSON instead."
        )
