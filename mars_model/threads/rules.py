"""Simple rules to compare the model with. Each gives the addressee of a turn, or None for the room."""

from collections.abc import Callable, Sequence

from mars_model.chat.turns import Turn

Rule = Callable[[str, Sequence[Turn]], str | None]  # from the speaker and the turns before, the latest first


def the_room(speaker: str, earlier: Sequence[Turn]) -> None:
    return None


def latest_speaker(speaker: str, earlier: Sequence[Turn]) -> str | None:
    return next((turn.speaker for turn in earlier if turn.speaker != speaker), None)


def partner_or_room(speaker: str, earlier: Sequence[Turn]) -> str | None:
    """Whoever the speaker last exchanged an address with."""
    for turn in earlier:
        if turn.addressee and turn.addressee != turn.speaker and speaker in (turn.speaker, turn.addressee):
            return turn.addressee if turn.speaker == speaker else turn.speaker
    return None


def partner(speaker: str, earlier: Sequence[Turn]) -> str | None:
    return partner_or_room(speaker, earlier) or latest_speaker(speaker, earlier)


RULES: dict[str, Rule] = {
    "always the room": the_room,
    "the latest other speaker": latest_speaker,
    "partner, or else the room": partner_or_room,
}
