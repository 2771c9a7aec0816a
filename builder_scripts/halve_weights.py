"""Store a run's weights in float16, so that the package stays small. They are loaded as float32 again."""

import sys
from pathlib import Path

import numpy as np

from mars_model.store import RUN, StoredModel

folder = Path(sys.argv[1])
stored = StoredModel.load(RUN, folder)
stored.weights = {
    name: one.astype(np.float16) if one.dtype == np.float32 else one for name, one in stored.weights.items()
}
stored.save(folder)
