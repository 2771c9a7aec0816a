"""`mars-model serve --state` over loopback: its speed and memory with every room full, and what kills lose.

python -m benchmarks.serve_load [ROOMS] [KILLS]

By default it has 1,000 rooms and 20 kills. Each room starts from a snapshot of 100 made-up messages, and gets 50 more,
which includes one snapshot of its own. The rooms take turns, and four clients post at once.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.made_up import chat, typed
from benchmarks.measure import command
from mars_model import Threader
from mars_model.room import LONGEST_CONTEXT
from mars_model.service.database import Database
from mars_model.service.rooms import SNAPSHOT_EVERY

SETTINGS = {"bot": "Nova", "aliases": ["<@9041>"]}
CLIENTS, ROOMS_IN_A_KILL = 4, 8
CHAT = list(chat(range(20_000)))


def message(room, number):
    """Rooms are at different places in one long chat."""
    said = CHAT[(LONGEST_CONTEXT * (room % 20) + number) % len(CHAT)]
    return {"id": str(10**18 + number), "speaker": said.speaker, "text": typed(said), "time": said.time.isoformat()}


def fill(folder, rooms):
    threader, states = Threader.from_pretrained(), []
    for room in range(min(rooms, 20)):
        live = threader.room(**SETTINGS)
        for number in range(LONGEST_CONTEXT):
            live.add(message(room, number))
        states.append(live.state())
    with closing(Database(folder)) as database:
        for room in range(rooms):
            database.replace(str(room), states[room % 20])


@contextmanager
def server(folder):
    line = command("mars-model", "serve", "--port", 0, "--state", folder)
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True, env=os.environ | {"MARS_SERVE_TOKEN": ""}) as process:
        try:
            yield process, re.search(r"http://(\S+)", process.stderr.readline())[1]
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def call(connection, method, path, body):
    connection.request(method, path, json.dumps(body).encode(), {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = json.loads(response.read())
    assert response.status == 200, answer
    return answer


def stored_counts(address, rooms):
    with closing(HTTPConnection(address)) as connection:
        return {room: call(connection, "PUT", f"/rooms/{room}", SETTINGS)["messages"] for room in rooms}


def post(address, rooms, answered):
    """The next message of each of `rooms`, until they or the server end. Returns the seconds that each took."""
    waits = []
    with closing(HTTPConnection(address)) as connection, suppress(ConnectionError, HTTPException):
        for room in rooms:
            start = time.perf_counter()
            answer = call(connection, "POST", f"/rooms/{room}/messages", message(room, answered[room]))
            waits.append(time.perf_counter() - start)
            assert answer["number"] == answered[room]
            answered[room] += 1
    return waits


def measure_load(folder, answered, pool):
    rooms = list(answered)
    with server(folder) as (process, address):
        stored_counts(address, rooms[:1])
        empty, start = process.memory_info().rss, time.perf_counter()
        stored_counts(address, rooms)
        print(f"bringing a room back from the disk: {1000 * (time.perf_counter() - start) / len(rooms):.0f} ms")

        start, cpu, peak = time.perf_counter(), sum(process.cpu_times()[:2]), 0
        clients = [pool.submit(post, address, rooms[at::CLIENTS] * SNAPSHOT_EVERY, answered) for at in range(CLIENTS)]
        while not all(client.done() for client in clients):
            time.sleep(0.05)
            peak = max(peak, process.memory_info().rss)
        took, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
    waits = 1000 * np.concatenate([client.result() for client in clients])
    assert len(waits) == len(rooms) * SNAPSHOT_EVERY, "the server ended"
    print(f"{len(waits):,} messages over {len(rooms):,} rooms: {len(waits) / took:.0f} a second")
    print(f"the server's CPU time: {1000 * cpu / len(waits):.2f} ms a message")
    print(f"an answer's wait: median {np.median(waits):.0f} ms, 99th percentile {np.percentile(waits, 99):.0f} ms")
    print(f"peak memory: {peak / 1e6:.0f} MB, of which {(peak - empty) / 1e6 / len(rooms):.2f} MB for each room")
    print(f"state folder: {sum(path.stat().st_size for path in folder.iterdir()) / 1e6:.0f} MB")


def measure_kills(folder, answered, pool, kills):
    """A message that was stored but not answered is posted again, and `post` checks that it counts once."""
    rng, busy, lost, before = random.Random(0), [], 0, sum(answered.values())
    for kill in range(kills + 1):
        with server(folder) as (process, address):
            checked, busy = busy, rng.sample(list(answered), ROOMS_IN_A_KILL)
            for room, stored in stored_counts(address, [*checked, *busy]).items():
                lost += max(answered[room] - stored, 0)
                answered[room] = min(answered[room], stored)
            if kill < kills:
                turns = (islice(cycle(busy[at::CLIENTS]), len(CHAT)) for at in range(CLIENTS))
                clients = [pool.submit(post, address, rooms, answered) for rooms in turns]
                time.sleep(rng.uniform(0.2, 1.2))
                process.kill()
                assert sum(len(client.result()) for client in clients), "no message was answered"
    print(f"{kills} kills among {sum(answered.values()) - before + lost:,} answered messages: {lost} lost")
    return lost


rooms, kills = int(sys.argv[1]) if sys.argv[1:] else 1_000, int(sys.argv[2]) if sys.argv[2:] else 20
with TemporaryDirectory() as scratch, ThreadPoolExecutor(CLIENTS) as pool:
    folder, answered = Path(scratch, "state"), dict.fromkeys(range(rooms), LONGEST_CONTEXT)
    fill(folder, rooms)
    measure_load(folder, answered, pool)
    sys.exit(bool(measure_kills(folder, answered, pool, kills)))
