"""Crawl LOGS from a slow stand-in on which one request in ten fails, then crawl again.

python -m benchmarks.crawl_faults LOGS DELAY
"""

import random
import sys
from bisect import bisect_left
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import command, seconds
from tests.support import site as faults
from tests.support.logs import tree

logs, delay, rng = Path(sys.argv[1]), float(sys.argv[2]), random.Random(0)
kinds = [faults.status(503), faults.status(429), faults.cut_short, faults.error_page]
with TemporaryDirectory() as scratch, faults.Site(logs) as site:
    site.latency, site.chaos = 0.05, lambda: rng.choice(kinds) if rng.random() < 0.1 else None
    line = command(
        "mars-corpus", "crawl", "--year", "all", "--base-url", site.url, "--delay", delay, "--out", Path(scratch, "out")
    )
    took = seconds(line)
    print(
        f"{len(site.requests):,} requests in {took:.0f} s; identical: {tree(Path(scratch, 'out'), False) == tree(logs)}"
    )
    times = sorted(request.time for request in site.requests)
    for window in (1, 10):
        most = max(bisect_left(times, time + window) - at for at, time in enumerate(times))
        print(f"most requests to arrive within {window} s: {most}, where the rate allows {window / delay:g}")
    site.requests.clear()
    seconds(line)
    print(f"second crawl: {len(site.requests)} requests, {len(site.downloads())} for logs")
