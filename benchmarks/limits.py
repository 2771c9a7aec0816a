"""The seconds that a job's unavoidable part would take, if all cores shared it perfectly. speed.py calls this.

python -m benchmarks.limits parse PATH
python -m benchmarks.limits products model COMMAND...
"""

import csv
import json
import os
import re
import sys
import time
from pathlib import Path

LINE = re.compile(r"^(\[.{5}\]|.{17} -) <?([^:>\n]+)[:>] (.*)", re.MULTILINE)
TORCH_PRODUCTS = "aten::mm", "aten::bmm", "aten::addmm"


def parse(path):
    """Every file becomes Python's strings, or a release's Arrow tables, and nothing is done with them."""
    import pyarrow.parquet

    parsers = {
        ".txt": lambda file: LINE.findall(file.read_text("utf-8", "replace")),
        ".csv": lambda file: list(csv.reader(file.open(encoding="utf-8", newline=""))),
        ".json": lambda file: json.loads(file.read_bytes()),
        ".jsonl": lambda file: list(map(json.loads, file.read_bytes().splitlines())),
        ".parquet": lambda file: pyarrow.parquet.ParquetFile(file).read(),
    }
    start = time.process_time()
    for file in [Path(path), *Path(path).rglob("*.*")]:
        if file.suffix in parsers:
            parsers[file.suffix](file)
    return time.process_time() - start


def products(_package, *arguments):
    """The networks' matrix products, while the command runs on one core."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    from mars_model.cli import main

    if arguments[0].startswith("train"):
        from torch.profiler import profile

        with profile() as profiled:
            main(arguments, standalone_mode=False)
        return sum(one.self_cpu_time_total for one in profiled.key_averages() if one.key in TORCH_PRODUCTS) / 1e6

    from mars_model.networks.layers import Layers

    spent, product = [], Layers.product

    def timed(*given):
        start = time.perf_counter()
        result = product(*given)
        spent.append(time.perf_counter() - start)
        return result

    Layers.product = timed
    main(arguments, standalone_mode=False)
    return sum(spent)


if __name__ == "__main__":
    cores = len(os.sched_getaffinity(0))
    print({"parse": parse, "products": products}[sys.argv[1]](*sys.argv[2:]) / cores)
