"""Each command as a whole process, beside another checkout's, on a small input and on one ten times as large.

python -m benchmarks.speed LOGS TABLE OTHER_CHECKOUT [JOB...]

LOGS is Ubuntu's January 2013, and TABLE is replies/train/telegram-ru.jsonl. It prints a Markdown table.
"""

import compileall
import json
import shutil
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks import real_text
from benchmarks.measure import seconds_and_megabytes

HERE = Path(__file__).parents[1]
SMALL, WEEK, LARGE = 1, 7, 10
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_RUNS, ENOUGH_SECONDS = 3, 7  # the two checkouts take turns at a short job
DAYS, ROWS = ("08", "17", "22"), 25_000  # of a small input


class Job(NamedTuple):
    command: str  # {input}, {release} and {out} stand for paths
    input: object  # from a size, to a path
    limit: str  # a function of limits.py
    sizes: tuple = (SMALL, LARGE)


def main(logs, table, other, *chosen):
    for package in (*HERE.glob("mars_*"), *Path(other).glob("mars_*")):
        compileall.compile_dir(package, quiet=1)  # as pip does when it installs
    with TemporaryDirectory() as scratch:
        inputs = Inputs(Path(logs).resolve(), Path(table), Path(scratch))
        print("| Job | Small | Large | Memory | Times as fast, small and large | Memory, to theirs | Limit |")
        print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
        for name, job in jobs(inputs).items():
            if not chosen or name.startswith(chosen):
                print(f"| {name} | {' | '.join(cells(job, inputs, Path(other).resolve()))} |", flush=True)


def jobs(inputs):
    build = "corpus build {input} --out {out} --include-private"
    formats = {"JSON Lines": real_text.jsonl, "CSV": real_text.table, "Telegram": real_text.telegram}
    formats |= {"Discord": real_text.discord, "Slack": real_text.slack}
    formats |= {"Slack with mentions": partial(real_text.slack, has_mentions=True), "Matrix": real_text.matrix}
    formats |= {"WhatsApp": real_text.whatsapp, "WeeChat": real_text.weechat}
    train = "model train --dataset {release} --out {out}/run"
    threads = "model threads {input} --out {out}/threads.jsonl"
    few_steps = f"--max-steps 20 --validation-samples 16 --embeddings {ENCODER}"
    return {
        "build, the month": Job(build, lambda _: inputs.logs, "parse", (LARGE,)),
        "build, the month with pseudonyms": Job(f"{build} --pseudonymize", lambda _: inputs.logs, "parse", (LARGE,)),
        "build, IRC": Job(build, inputs.days, "parse"),
        **{f"build, {name}": Job(build, partial(inputs.export, write), "parse") for name, write in formats.items()},
        "preview": Job(
            "corpus preview {input} --jsonl --include-private", partial(inputs.export, real_text.jsonl), "parse"
        ),
        "audit": Job("corpus audit {release}", inputs.days, "parse"),
        "stats": Job("corpus stats {release}", inputs.days, "parse"),
        "baseline": Job("model baseline --dataset {release}", inputs.days, "parse"),
        "report": Job("model report partner tfidf --dataset {release} --html {out}/report.html", inputs.days, "parse"),
        "predict": Job("model predict {input} --as ubottu", inputs.channel, "parse"),
        "threads": Job(threads, inputs.channel, "products", (SMALL, WEEK)),
        "train ranker": Job(f"{train} --max-epochs 1", inputs.days, "products", (SMALL,)),
        "train encoder": Job(
            f"{train} --model encoder --encoder-layers 2 {few_steps}", inputs.days, "products", (SMALL,)
        ),
        "train dynamic": Job(f"{train} --model dynamic --target it {few_steps}", inputs.days, "products", (SMALL,)),
        "train-threads": Job("model train-threads {input} --out {out}/model", inputs.channel, "products", (SMALL,)),
    }


class Inputs:
    def __init__(self, logs, table, scratch):
        self.logs, self.table, self.scratch = logs, table, scratch
        self.days, self.channel, self.release = cache(self._days), cache(self._channel), cache(self._release)

    def _days(self, size):
        for years in range(size):
            for day in DAYS:
                real_text.copy_logs(self.logs, self.scratch / f"days-{size}", years, f"*/*/{day}/*.txt")
        return self.scratch / f"days-{size}"

    def _channel(self, size):
        """So many days of #ubuntu."""
        for day in range(9, 9 + size):
            real_text.copy_logs(self.logs, self.scratch / f"channel-{size}", 0, f"*/*/{day:02}/#ubuntu.txt")
        return self.scratch / f"channel-{size}"

    def export(self, write, size):
        folder = self.scratch / "export"
        _empty(folder)
        return write(folder, real_text.rows_of(self.table, size * ROWS))

    def _release(self, checkout, logs):
        """Each version reads a release of its own."""
        out = self.scratch / f"release-{checkout.name}-{logs.name}"
        line = line_of(f"corpus build {logs} --out {out} --protocol hard --split 60/20/20".split())
        subprocess.run(line, cwd=checkout, check=True, capture_output=True)
        return out


def cells(job, inputs, other):
    ours, theirs = [], []
    for size in job.sizes:
        paths = {"input": job.input(size), "out": inputs.scratch / "out"}
        runs = {other: [], HERE: []}
        while len(runs[HERE]) < MOST_RUNS and sum(took for took, _ in runs[HERE]) < ENOUGH_SECONDS:
            for checkout, results in runs.items():
                if "{release}" in job.command:
                    paths["release"] = inputs.release(checkout, paths["input"])
                arguments = [word.format(**paths) for word in job.command.split()]
                _empty(paths["out"])
                results.append(seconds_and_megabytes(line_of(arguments), cwd=checkout, stderr=subprocess.DEVNULL))
        theirs.append(np.median(runs[other], 0))
        ours.append(np.median(runs[HERE], 0))

    _empty(paths["out"])
    given = [paths.get("release", paths["input"])] if job.limit == "parse" else arguments
    line = [sys.executable, "-m", "benchmarks.limits", job.limit, *given]
    limit = json.loads(subprocess.run(line, cwd=HERE, check=True, capture_output=True).stdout.splitlines()[-1])
    seconds = {size: f"{took:.1f} s" for size, (took, _) in zip(job.sizes, ours, strict=True)}
    ratios = " and ".join(f"{their[0] / our[0]:.2f}" for their, our in zip(theirs, ours, strict=True))
    memory = f"{ours[-1][1]:,.0f} MB", f"{ours[-1][1] / theirs[-1][1]:.2f}"
    return (
        seconds.get(SMALL, ""),
        seconds.get(LARGE) or seconds.get(WEEK, ""),
        memory[0],
        ratios,
        memory[1],
        f"{limit:.1f} s",
    )


def line_of(arguments):
    """Python looks for the package in its working folder first."""
    package, *rest = arguments
    return [sys.executable, "-c", f"from mars_{package}.cli import main; main()", *rest]


def _empty(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


if __name__ == "__main__":
    main(*sys.argv[1:])
