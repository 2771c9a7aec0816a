"""Warm predictions with a full context and 10 candidates, none seen before, and the same in a fresh process.

python -m benchmarks.predict_speed RUN RELEASE
"""

import json
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from mars_corpus.release import Release
from mars_corpus.stats.browse import random_samples
from mars_model import Selector

selector, release = Selector.from_pretrained(sys.argv[1], device="cpu"), Release(sys.argv[2])
conversations, seen = [], set()
for row in (row for language in release.languages for row in random_samples(release, language, "test", 60)):
    texts = {*row["responses_10"], *(turn["text"] for turn in row["context"])}
    if len(row["context"]) == release.manifest["options"]["context"] and not texts & seen:
        conversations.append({"context": row["context"], "speaker": row["speaker"], "responses": row["responses_10"]})
        seen |= texts

times = []
for conversation in conversations:
    start = time.perf_counter()
    selector.predict(conversation)
    times.append(1000 * (time.perf_counter() - start))
print(f"{len(times) - 1} warm predictions: median {median(times[1:]):.1f} ms, slowest {max(times[1:]):.1f} ms")

PROGRAM = """import json, sys, mars_model
print(json.dumps(mars_model.Selector.from_pretrained(sys.argv[1], device="cpu").predict(json.load(sys.stdin))))"""
with TemporaryDirectory() as scratch:
    selector.save_pretrained(f"{scratch}/saved")
    fresh = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, f"{scratch}/saved"], input=json.dumps(conversations).encode()
    )
print("same scores in a fresh process:", json.loads(fresh) == selector.predict(conversations))
