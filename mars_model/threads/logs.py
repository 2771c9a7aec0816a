"""A channel of a log, as if its messages were arriving."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mars_corpus.chats import Chats
from mars_corpus.messages import Message
from mars_model.threads.answers import REMEMBERED


class Arrival(NamedTuple):
    message: Message  # as it was typed
    reply_to: int | None = None  # if the platform records it; counts the chat's messages from 0
    aliases: Sequence[str] = ()  # the speaker's other names


def arrivals_of(chats: Chats, channel: str) -> Iterator[Arrival]:
    numbers: OrderedDict[str | int, int] = OrderedDict()  # of the latest messages, by id or else by line
    number = 0
    for document in chats.documents(channel, addresses=False):
        for message in document.messages:
            wanted = message.origin.reply_id or message.reply_to
            yield Arrival(message, numbers.get(wanted) if wanted else None, document.aliases.get(message.speaker, ()))
            numbers[message.origin.id or message.line] = number
            number += 1
            if len(numbers) > REMEMBERED:
                numbers.popitem(last=False)
