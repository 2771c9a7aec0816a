"""The one gate for private chats. It judges a whole channel, whatever reader its logs came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from mars_corpus.documents.names import base_name, fold, unnumbered
from mars_corpus.messages import Log

PRIVATE = "private conversation"
GROUP = 3  # people
CROWD = 8  # so many on one day outweigh a log's being named after one of them
CHANNEL_SIGNS = ("#", "&")
PRIVATE_NAME = re.compile(
    r"#?mpdm-"  # Slack's group messages
    r"|[DG](?=[A-Z]*\d)[A-Z\d]{8,11}$"  # the ids of Slack's direct messages and private groups
    r"|[a-z\d]{26}__[a-z\d]{26}$"  # Mattermost's direct messages
    r"|(?i:(?:group[ _-]?)?dms?|direct(?:[ _-]?messages?)?|private)(?![^\W_])"
    r"|(?i:.*[#_ -]private)$"
)


@dataclass
class Evidence:
    said_private: bool = False
    has_channel_sign: bool = False
    said_public: bool = False
    named_as_private: bool = False
    said_less_than_public: bool = False  # by any of its logs
    named_after_a_speaker: bool = False  # as IRC clients name the log of a private conversation
    has_crowd: bool = False
    has_group: bool = False
    people: set[str] = field(default_factory=set)  # up to GROUP of them, where names cannot be changed at will

    @classmethod
    def of(cls, log: Log, irc: bool) -> "Evidence":
        person = _people(log)
        evidence = cls(
            said_private=log.access == "private",
            has_channel_sign=log.channel.startswith(CHANNEL_SIGNS),
            said_public=log.access == "public",
            named_as_private=log.access != "public" and bool(PRIVATE_NAME.match(log.channel)),
            said_less_than_public=log.access != "public",
        )
        if not irc:
            evidence.people = set(sorted(set(person.values()))[:GROUP])
        elif not evidence.has_channel_sign:
            name_parts = {base_name(log.channel), *re.split(r"[_.@ ]+", fold(log.channel))}
            evidence.named_after_a_speaker = any(base_name(speaker) in name_parts for speaker in person)
            at_once = _most_at_once(person[message.speaker] for message in log.messages)
            evidence.has_group = at_once >= GROUP
            evidence.has_crowd = evidence.has_group and len(set(person.values())) >= CROWD
        return evidence

    def add(self, other: "Evidence") -> None:
        self.said_private |= other.said_private
        self.has_channel_sign |= other.has_channel_sign
        self.said_public |= other.said_public
        self.named_as_private |= other.named_as_private
        self.said_less_than_public |= other.said_less_than_public
        self.named_after_a_speaker |= other.named_after_a_speaker
        self.has_crowd |= other.has_crowd
        self.has_group |= other.has_group
        self.people = set(sorted(self.people | other.people)[:GROUP])

    def keep_people_apart(self) -> None:
        """For a file that may be a chat of its own: its people add to no other file's."""
        self.has_group |= len(self.people) >= GROUP
        self.people = set()

    def why_private(self, needs_proof: bool) -> str:
        """Empty for a channel that may go in."""
        if self.said_private:
            return "its export does not show that it is open to all"
        if self.named_as_private:
            return "it is named as private chats are"
        if self.has_channel_sign or self.has_crowd:
            return ""
        if self.named_after_a_speaker:
            return "its log is named after one of its speakers"
        if self.said_public or self.has_group or len(self.people) >= GROUP or not needs_proof:
            return ""
        return "nothing shows that it is more than two people talking"


def _people(log: Log) -> dict[str, str]:
    """The person behind each speaker, as far as nicks and logged renames tell."""
    speakers = {message.speaker for message in log.messages}
    nicks = speakers.union(*log.renames)
    bases = {base_name(nick) for nick in nicks}
    person = {}
    for nick in nicks:
        base = nick if nick in log.accounts else base_name(nick)
        person[nick] = unnumbered(base) if unnumbered(base) in bases else base

    merged_into: dict[str, str] = {}

    def root(name: str) -> str:
        while name in merged_into:
            name = merged_into[name]
        return name

    for old, new in log.renames:
        if root(person[new]) != root(person[old]):
            merged_into[root(person[new])] = root(person[old])
    return {speaker: root(person[speaker]) for speaker in speakers}


def _most_at_once(people: Iterable[str]) -> int:
    """How many are between their first and last message at one time. A nick that follows another adds no one."""
    sequence = list(people)
    last = {person: at for at, person in enumerate(sequence)}
    present: set[str] = set()
    most = 0
    for at, person in enumerate(sequence):
        present.add(person)
        most = max(most, len(present))
        if last[person] == at:
            present.remove(person)
    return most
