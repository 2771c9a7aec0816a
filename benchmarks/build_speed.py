"""A cold build against a yardstick that takes LOGS and OUT, then `baseline` and `--help`.

python -m benchmarks.build_speed LOGS YARDSTICK.py
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import command, median_seconds, seconds

logs, yardstick = sys.argv[1:]
with TemporaryDirectory() as scratch:
    out = Path(scratch, "out")
    plain = seconds([sys.executable, yardstick, logs, Path(scratch, "plain")])
    ours = median_seconds(command("mars-corpus", "build", logs, "--out", out), 5, lambda: shutil.rmtree(out, True))
    print(f"build {ours:.2f} s, yardstick {plain:.1f} s: {plain / ours:.1f} times as fast")

    seconds(command("mars-corpus", "build", logs, "--out", out, "--split-at", "2013-01-17", "2013-01-20"))
    print(f"baseline {median_seconds(command('mars-model', 'baseline', '--dataset', out)):.1f} s")
for name in ("mars-corpus", "mars-model"):
    print(f"{name} --help {median_seconds(command(name, '--help'), 5):.3f} s")
