"""Time and memory of building from one big export, against a tenth of it. Then the cost of US dates and of takedowns.

python -m benchmarks.big_exports [GIGABYTES]

It needs about four times that much free space in the temporary folder.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.made_up import PEOPLE, write_csv, write_telegram
from benchmarks.measure import command, seconds_and_megabytes

EXCLUDED = 5_000


def measured(export, *options):
    out = export.with_name("out")
    took, memory = seconds_and_megabytes(command("mars-corpus", "build", export, "--out", out, *options))
    print(f"{export.name}, {export.stat().st_size / 1e6:,.0f} MB: {took:.1f} s, {memory:,.0f} MB", flush=True)
    shutil.rmtree(out)
    return took


size = 1e9 * float(sys.argv[1] if sys.argv[1:] else 1)
with TemporaryDirectory() as scratch:
    table, export, nicks = (Path(scratch, name) for name in ("chat.csv", "result.json", "nicks.txt"))
    nicks.write_text("\n".join(f"nick{number}q" for number in range(0, PEOPLE, PEOPLE // EXCLUDED)))
    plain = measured(write_csv(table, size / 10))
    print(f"{EXCLUDED:,} excluded nicks: {measured(table, '--exclude-nicks', nicks) / plain:.2f} times")
    print(f"US dates: {measured(write_csv(table, size / 10, '%m/%d/%Y %I:%M:%S %p')) / plain:.2f} times")
    print(f"ten times the CSV: {measured(write_csv(table, size)) / plain:.1f} times")
    table.unlink()
    plain = measured(write_telegram(export, size / 10))
    print(f"ten times the Telegram export: {measured(write_telegram(export, size)) / plain:.1f} times")
