"""Time and peak memory of one `mars-model train`. Cold is from empty caches, any encoder's download included.

python -m benchmarks.train_cost cold|warm RELEASE [OPTIONS OF TRAIN...]
"""

import os
import sys
from tempfile import TemporaryDirectory

from benchmarks.measure import command, seconds_and_megabytes

with TemporaryDirectory() as scratch:
    if sys.argv[1] == "cold":
        os.environ.update(HF_HUB_CACHE=f"{scratch}/hub", MARS_CACHE=f"{scratch}/mars")
    took, memory = seconds_and_megabytes(
        command("mars-model", "train", "--out", f"{scratch}/run", "--dataset", *sys.argv[2:])
    )
print(f"{took / 60:.1f} minutes, {memory:,.0f} MB")
