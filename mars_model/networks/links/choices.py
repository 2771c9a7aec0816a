"""The choices of a message: what it may reply to.

Shapes: M messages, of which the last N are new; K choices. Choice 0 is the message itself, which stands for starting a
thread, and choice k is the k-th message before it.
"""

from functools import lru_cache

import numpy as np

WINDOW = 60  # earlier messages that one can reply to
CHOICES = WINDOW + 1
DISTANCE = np.arange(CHOICES)[None]
IS_EARLIER = DISTANCE > 0


@lru_cache(maxsize=8)
def choices_of(new: int) -> np.ndarray:
    """[N, K] Each choice's place among the M messages."""
    return np.arange(WINDOW, WINDOW + new)[:, None] - DISTANCE
