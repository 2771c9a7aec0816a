"""Which topic of a forum each message is in.

An export does not say so. It writes a message in a topic as a reply to the message that opened the topic, and a true
reply is in the topic of its target. An export from a date on lacks the openers of older topics.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from mars_corpus.messages import Log

SAMPLE = 5_000  # the first messages of a chat, which tell whether it is a forum
# An ordinary group has replies to messages from before its export too, but few, and mostly to the last ones.
RECENT_IDS = 10
SOME_REPLIES, MANY_REPLIES = 3, 10
FORUM_SHARE, FORUM_REPLIES = 0.1, 30


class Link(Struct, frozen=True):
    id: int
    reply_id: int | None = None
    title: str | None = None  # of the topic that this message opens


class Topics:
    def __init__(self, sample: Sequence[Link]) -> None:
        self._first_id = min((link.id for link in sample if link.id > 0), default=0)
        self._is_forum = any(link.title is not None for link in sample) or self._shows_old_openers(sample)
        self._titles: dict[int, str] = {}  # by the opener's id
        self._openers: dict[int, int] = {}  # by the id of any message in a topic

    @property
    def has_any(self) -> bool:
        return self._is_forum or bool(self._openers)

    def add(self, link: Link) -> None:
        """Each message of the chat, oldest first. Until it `has_any` topic, only one that opens a topic matters."""
        if link.title is not None:
            self._titles[link.id], self._openers[link.id] = link.title, link.id
        elif link.reply_id in self._openers:
            self._openers[link.id] = self._openers[link.reply_id]
        elif self._is_forum and link.reply_id and self._is_old(link.reply_id):
            self._openers[link.id] = link.reply_id

    def channel(self, chat: Log, message_id: int) -> Log:
        """The chat itself, for a message of the general topic."""
        opener = self._openers.get(message_id)
        if opener is None:
            return chat
        title = self._titles.get(opener, f"topic {opener}")
        return replace(chat, channel=f"{chat.channel} - {title}", home=f"{chat.home}/{opener}")

    def true_reply(self, link: Link) -> str | None:
        """The id that the message replies to, unless that only places it in its topic."""
        return None if link.reply_id in (None, self._openers.get(link.id)) else str(link.reply_id)

    def _is_old(self, message_id: int) -> bool:
        return 0 < message_id < self._first_id

    def _shows_old_openers(self, sample: Sequence[Link]) -> bool:
        replies = Counter(link.reply_id for link in sample if link.reply_id and self._is_old(link.reply_id))
        to_openers = sum(
            count
            for target, count in replies.items()
            if count >= (MANY_REPLIES if self._first_id - target <= RECENT_IDS else SOME_REPLIES)
        )
        return to_openers > min(FORUM_SHARE * len(sample), FORUM_REPLIES)
