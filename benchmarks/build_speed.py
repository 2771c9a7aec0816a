"""A cold build with one worker and with all, then `baseline` and `--help`.

python -m benchmarks.build_speed LOGS [OTHER.py]

OTHER.py is any other builder to compare with. It is given LOGS and a folder to write to.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import command, median_seconds, seconds

logs, *others = sys.argv[1:]
with TemporaryDirectory() as scratch:
    out = Path(scratch, "out")
    line = command("mars-corpus", "build", logs, "--out", out)
    alone = median_seconds([*line, "--workers", "1"], 3, lambda: shutil.rmtree(out, True))
    ours = median_seconds(line, 5, lambda: shutil.rmtree(out, True))
    print(f"build {ours:.2f} s: {alone / ours:.1f} times as fast as with one worker")
    for other in others:
        theirs = seconds([sys.executable, other, logs, Path(scratch, "other")])
        print(f"{other} {theirs:.1f} s: ours is {theirs / ours:.1f} times as fast")

    seconds([*line, "--split-at", "2013-01-17", "2013-01-20"])
    print(f"baseline {median_seconds(command('mars-model', 'baseline', '--dataset', out)):.1f} s")
for name in ("mars-corpus", "mars-model"):
    print(f"{name} --help {median_seconds(command(name, '--help'), 5):.3f} s")
