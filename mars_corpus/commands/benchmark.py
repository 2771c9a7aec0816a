from pathlib import Path
from typing import Any

import click

from mars_corpus.support.commandline import FILE, workers_option
from mars_corpus.support.console import print_table


@click.command()
@click.argument("name", required=False)
@click.argument("logs", required=False, type=click.Path(path_type=Path))
@click.option("--protocol", type=click.Choice(["paper", "hard", "speaker"]), help="[default: the benchmark's own]")
@click.option(
    "--out", default="m-ars", show_default=True, type=click.Path(path_type=Path), help="The release's folder."
)
@click.option("--exclude-nicks", type=FILE, help="As for `build`. The samples are then no longer the official ones.")
@click.option("--base-url", metavar="URL", help="A mirror to crawl. [default: https://irclogs.ubuntu.com/]")
@click.option("--delay", type=click.FloatRange(0, 3600), help="Seconds between the crawl's requests. [default: 0.25]")
@workers_option
def benchmark(name: str | None, exclude_nicks: Path | None, **given: Any) -> None:
    """Build the benchmark NAME from LOGS, and check its fingerprint. Without a name, list the benchmarks.

    Without LOGS, a benchmark of Ubuntu's site first crawls its days into the folder logs.
    """
    from mars_corpus.benchmark import build_benchmark
    from mars_corpus.commands.report import print_report
    from mars_corpus.documents.takedowns import read_nicks

    if name is None:
        _print_benchmarks()
        return
    given = {option: value for option, value in given.items() if value is not None}
    print_report(build_benchmark(name, exclude_nicks=read_nicks(exclude_nicks) if exclude_nicks else (), **given))


def _print_benchmarks() -> None:
    from mars_corpus.catalogue import benchmarks

    rows = []
    for one in benchmarks().values():
        protocol = one.options.protocol
        fingerprint = one.fingerprints.get(protocol, "none yet")
        days, macro = " to ".join(one.days), ",".join(one.macro)
        rows.append([one.name, one.version, one.summary, days, protocol, macro, fingerprint])
    print_table("Benchmarks", ["name", "version", "chat", "days", "protocol", "macro", "fingerprint"], rows)
    click.echo("Build one with `mars-corpus benchmark NAME [LOGS]`. docs/benchmarks.md says where the logs come from.")
