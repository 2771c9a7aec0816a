"""Timing a whole process, and its memory together with its children's."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil


def command(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def seconds(line):
    start = time.perf_counter()
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def median_seconds(line, times=3, before=lambda: None):
    return median((before(), seconds(line))[1] for _ in range(times))


def seconds_and_megabytes(line):
    """Peak of the summed resident sizes, so pages that workers share count once for each."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return time.perf_counter() - start, peak / 1e6
