"""Which channel an export belongs to. A thread belongs to the channel that holds it, and its title is not kept.

No export says who may read a server's channel, so its access is unknown.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mars_corpus.messages import Log

DIRECT_MESSAGES = "Direct Messages"  # stands where a server's name would
UNMARKED_THREADS = (
    "Discord's threads are read as part of their channels, and its HTML and CSV do not mark private ones. "
    "Move those away, or export JSON, which marks them."
)


class Place(NamedTuple):
    channel: Log  # without messages
    thread: str | None = None


def direct_chat(people: str, home: str | None) -> Place:
    return Place(Log(people, None, [], access="private", home=home))


def server_channel(name: str, home: str | None, thread: str | None = None) -> Place:
    return Place(Log(f"#{name}", None, [], home=home), thread)


def private_thread(parent: str, home: str, thread: str) -> Place:
    return Place(Log(f"#{parent} (private threads)", None, [], access="private", home=home), thread)


def channel_position(names: Sequence[str]) -> int:
    """Which of a category, a channel and a thread's title is the channel. HTML and CSV give only such names.

    Discord allows no capitals or spaces in a text channel's name, but a category's name may lack them too.
    """
    fitting = [at for at, name in enumerate(names) if name == name.lower() and " " not in name]
    if fitting[:2] == [0, 1]:
        return 1
    return fitting[0] if fitting else len(names) - 1
