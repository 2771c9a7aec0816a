from pathlib import Path
from typing import Any

import click

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note

LISTED_FAILURES = 50


def _ranges(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[int] | None:
    """`2013,2015-2017`, or None for `all`."""
    if "all" in values:
        return None
    kind: click.ParamType = click.IntRange(1, 12) if param.name == "months" else click.IntRange(1000, 9999)
    numbers: list[int] = []
    for part in ",".join(values).replace(",", " ").split():
        first, _, last = part.partition("-")
        start, stop = sorted(kind.convert(end, param, ctx) for end in (first, last or first))
        numbers += range(start, stop + 1)
    return numbers


@click.command()
@click.option("--year", "years", required=True, multiple=True, callback=_ranges, help="2015, 2013-2015 or all.")
@click.option("--month", "months", multiple=True, callback=_ranges, help="1 to 12, or a range. [default: all]")
@click.option("--channel", "channels", multiple=True, metavar="NAME", help="Such as ubuntu-de. [default: all]")
@click.option("--base-url", metavar="URL", help="A mirror. [default: https://irclogs.ubuntu.com/]")
@click.option("--delay", type=click.FloatRange(0, 3600), help="Seconds between requests, in all. [default: 0.25]")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), help="Seconds to wait for the site. [default: 30]")
@click.option("--retries", type=click.IntRange(0, 20), help="For each address. [default: 5]")
@click.option("--out", default="logs", show_default=True, type=click.Path(path_type=Path))
def crawl(years: list[int] | None, out: Path, **given: Any) -> None:
    """Download Ubuntu's IRC logs, or go on with an interrupted download. The first three options can be repeated."""
    from mars_corpus.crawl import crawler

    result = crawler.crawl(years, out, **{name: value for name, value in given.items() if value is not None})
    click.echo(f"Downloaded {result.downloaded:,} logs into {out}; {result.present:,} were already there.")
    if result.disallowed:
        note(f"Left out {result.disallowed:,} addresses that robots.txt forbids.")
    for path, cause in list(result.failures.items())[:LISTED_FAILURES]:
        note(f"Failed: {path}: {cause}")
    if result.failures:
        raise MarsError(f"{len(result.failures):,} addresses failed. Run the same command again to retry only those.")
