"""Features by name. Their order is part of a stored model's format."""

import numpy as np

Features = dict[str, np.ndarray]


def stack(features: Features) -> np.ndarray:
    """One array, with the features along a new last axis."""
    shape = np.broadcast_shapes(*(values.shape for values in features.values()))
    stacked = np.empty((*shape, len(features)), np.float32)
    for at, values in enumerate(features.values()):
        stacked[..., at] = values
    return stacked
