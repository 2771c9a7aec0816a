"""Time and memory at ten times the logs, a rebuild after one more day, and one very long document.

python -m benchmarks.build_scale LOGS WORK_FOLDER

WORK_FOLDER must not exist. It keeps the ten-times archive and its release.
"""

import sys
import time
from pathlib import Path

from benchmarks.measure import command, seconds_and_megabytes
from benchmarks.real_text import copy_logs
from mars_corpus.build import build
from tests.support.logs import tree, write_day


def measured(logs, out):
    return seconds_and_megabytes(command("mars-corpus", "build", logs, "--out", out))


logs, work = map(Path, sys.argv[1:])
work.mkdir()
for years in range(10):
    copy_logs(logs, work / "logs", years)
(one, one_memory), (ten, ten_memory) = measured(logs, work / "one"), measured(work / "logs", work / "ten")
print(f"once: {one:.1f} s, {one_memory:.0f} MB. Ten times: {ten:.1f} s, {ten_memory:.0f} MB")
print(f"ratios: time {ten / one:.1f}, memory {ten_memory / one_memory:.2f}")

copy_logs(logs, work / "logs", 10, "*/*/02/*.txt")
(again, _), (cold, _) = measured(work / "logs", work / "ten"), measured(work / "logs", work / "cold")
same = tree(work / "ten") == tree(work / "cold")
print(f"one more day: {again:.1f} s, cold {cold:.1f} s, ratio {again / cold:.2f}, same bytes: {same}")

times = []
for lines in (500, 5_000, 50_000):  # in this process and after a warm-up, so that start-up hides nothing
    write_day(work / f"long{lines}", length=lines)
    start = time.perf_counter()
    build(work / f"long{lines}", work / f"long{lines}-out", workers=1)
    times.append(time.perf_counter() - start)
print(f"one document: 5,000 lines {times[1]:.2f} s, 50,000 lines {times[2]:.2f} s, ratio {times[2] / times[1]:.1f}")
