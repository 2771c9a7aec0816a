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
from functools import partial
from pathlib import Path

LINE = re.compile(r"^(\[.{5}\]|.{17} -) <?([^:>\n]+)[:>] (.*)", re.MULTILINE)
TORCH_PRODUCTS = "aten::mm", "aten::bmm", "aten::addmm"


def parse(path):
    """Every file becomes Python's strings, or a release's Arrow tables, and nothing is done with them."""
    import pyarrow.parquet

    parsers = {
        ".txt": lambda file: LINE.findall(file.read_text("utf-8", "replace")),
        ".weechatlog": lambda file: [line.split("\t") for line in file.read_text("utf-8").split("\n")],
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

    spent = []

    def timed(function, *given, **named):
        start = time.perf_counter()
        result = function(*given, **named)
        spent.append(time.perf_counter() - start)
        return result

    if arguments[0].startswith("train"):
        from torch.utils._python_dispatch import TorchDispatchMode

        class Timing(TorchDispatchMode):  # torch's profiler takes minutes to sum so many small operations
            def __torch_dispatch__(self, function, _types, given=(), named=None):
                is_product = function.name() in TORCH_PRODUCTS
                return (partial(timed, function) if is_product else function)(*given, **(named or {}))

        with Timing():
            main(arguments, standalone_mode=False)
    else:
        from mars_model.networks.layers import Layers

        product = Layers.product
        Layers.product = lambda *given: timed(product, *given)
        main(arguments, standalone_mode=False)
    return sum(spent)


if __name__ == "__main__":
    cores = len(os.sched_getaffinity(0))
    print({"parse": parse, "products": products}[sys.argv[1]](*sys.argv[2:]) / cores)
