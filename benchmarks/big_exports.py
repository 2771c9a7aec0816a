"""Time and memory of building from one big export, against a tenth of it. Then the cost of US dates and of takedowns.

python -m benchmarks.big_exports [GIGABYTES]

It needs about four times that much free space in the temporary folder.
"""

import html
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.made_up import PEOPLE, SECONDS_APART, chat, typed, write_csv, write_telegram
from benchmarks.measure import command, seconds_and_megabytes
from tests.support.pages import discord_group, discord_page

EXCLUDED = 5_000
DISCORD_GROUP_BYTES = 560  # on average


def measured(export, *options):
    out = export.with_name("out")
    took, memory = seconds_and_megabytes(command("mars-corpus", "build", export, "--out", out, *options))
    print(f"{export.name}, {export.stat().st_size / 1e6:,.0f} MB: {took:.1f} s, {memory:,.0f} MB", flush=True)
    shutil.rmtree(out)
    return took


def write_discord_page(path, size):
    """Of about `size` bytes."""
    start, _, end = discord_page(path, "GROUPS").read_text().partition("GROUPS")
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        for said in chat(range(int(size / DISCORD_GROUP_BYTES))):
            file.write(discord_group(said.speaker, (said.number * SECONDS_APART / 60, html.escape(typed(said)))))
        file.write(end)
    return path


size = 1e9 * float(sys.argv[1] if sys.argv[1:] else 1)
with TemporaryDirectory() as scratch:
    names = "chat.csv", "result.json", "help.html", "nicks.txt"
    table, export, page, nicks = (Path(scratch, name) for name in names)
    nicks.write_text("\n".join(f"nick{number}q" for number in range(0, PEOPLE, PEOPLE // EXCLUDED)))
    plain = measured(write_csv(table, size / 10))
    print(f"{EXCLUDED:,} excluded nicks: {measured(table, '--exclude-nicks', nicks) / plain:.2f} times")
    print(f"US dates: {measured(write_csv(table, size / 10, '%m/%d/%Y %I:%M:%S %p')) / plain:.2f} times")
    print(f"ten times the CSV: {measured(write_csv(table, size)) / plain:.1f} times")
    table.unlink()
    plain = measured(write_telegram(export, size / 10))
    print(f"ten times the Telegram export: {measured(write_telegram(export, size)) / plain:.1f} times")
    export.unlink()
    plain = measured(write_discord_page(page, size / 10))
    print(f"ten times the Discord page: {measured(write_discord_page(page, size)) / plain:.1f} times")
