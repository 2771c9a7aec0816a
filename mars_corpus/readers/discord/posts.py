"""From the messages of an export in JSON or HTML to logs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from mars_corpus.messages import Log, Message, Origin
from mars_corpus.readers import exports
from mars_corpus.readers.days import Days, clock_of, day_of, instant_of
from mars_corpus.readers.discord.places import Place

TAG = re.compile(r"#\d{4}$")  # as in ann#1234
# CSV and old HTML do not give a message's kind. These are the exporter's words for what nobody typed.
EVENT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|(?:Added|Removed) .* (?:to|from) the group|Left the group"
    r"|Started a call that lasted .*|Changed the channel icon)\.|Changed the channel name: .*"
)


class User(Struct, frozen=True):
    account: str
    names: list[str]  # the first is shown
    bot_id: str | None = None  # of a bot or a webhook


class Post(Struct, frozen=True):
    number: int  # its position in the file
    id: str
    time: datetime
    author: User
    text: str
    mentioned: Sequence[User]
    reply_id: str | None
    reply_author: User | None


def logs_of(posts: Sequence[Post], place: Place) -> Iterator[Log]:
    days, relays = Days(), _relays(posts)
    for post in posts:
        log = days.log(place.channel, day_of(post.time))
        for user in filter(None, (post.author, post.reply_author, *post.mentioned)):
            known = log.accounts.setdefault(user.account, user.names)
            if known != user.names:
                log.accounts[user.account] = exports.names_of(*known, *user.names)
        origin = Origin(
            instant_of(post.time),
            post.id,
            post.reply_id,
            post.reply_author.account if post.reply_author else None,
            [(f"@{name}", user.account) for user in post.mentioned for name in user.names] or None,
            thread=place.thread,
        )
        is_bot = post.author.bot_id is not None and post.author.bot_id not in relays
        log.messages.append(
            Message(post.number, clock_of(post.time), post.author.account, post.text, bot=is_bot, origin=origin)
        )
    return days.rest()


def _relays(posts: Sequence[Post]) -> set[str]:
    """The webhooks that post under several names. Those are people, whom a bridge relays."""
    accounts: dict[str, set[str]] = defaultdict(set)
    for post in posts:
        if post.author.bot_id:
            accounts[post.author.bot_id].add(post.author.account)
    return {bot_id for bot_id, found in accounts.items() if len(found) > 1}
