"""SIGKILL and Ctrl-C at random moments. Nothing may be partial, lost or left running, and a rerun must be right.

python -m benchmarks.kills LOGS KILLS [crawl] [build] [train]
"""

import os
import random
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.measure import command, seconds
from tests.support.commands import alive, started, wait_for
from tests.support.logs import tree
from tests.support.site import Site

rng = random.Random(0)


def trial(line, out, prepare, is_valid, result=tree):
    prepare()
    duration, unbroken = seconds(command(*line)), result(out)
    kills = tracebacks = 0
    while kills < KILLS:
        prepare()
        with started(*line) as process:
            time.sleep(rng.uniform(0, duration))
            family = []
            with suppress(psutil.Error, ProcessLookupError):
                family = psutil.Process(process.pid).children()
                os.killpg(process.pid, signal.SIGINT) if kills % 2 else process.kill()
            if "Traceback" in (errors := process.communicate(timeout=60)[1]):
                tracebacks += 1
                print(errors[:600])
        kills += process.returncode != 0
        wait_for(lambda family=family: not any(map(alive, family)), 5)
        assert is_valid(result(out), unbroken), "partial or lost output"
        seconds(command(*line))
        assert result(out) == unbroken, "the rerun differs"
    print(f"{line[1]}: {kills} kills within {duration:.1f} s, all valid, all reruns equal, {tracebacks} tracebacks")


logs, KILLS, parts = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] or ["crawl", "build", "train"]
with TemporaryDirectory() as scratch, Site(logs) as site:
    out, earlier = Path(scratch, "out"), Path(scratch, "earlier")
    seconds(command("mars-corpus", "build", logs, "--out", earlier, "--seed", 1))
    previous, source = tree(earlier), tree(logs)

    def clear():
        shutil.rmtree(out, ignore_errors=True)

    if "crawl" in parts:
        line = "mars-corpus", "crawl", "--year", "all", "--base-url", site.url, "--delay", 0, "--out", out
        trial(
            line,
            out,
            clear,
            lambda found, _: all(source[name] == found[name] for name in found if name.endswith(".txt")),
        )
    if "build" in parts:
        line = "mars-corpus", "build", logs, "--out", out
        trial(line, out, lambda: (clear(), shutil.copytree(earlier, out)), lambda found, new: found in (previous, new))
    if "train" in parts:
        line = "mars-model", "train", "--dataset", earlier, "--target", "es", "--max-epochs", 6, "--out", out
        trial(line, out, clear, lambda found, new: found in (None, new), lambda out: tree(out).get("model.safetensors"))
