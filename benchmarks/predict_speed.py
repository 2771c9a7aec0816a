"""Warm predictions with a full context and 10 candidates, none seen before, in processor time.

python -m benchmarks.predict_speed RUN RELEASE [CHECKOUT]

A CHECKOUT of another version answers the same conversations in turn, with its own package's model. Without one, the
run is saved and opened in a fresh process, which must give the same scores.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from mars_corpus.release import Release
from mars_corpus.stats.browse import random_samples
from mars_model import Selector, Threader

PROGRAM = """import json, sys, time, mars_model
selector = mars_model.Selector.from_pretrained(*sys.argv[1:], device="cpu")
for asked in map(json.loads, sys.stdin):
    start = time.process_time()
    prediction = selector.predict(asked)
    print(json.dumps([time.process_time() - start, prediction]), flush=True)"""


def conversations(release):
    seen = set()
    for language in release.require((), "test"):
        for row in random_samples(release, language, "test", 60):
            texts = {*row["responses_10"], *(turn["text"] for turn in row["context"])}
            if len(row["context"]) == release.manifest["options"]["context"] and len(texts & seen) < 5:
                yield {"context": row["context"], "speaker": row["speaker"], "responses": row["responses_10"]}
                seen |= texts


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def in_a_room(threader, selector, asked):
    """As a bot that ranks after each message: only the last one and the candidates are new."""
    *earlier, last = ({key: turn[key] for key in ("speaker", "text", "time", "addressee")} for turn in asked["context"])
    room = threader.room(selector=selector)
    for message in earlier:
        room.add(message)
    room.rank(asked["speaker"])
    room.add(last)
    return timed(room.rank, asked["speaker"], asked["responses"])[0]


run, release, *checkout = sys.argv[1:]
threader, selector = Threader.from_pretrained(), Selector.from_pretrained(run, device="cpu")
times, same = [], True
with TemporaryDirectory() as scratch:
    selector.save_pretrained(f"{scratch}/saved")
    line = [sys.executable, "-c", PROGRAM, *([] if checkout else [f"{scratch}/saved"])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=checkout[0] if checkout else Path.cwd(), **pipes) as other:
        for asked in conversations(Release(release)):
            print(json.dumps(asked), file=other.stdin, flush=True)
            their_time, theirs = json.loads(other.stdout.readline())
            our_time, ours = timed(selector.predict, asked)
            times.append((their_time, our_time, in_a_room(threader, selector, asked)))
            same &= ours == theirs

medians = [1000 * median(column) for column in zip(*times[1:], strict=True)]
print(f"Medians of {len(times) - 1} conversations:")
for name, taken in zip(("predict in the other process", "predict", "room.rank"), medians, strict=True):
    print(f"{name}: {taken:.1f} ms, {taken / medians[0]:.2f} times the first")
if not checkout:
    print("The same scores in a fresh process:", same)
