"""Telegram Desktop's `messages.html`, `messages2.html` and so on, with a thousand messages on each page."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, count, islice
from typing import NamedTuple

from msgspec import structs

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports, markup
from mars_corpus.readers.days import Days, clock_of, day_of
from mars_corpus.readers.indexes import read_once
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.markup import Element, classes, find, find_all, label
from mars_corpus.readers.telegram.topics import SAMPLE, Link, Topics

RECORD = "message"
TIME = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) (\d\d):(\d\d):(\d\d)(?: (?:UTC|GMT)([+-])(\d\d?):?(\d\d)?)?")
TOPIC_CREATED = re.compile(r".*? created topic «(.*)»")
VIA_A_BOT = re.compile(r" via @\w+$")
MAY_BE_PRIVATE = (
    "Telegram's HTML does not say whether a chat is public, so it is left out as private. Export the chat as JSON, "
    "or pass --include-private if it is public."
)


class Sender(NamedTuple):
    account: str
    name: str


def recognises(file: LogFile) -> bool:
    return markup.is_page(file) and '<div class="page_wrap' in file.head and '<div class="page_body' in file.head


def read(file: LogFile) -> Iterator[Log]:
    if "chat_page" not in file.head:
        file.skipped = "index of an export"
        return
    if file.beside("result.json"):
        file.skipped = "same chat as result.json"
        return
    if not file.options.include_private:
        file.notes.append(MAY_BE_PRIVATE)

    pieces = markup.pieces(file, RECORD)
    first = next(pieces)
    heading = find(first, "page_header")
    name = "" if heading is None else label(heading)
    chat = Log(name or file.folder.name, None, [], access="private", home=str(file.real_folder))
    topics, days = _topics(_first_page(file)), Days()
    for run in file.own_runs(_with_senders(_records(chain([first], pieces)))):
        earlier: set[Sender] = set()
        for record, link, sender in run:
            with exports.DroppingIncomplete(file):
                if reason := _why_no_message(record):
                    file.dropped[reason] += 1
                elif not sender:
                    file.dropped[exports.INCOMPLETE] += 1
                else:
                    time = _time(record)
                    log = days.log(topics.channel(chat, link.id), day_of(time))
                    origin = Origin(float(link.id), str(link.id), topics.true_reply(link))
                    _add_message(
                        Message(link.id, clock_of(time), sender.account, "", origin=origin), record, earlier, log
                    )
                    log.accounts[sender.account] = [sender.name]
                    earlier.add(sender)
        yield from days.rest()


def _records(pieces: Iterable[Element]) -> Iterator[tuple[Element, Link]]:
    for piece in pieces:
        for record in find_all(piece, RECORD):
            number = re.fullmatch(r"message(-?\d{1,18})", record.get("id", ""))
            is_service = "service" in classes(record)
            if number and not (is_service and int(number[1]) < 0):  # those are the dates between days
                yield record, _link(record, int(number[1]), is_service)


def _link(record: Element, number: int, is_service: bool) -> Link:
    if is_service:
        created = TOPIC_CREATED.fullmatch(label(record))
        return Link(number, title=created[1] if created else None)
    anchor = record.find("div/div[@class='reply_to details']/a")
    target = None if anchor is None else re.search(r"#go_to_message(-?\d{1,18})", anchor.get("href", ""))
    return Link(number, int(target[1]) if target else None)


def _with_senders(records: Iterable[tuple[Element, Link]]) -> Iterator[tuple[Element, Link, Sender | None]]:
    """A sender is named only on the first of their messages in a row. No id is given, but an avatar's colour is."""
    sender = None
    for record, link in records:
        if (heading := record.find("div/div[@class='from_name']")) is not None:
            name, avatar = VIA_A_BOT.sub("", label(heading)), record.find("div/div[@class]")
            colours = [colour for colour in classes(avatar) if re.fullmatch(r"userpic\d+", colour)]
            sender = Sender("/".join([f"telegram:{name}", *colours]), name)
        elif "joined" not in classes(record):
            sender = None
        yield record, link, sender


def _first_page(file: LogFile) -> LogFile:
    """Or the page itself, if it is not one of a series."""
    return (re.fullmatch(r"messages\d*\.html", file.name) and file.beside("messages.html")) or file


@read_once
def _topics(first_page: LogFile) -> Topics:
    """A first pass over all pages, since a message's topic follows from earlier ones."""
    links = (link for page in _pages(first_page) for _, link in _records(markup.pieces(page, RECORD)))
    sample = list(islice(links, SAMPLE))
    topics = Topics(sample)
    for link in chain(sample, links):
        topics.add(link)
    return topics


def _pages(first_page: LogFile) -> Iterator[LogFile]:
    yield first_page
    for number in count(2) if first_page.name == "messages.html" else ():
        if not (page := first_page.beside(f"messages{number}.html")):
            return
        yield page


def _why_no_message(record: Element) -> str | None:
    if "service" in classes(record):
        return "system line"
    return "forwarded" if find_all(record, "forwarded") else None


def _time(record: Element) -> datetime:
    """In UTC. Old exports give no zone, and keep the clock of the exporting computer."""
    written = TIME.match(find_all(record, "date")[0].get("title", ""))
    if not written:
        raise ValueError("no time")
    day, month, year, hour, minute, second = map(int, written.groups()[:6])
    sign, hours, minutes = written.groups("0")[6:]
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    return datetime(year, month, day, hour, minute, second) + (offset if sign == "-" else -offset)


def _add_message(message: Message, record: Element, earlier: set[Sender], log: Log) -> None:
    """With its text. A mention has no id here, so it counts only if one earlier sender has that name or first name."""
    text, mentions = find(record, "text"), []
    for anchor in () if text is None else text.iter("a"):
        typed = label(anchor)
        if "ShowMentionName" in anchor.get("onclick", ""):
            fitting = [sender for sender in earlier if f"{sender.name} ".startswith(f"{typed} ")]
            if len(fitting) == 1:
                mentions.append((typed, fitting[0].account))
                log.accounts[fitting[0].account] = [fitting[0].name]
        elif typed.startswith("@"):
            log.bystanders.add(typed[1:])
    origin = structs.replace(message.origin, mentions=mentions or None)
    log.messages.append(structs.replace(message, text=markup.typed_text(text), origin=origin))
