"""What the service refuses. docs/serve.md states each of these."""

from typing import NamedTuple

MOST_BODY_BYTES = 65_536
MOST_RESPONSES = 100
LONGEST_ROOM_NAME = 200  # characters
SHORTEST_TOKEN = 16  # characters


class RoomLimits(NamedTuple):
    max_rooms: int = 10_000
    rooms_in_memory: int = 1_200
    idle_minutes: float = 30
