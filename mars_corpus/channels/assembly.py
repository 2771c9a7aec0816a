"""From a stretch of a channel's logs to documents: one order, one name a person, reply links, and enough days."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec import structs

from mars_corpus.channels.repeats import without_copies, without_playback
from mars_corpus.documents.addresses import Roster, count_addressed
from mars_corpus.documents.document import Document, renamed, without_empty
from mars_corpus.messages import Log, Message


def assemble(logs: Iterable[Log], irc: bool, min_addressed: int, dropped: Counter[str]) -> Iterator[Document]:
    """Each document runs until a day ends with `min_addressed` addressed messages in it. The last may have fewer.

    The texts are still as they were typed.
    """
    by_day: dict[str, list[Log]] = defaultdict(list)
    for log in logs:
        by_day[log.day or ""].append(log)
    days = sorted(by_day)
    messages = [message for day in days for message in without_copies(_in_order(by_day[day]), dropped)]
    if irc:
        messages = without_playback(messages, dropped)

    accounts = _accounts(log for day in days for log in by_day[day])
    shown = _shown_names(accounts)
    aliases = {shown[account]: names for account, names in accounts.items()}
    if shown:
        messages = [renamed(message, shown) for message in messages]
    by_id = {message.origin.id: message for message in reversed(messages) if message.origin.id}
    linked = ([_with_reply_author(one, by_id) for one in day] for _, day in groupby(messages, attrgetter("day")))
    spoken = (without_empty(day, dropped) for day in linked)

    for own in _enough_days(filter(None, spoken), aliases, irc, min_addressed):
        own_logs = [log for day in dict.fromkeys([message.day for message in own]) for log in by_day[day or ""]]
        present = {shown[account]: account for log in own_logs for account in log.accounts}
        yield Document(
            channel=own_logs[0].channel,
            day=own[0].day,
            messages=_with_lines(own, by_id),
            bystanders=set().union(*(log.bystanders for log in own_logs)),
            aliases={name: list(dict.fromkeys(_names_in(own_logs, account))) for name, account in present.items()},
            accounts=present,
        )


def _in_order(logs: Sequence[Log]) -> list[Message]:
    """One day's messages by time, with each thread's together.

    Where they have no exact times, each file keeps its order, and the earlier file comes first.
    """
    files = [
        [message for log in group for message in log.messages]
        for _, group in groupby(logs, lambda log: log.messages[0].origin.file)
    ]
    if any(message.origin.instant is None for messages in files for message in messages):
        files.sort(key=lambda messages: messages[0].time)
        return [message for messages in files for message in messages]
    threads: dict[str | None, list[Message]] = defaultdict(list)
    for message in sorted((message for messages in files for message in messages), key=attrgetter("origin.instant")):
        threads[message.origin.thread].append(message)
    return [message for thread in threads.values() for message in thread]


def _accounts(logs: Iterable[Log]) -> dict[str, list[str]]:
    accounts: dict[str, list[str]] = {}
    for log in logs:
        for account, names in log.accounts.items():
            accounts.setdefault(account, names)
    return accounts


def _names_in(logs: Sequence[Log], account: str) -> list[str]:
    return [name for log in logs for name in log.accounts.get(account, ())]


def _shown_names(accounts: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Two people with one name stay two: the later is `name_2`."""
    shown: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for account, (first, *_) in accounts.items():
        name = first
        while name.lower() in taken:
            taken[first.lower()] += 1
            name = f"{first}_{taken[first.lower()]}"
        taken[name.lower()] = 1
        shown[account] = name
    return shown


def _with_reply_author(message: Message, by_id: Mapping[str, Message]) -> Message:
    origin = message.origin
    if origin.reply_author is None and origin.reply_id and origin.reply_id in by_id:
        return structs.replace(message, origin=structs.replace(origin, reply_author=by_id[origin.reply_id].speaker))
    return message


def _enough_days(
    days: Iterable[list[Message]], aliases: Mapping[str, Sequence[str]], irc: bool, min_addressed: int
) -> Iterator[list[Message]]:
    own: list[Message] = []
    roster, missing = Roster(aliases=aliases), min_addressed
    for day in days:
        own += day
        roster.add(dict.fromkeys([message.speaker for message in day]))
        missing -= count_addressed(day, roster, irc, missing)
        if not missing:
            yield own
            own, roster, missing = [], Roster(aliases=aliases), min_addressed
    if own:
        yield own


def _with_lines(messages: list[Message], by_id: Mapping[str, Message]) -> list[Message]:
    """With `reply_to`. Where a document has several files, their lines count on as if the files were joined."""
    highest: dict[int, int] = {}
    for file, own in groupby(messages, attrgetter("origin.file")):
        highest[file] = max(highest.get(file, 0), *[message.line for message in own])
    offsets = dict.fromkeys(highest, 0)
    for earlier, later in pairwise(highest):
        offsets[later] = offsets[earlier] + highest[earlier]

    numbered = []
    for message in messages:
        offset, reply_to = offsets[message.origin.file], message.reply_to
        target = message.origin.reply_id and by_id.get(message.origin.reply_id)
        if target and target.origin.file in offsets and target.origin.id != message.origin.id:
            reply_to = target.line + offsets[target.origin.file]
        elif reply_to is not None:
            reply_to += offset
        if offset or reply_to is not None:
            message = structs.replace(message, line=message.line + offset, reply_to=reply_to)
        numbered.append(message)
    return numbered
