"""The documents that a model was trained on, so that it is never scored on them by accident.

A document is known by hashes of what was said in it, and not by its name. So it is recognised under
another seed, split, protocol or channel name, and another community's `#general` of the same day is not.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

# Two chats can share a short exchange by chance, and pseudonyms or masks change some texts of a true copy.
LEAST_SHARE, LEAST_HASHES = 0.1, 2


@dataclass(frozen=True)
class TrainingDocuments:
    """The hashes of what trained the model, and of what chose its epoch."""

    train: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))
    validation: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))

    def adding(self, train: Iterable[np.ndarray], validation: Iterable[np.ndarray] = ()) -> "TrainingDocuments":
        return TrainingDocuments(
            np.unique(np.concatenate([self.train, *train])), np.unique(np.concatenate([self.validation, *validation]))
        )

    def knows_any(self, hashes: np.ndarray) -> bool:
        return bool(np.isin(hashes, self.train).any())

    def among(self, hashes: np.ndarray, documents: ArrayLike, with_validation: bool = False) -> list[int]:
        """The numbers of the `documents` that the model knows. Each of the `hashes` has one."""
        known = np.isin(hashes, np.append(self.train, self.validation) if with_validation else self.train)
        sizes = np.bincount(documents)
        needed = np.minimum(np.maximum(LEAST_SHARE * sizes, LEAST_HASHES), sizes)
        return np.flatnonzero(np.bincount(documents, known) >= needed).tolist()
