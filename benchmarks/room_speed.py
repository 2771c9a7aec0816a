"""`room.add`, and the time from import to the first answer, beside those of another checkout.

python -m benchmarks.room_speed OTHER_CHECKOUT LOG [MODEL]

LOG is one channel of any log. The two versions run as two processes, which take turns every few messages, so that a
machine whose speed drifts treats them alike.
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.measure import command

MESSAGES, AT_A_TURN, STARTS = 1_000, 50, 5
WORKER = """
import json, sys, time
start = time.perf_counter()
from mars_model import Threader
room = Threader.from_pretrained(*sys.argv[1:]).room()
room.add({"speaker": "ann", "text": "my wifi drops", "time": "18:05"})
print(time.perf_counter() - start, flush=True)
for line in sys.stdin:
    times = []
    for message in json.loads(line):
        start = time.perf_counter()
        room.add(message)
        times.append(time.perf_counter() - start)
    print(times, flush=True)
"""


def started(checkout, *model):
    """Python looks for the package in its working folder first."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    worker = subprocess.Popen([sys.executable, "-c", WORKER, *model], cwd=checkout, text=True, **pipes)
    return worker, float(worker.stdout.readline())


def main(other, log, *model):
    lines = subprocess.check_output(command("mars-corpus", "preview", log, "--jsonl", "--include-private")).splitlines()
    messages = [{key: record[key] for key in ("speaker", "text", "day", "time")} for record in map(json.loads, lines)]
    starts = [(started(other), started(Path(__file__).parents[1], *model)) for _ in range(STARTS)]
    theirs, ours = (median(seconds for _, seconds in version) for version in zip(*starts, strict=True))
    print(f"import to first answer: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f} of the time")

    times = [], []
    for start in range(0, min(len(messages), MESSAGES), AT_A_TURN):
        for (worker, _), taken in zip(starts[0], times, strict=True):
            print(json.dumps(messages[start : start + AT_A_TURN]), file=worker.stdin, flush=True)
            taken += json.loads(worker.stdout.readline())
    theirs, ours = (1000 * median(taken) for taken in times)
    print(f"median room.add: {ours:.2f} ms against {theirs:.2f} ms, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
