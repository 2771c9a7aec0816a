"""Features by name. A new one goes last in its group, and a stored model reads those that it was trained with."""

import numpy as np

Features = dict[str, np.ndarray]


def stack(features: Features) -> np.ndarray:
    """One array, with the features along a new last axis."""
    shape = np.broadcast(*{one.shape: one for one in features.values()}.values()).shape
    stacked = np.empty((len(features), *shape), np.float32)
    for at, values in enumerate(features.values()):
        stacked[at] = values
    return stacked.transpose(*range(1, stacked.ndim), 0)


def log_scaled(counts: np.ndarray) -> np.ndarray:
    """Brings counts from 0 up to about the range of the other features."""
    return np.log1p(counts, dtype=np.float32) / 2
