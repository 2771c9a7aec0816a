"""DiscordChatExporter's HTML. Its dates are in the exporter's locale, so times are taken from the messages' ids."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from mars_corpus.errors import MarsError
from mars_corpus.messages import Log
from mars_corpus.readers import exports, markup
from mars_corpus.readers.days import time_of
from mars_corpus.readers.discord.places import (
    DIRECT_MESSAGES,
    UNMARKED_THREADS,
    Place,
    channel_position,
    direct_chat,
    server_channel,
)
from mars_corpus.readers.discord.posts import EVENT, TAG, Post, User, logs_of
from mars_corpus.readers.logfile import LogFile
from mars_corpus.readers.markup import Element, find, find_all, label

FIRST_ID_INSTANT = 1_420_070_400  # the start of 2015. An id's upper bits count the milliseconds since.
ID_LOWER_BITS = 22
OWN_CLASS = re.compile(r"""<(?:style[^<]*\.|\w+ class=["']?)chatlog__""")
GROUP = "chatlog__message-group"  # one author's messages in a row. Only the first can be a reply.
# The classes of each part: the current one, then those of older versions.
HEADING = ("preamble__entry", "info__guild-name", "info__channel-name")
AUTHOR = ("chatlog__author", "chatlog__author-name")
BOT_TAG = ("chatlog__author-tag", "chatlog__bot-label", "chatlog__bot-tag")
REPLY_LINK = ("chatlog__reply-link", "chatlog__reference-link")
REPLY_AUTHOR = ("chatlog__reply-author", "chatlog__reference-author", "chatlog__reference-name")
MENTION = ("chatlog__markdown-mention", "mention")
TAGS = {
    **dict.fromkeys(("chatlog__markdown-pre--multiline", "pre--multiline"), "pre"),
    **dict.fromkeys(("chatlog__markdown-pre--inline", "pre--inline"), "code"),
    **dict.fromkeys(("chatlog__markdown-quote", "quote"), "blockquote"),
    "chatlog__edited-timestamp": markup.HIDDEN,
}


def recognises(file: LogFile) -> bool:
    return markup.is_page(file) and bool(OWN_CLASS.search(file.head))


def read(file: LogFile) -> Iterator[Log]:
    pieces = markup.pieces(file, GROUP)
    first = next(pieces)
    place = _place(file, [label(entry) for entry in find_all(first, *HEADING)])
    for run in file.own_runs(enumerate(_messages(file, chain([first], pieces)), 1)):
        posts = []
        for number, (message, group, is_first) in run:
            with exports.DroppingIncomplete(file):
                if reason := _why_no_message(message):
                    file.dropped[reason] += 1
                elif EVENT.fullmatch((post := _post(number, message, group, is_first)).text):
                    file.dropped["system line"] += 1
                else:
                    posts.append(post)
        yield from logs_of(posts, place)


def _place(file: LogFile, heading: list[str]) -> Place:
    """The heading gives the server, and then "category / channel / thread"."""
    if len(heading) < 2:
        raise MarsError(f"{file.path} has no heading that names its Discord channel. Export it again, or move it away.")
    server, names = heading[0], heading[1].split(" / ")
    if server == DIRECT_MESSAGES:
        return direct_chat(names[-1], heading[1])
    at = channel_position(names)
    home = " / ".join([server, *names[: at + 1]])
    if not names[at + 1 :]:
        return server_channel(names[at], home)
    file.notes.append(UNMARKED_THREADS)
    own_id = re.search(r"\d{15,}", file.name)  # two threads may have one title
    return server_channel(names[at], home, thread=own_id[0] if own_id else heading[1])


def _messages(file: LogFile, pieces: Iterable[Element]) -> Iterator[tuple[Element, "_Group", bool]]:
    """Each with its group, and whether it is the first there."""
    for piece in pieces:
        for element in find_all(piece, GROUP):
            messages = element.findall(".//div[@data-message-id]")
            if not messages:
                raise MarsError(f"{file.path} has no ids for its messages. Export it with a newer DiscordChatExporter.")
            group = _Group(element)
            for message in messages:
                yield message, group, message is messages[0]


class _Group:
    def __init__(self, element: Element) -> None:
        self.element = element

    @cached_property
    def author(self) -> User:
        return _user(find_all(self.element, *AUTHOR)[0], is_bot=bool(find_all(self.element, *BOT_TAG)))

    def reply(self) -> tuple[str | None, User | None]:
        """The id and the author of what it replies to. A bot's answer to a command has no link, and is no reply."""
        link, author = find(self.element, *REPLY_LINK), find(self.element, *REPLY_AUTHOR)
        target = None if link is None else re.search(r"\d+", link.get("onclick", ""))
        if not target:
            return None, None
        return target[0], None if author is None else _user(author)


def _why_no_message(message: Element) -> str | None:
    mark = find(message, "chatlog__system-notification-content", "chatlog__forwarded")
    if mark is None:
        return None
    return "forwarded" if "chatlog__forwarded" in markup.classes(mark) else "system line"


def _post(number: int, message: Element, group: _Group, is_first: bool) -> Post:
    message_id = message.get("data-message-id")
    time = time_of(FIRST_ID_INSTANT + (int(message_id) >> ID_LOWER_BITS) / 1000)
    content = find(message, "chatlog__content")
    mentions = [] if content is None else find_all(content, *MENTION)
    mentioned = [_user(mention) for mention in mentions if mention.get("title")]  # a role or a channel has none
    reply_id, reply_author = group.reply() if is_first else (None, None)
    text = markup.typed_text(content, TAGS)
    return Post(number, message_id, time, group.author, text, mentioned, reply_id, reply_author)


def _user(element: Element, is_bot: bool = False) -> User:
    """Known by the user name in the title, since a mention and a reply give no id. The text is their nickname."""
    nickname, user_id = label(element).removeprefix("@"), element.get("data-user-id")
    user_name = element.get("title") or nickname
    names = exports.names_of(TAG.sub("", user_name), user_name, nickname, None if is_bot else user_id)
    return User(f"discord:{user_name}", names, bot_id=(user_id or user_name) if is_bot else None)
