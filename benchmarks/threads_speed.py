"""The threads model over a log, one message at a time, and over a long made-up chat.

python -m benchmarks.threads_speed LOG [MESSAGES]

LOG is one channel's IRC log. The long chat has a million messages by default, and new people keep arriving.
"""

import json
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.made_up import chat, typed
from benchmarks.measure import command, seconds
from mars_corpus.messages import Message
from mars_model import Threader

log, length = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1_000_000
with TemporaryDirectory() as scratch:
    out = Path(scratch, "out.jsonl")
    with_later = seconds(command("mars-model", "threads", log, "--out", out))
    took = seconds(command("mars-model", "threads", log, "--out", out, "--live"))
    records = list(map(json.loads, out.read_text().splitlines()))
print(f"`threads`, with its start: {len(records) / with_later:,.0f} messages a second, {len(records) / took:,.0f} live")

room, times, same = Threader.from_pretrained().room(), [], 0
for record in records:
    start = time.perf_counter()
    answer = room.add({key: record[key] for key in ("speaker", "text", "day", "time")})
    times.append(1000 * (time.perf_counter() - start))
    parent = None if answer["reply_to"] is None else records[answer["reply_to"]]["line"]
    same += (parent, answer["addressee"], answer["thread"]) == (
        record["reply_to"],
        record["addressee"],
        record["thread"],
    )
print(f"room.add: median {np.median(times):.1f} ms, 99th percentile {np.percentile(times, 99):.1f} ms")
print(f"one by one takes {sum(times) / 1000 / took:.1f} times as long, and {same:,} answers are the same")

room, memory = Threader.from_pretrained().room(), []
arrivals = (Message(0, f"{said.time:%H:%M}", said.speaker, typed(said)) for said in chat(range(length)))
while some := list(islice(arrivals, 1_000)):
    room.extend(some)
    memory.append(psutil.Process().memory_info().rss / 1e6)
early = max(memory[: len(memory) // 10])
print(f"memory: {early:.0f} MB in the first tenth of {length:,} messages, {max(memory) / early:.2f} times that in all")
