"""Time and peak memory of one `mars-model train`, from empty caches, so the encoder's download is included.

python -m benchmarks.train_cost RELEASE [OPTIONS OF TRAIN...]
"""

import os
import sys
from tempfile import TemporaryDirectory

from benchmarks.measure import command, seconds_and_megabytes

with TemporaryDirectory() as scratch:
    os.environ.update(HF_HUB_CACHE=f"{scratch}/hub", MARS_CACHE=f"{scratch}/mars")
    took, memory = seconds_and_megabytes(
        command("mars-model", "train", "--out", f"{scratch}/run", "--dataset", *sys.argv[1:])
    )
print(f"{took / 60:.1f} minutes, {memory:,.0f} MB")
