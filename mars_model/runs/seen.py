"""What a run has seen, so that it is never scored on that by accident. No torch.

A document is known by its samples' marks and not by its name. So it is recognised under another seed, split, protocol
or channel name, and another community's `#general` of the same day is not mistaken for it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from mars_corpus.errors import MarsError
from mars_corpus.support.files import written_aside
from mars_model.data.samples import Samples

SEEN = "seen.safetensors"
# Two chats can share a short exchange by chance, and pseudonyms or masks change some texts of a true copy.
LEAST_SHARE, LEAST_SAMPLES = 0.1, 2


def _no_marks() -> np.ndarray:
    return np.zeros(0, np.uint32)


@dataclass(frozen=True)
class Seen:
    """The marks of the samples that trained the run, and of those that chose its epoch."""

    train: np.ndarray = field(default_factory=_no_marks)
    validation: np.ndarray = field(default_factory=_no_marks)

    @classmethod
    def read(cls, folder: Path) -> "Seen":
        try:
            return cls(**load_file(folder / SEEN))
        except (SafetensorError, FileNotFoundError, TypeError):
            raise MarsError(f"{folder / SEEN} is missing or damaged. Restore it, or train again.") from None

    def write(self, folder: Path) -> None:
        with written_aside(folder / SEEN) as aside:
            aside.write_bytes(save({"train": self.train, "validation": self.validation}))

    def adding(self, train: Iterable[np.ndarray], validation: Iterable[np.ndarray]) -> "Seen":
        return Seen(
            np.unique(np.concatenate([self.train, *train])), np.unique(np.concatenate([self.validation, *validation]))
        )

    def documents_among(self, samples: Samples, with_validation: bool) -> list[str]:
        """The names of the samples' documents that the run has seen."""
        known = np.isin(samples.marks, self.train)
        if with_validation:
            known |= np.isin(samples.marks, self.validation)
        sizes = np.bincount(samples.documents)
        needed = np.minimum(np.maximum(LEAST_SHARE * sizes, LEAST_SAMPLES), sizes)
        names = samples.document_names
        return [names[at] for at in np.flatnonzero(np.bincount(samples.documents, known) >= needed)]
