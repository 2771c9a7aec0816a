"""Give a run the mean of its weights and those of the run that it started from. docs/results.md says what it gains.

python builder_scripts/average_runs.py EARLIER_RUN RUN

They are stored in float16, so that the package stays small, and are loaded as float32 again.
"""

import sys
from pathlib import Path

import numpy as np

from mars_model.store import RUN, StoredModel

earlier_folder, folder = map(Path, sys.argv[1:])
earlier, stored = StoredModel.load(RUN, earlier_folder), StoredModel.load(RUN, folder)
for name, weights in stored.weights.items():
    if weights.dtype == np.float32:
        stored.weights[name] = ((earlier.weights[name] + weights) / 2).astype(np.float16)
stored.save(folder)
