"""Timing a whole process, and its memory together with its children's."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def command(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def seconds(line):
    start = time.perf_counter()
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def seconds_and_megabytes(line, **options):
    """Peak of the summed resident sizes, so pages that workers share count once for each."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return time.perf_counter() - start, peak / 1e6
