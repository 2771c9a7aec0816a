"""The default training as a whole process, beside another checkout's: how soon each reaches which accuracy.

python -m benchmarks.train_race LOGS OTHER_CHECKOUT [OPTION...]

LOGS is Ubuntu's January 2013. Both train on the release that the other builds, so they validate on the same samples.
Any options, such as `--max-steps 1500`, go to this checkout's training alone.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import HERE, line_of

logs, other = (Path(path).resolve() for path in sys.argv[1:3])
with TemporaryDirectory() as scratch:
    release, split = f"{scratch}/release", ["--split-at", "2013-01-17", "2013-01-20"]
    build = line_of(["corpus", "build", logs, "--out", release, "--protocol", "hard", *split])
    subprocess.run(build, cwd=other, check=True, capture_output=True)
    seconds = []
    for number, (checkout, options) in enumerate([(other, []), (HERE, sys.argv[3:])]):
        start = time.perf_counter()
        train = line_of(["model", "train", "--dataset", release, "--out", f"{scratch}/run-{number}", *options])
        with subprocess.Popen(train, cwd=checkout, stderr=subprocess.PIPE, text=True) as process:
            for line in process.stderr:
                if "validation" in line:
                    print(f"{checkout.name}, after {time.perf_counter() - start:.0f} s: {line.strip()}", flush=True)
        if process.returncode:
            sys.exit(f"The training in {checkout} failed: {line}")
        seconds.append(time.perf_counter() - start)
print(f"{seconds[1]:.0f} s against {seconds[0]:.0f} s, {seconds[1] / seconds[0]:.2f} of the time")
