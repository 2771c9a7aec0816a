"""`crawl`: from the site's index pages to `YYYY/MM/DD/#channel.txt`, byte for byte."""

import calendar
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from mars_corpus.crawl import listing
from mars_corpus.crawl.client import Client, Disallowed, Failure, Missing, Page
from mars_corpus.crawl.store import SITE, Day, Store
from mars_corpus.errors import MarsError
from mars_corpus.support.console import progress
from mars_corpus.support.files import locked

GIVE_UP_AFTER = 20  # failures in a row
CONNECTIONS = 4
SETTLED_SECONDS = 30 * 3600  # after a day's start, in UTC: the site updates about hourly


@dataclass
class Crawled:
    downloaded: int = 0
    present: int = 0
    disallowed: int = 0  # logs and folders that robots.txt rules out
    failures: dict[str, str] = field(default_factory=dict)  # the cause, by path on the site
    channels: set[str] = field(default_factory=set)  # those asked for that the site has


def crawl(
    years: Sequence[int] | None,
    out: str | Path = "logs",
    *,
    months: Sequence[int] = (),
    period: tuple[date, date] = (date.min, date.max),
    channels: Sequence[str] = (),
    base_url: str = SITE,
    delay: float = 0.25,
    timeout: float = 30,
    retries: int = 5,
) -> Crawled:
    """Fetch what `out` lacks. `years` None means all, and `period` has the first and the last day to fetch.

    Requests start at least `delay` seconds apart.
    """
    if not base_url.startswith(("http://", "https://")):
        raise MarsError(f"--base-url {base_url} must start with http:// or https://.")
    store, client = Store(Path(out)), Client(base_url.rstrip("/") + "/", delay, timeout, retries)
    wanted = set(map(_channel, channels))
    with locked(store.folder), ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            client.obey_robots()
            crawler = _Crawler(client, store, pool, wanted)
            days = [day for day in crawler.days(years, months) if period[0] <= day <= period[1]]
            with progress("Days", len(days)) as advance:
                for day in days:
                    crawler.fetch_day(day)
                    advance(1)
        finally:
            client.stopped.set()
    result = crawler.result
    if result.disallowed and not result.downloaded + result.present:
        raise MarsError(f"robots.txt of {base_url} forbids crawling those logs. Ask the site's owner.")
    if not result.failures and (absent := wanted - result.channels):
        raise MarsError(f"The site has no #{min(absent)} in that period. Check --channel; the rest is in {out}.")
    if not result.failures and not result.downloaded + result.present:
        raise MarsError("The site lists no logs in that period. Check --year and --month.")
    return result


def _channel(name: str) -> str:
    """`ubuntu-de`, of `#Ubuntu-de.txt` and of whatever a user may type for it."""
    return name.strip().lower().removesuffix(".txt").removeprefix("#")


@dataclass
class _Crawler:
    client: Client
    store: Store
    pool: ThreadPoolExecutor
    wanted: set[str]
    result: Crawled = field(default_factory=Crawled)
    failures_in_a_row: int = 0  # only a log that arrives ends a row: an index may well work while no log does

    def days(self, years: Sequence[int] | None, months: Sequence[int]) -> Iterator[date]:
        chosen = {}
        for year in sorted(set(self._folders("", 4) if years is None else years)):
            chosen[year] = [month for month in self._folders(f"{year}/", 2) if not months or month in months]
            if not chosen[year] and years and not self.result.failures and not self.result.disallowed:
                period = f"{year}" + (f", month {', '.join(map(str, months))}" if months else "")
                raise MarsError(f"{self.client.base_url} has no logs for {period}. Check --year and --month.")
        for year, found in chosen.items():
            for month in found:
                for day in self._folders(f"{year}/{month:02}/", 2):
                    with suppress(ValueError):
                        yield date(year, month, day)

    def fetch_day(self, day: date) -> None:
        folder = f"{day:%Y/%m/%d}/"
        url, known = self.client.base_url + folder, self.store.recall(day)
        if not known:
            if not (page := self._index(folder)):
                return
            listed = {name: link.removeprefix(url) for name, link in listing.logs(url, page.body).items()}
            is_over = page.date > calendar.timegm(day.timetuple()) + SETTLED_SECONDS
            known = Day(listed, final=is_over and bool(listed))

        names = [name for name in known.listed if not self.wanted or _channel(name) in self.wanted]
        self.result.channels.update(_channel(name) for name in names)
        due = [name for name in names if not self.store.has(day, known, name)]
        self.result.present += len(names) - len(due)
        for name, outcome in zip(
            due, self.pool.map(self._get, (url + known.listed[name] for name in due)), strict=True
        ):
            if isinstance(outcome, Failure):
                self._failed(folder + name, outcome)
                continue
            self.store.write(day, name, outcome.body)
            self.result.downloaded += 1
            known.sizes[name] = len(outcome.body)
            known.sites[name] = self.client.base_url
            self.store.remember(day, known)
            self.failures_in_a_row = 0
        if known.final and not names:
            self.store.remember(day, known)

    def _failed(self, path: str, failure: Failure) -> None:
        if isinstance(failure, Disallowed):
            self.result.disallowed += 1
        else:
            self.result.failures[path] = str(failure)
            self.failures_in_a_row += 1
            if self.failures_in_a_row >= GIVE_UP_AFTER:
                raise MarsError(
                    f"{GIVE_UP_AFTER} addresses in a row failed ({failure}). Run the same command later to go on."
                )

    def _get(self, url: str) -> Page | Failure:
        try:
            return self.client.get(url, listing.looks_like_log)
        except Failure as failure:
            return failure

    def _folders(self, folder: str, digits: int) -> list[int]:
        page = self._index(folder)
        return listing.folders(self.client.base_url + folder, page.body, digits) if page else []

    def _index(self, folder: str) -> Page | None:
        try:
            return self.client.get(self.client.base_url + folder, listing.looks_like_index)
        except Failure as failure:
            if not isinstance(failure, Missing):
                self._failed(folder or "/", failure)
            return None
