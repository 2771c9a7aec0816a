"""HTTP for the crawler: one rate limit over all connections, robots.txt, retries, and bounds on time and size."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import requests
import urllib3
from protego import Protego

from mars_corpus.errors import MarsError
from mars_corpus.support.console import note
from mars_corpus.version import __version__

AGENT = "mars-corpus"
USER_AGENT = f"{AGENT}/{__version__} (research crawler for the M-ARS dataset)"
MAX_DOWNLOAD_BYTES = 64 * 2**20
MAX_RETRY_AFTER = 3_600
MAX_REDIRECTS = 5
SLACK = 1.05  # requests arrive less evenly than they leave
DEADLINE_TIMEOUTS = 10  # a whole download may take this many time-outs
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 60  # seconds between attempts
TEMPORARY = {408, 425, 429}  # and every 5xx


class Failure(Exception):
    """One address could not be fetched. The crawl goes on."""


class Missing(Failure):
    """The site has nothing there."""


class Forbidden(Failure):
    """The site says no."""


class Disallowed(Failure):
    """robots.txt says no, so it was not asked for."""


class _Temporary(Failure):
    pass


class Page(NamedTuple):
    body: bytes
    date: float  # the site's clock if it tells, else ours


class Client:
    """Safe to share between threads, each of which keeps one connection alive.

    urllib3's own retries would bypass the rate limit, and do not cover a body that breaks off.
    """

    def __init__(self, base_url: str, delay: float, timeout: float, retries: int) -> None:
        self.base_url, self.delay, self.timeout, self.retries = base_url, delay, timeout, retries
        self.stopped = threading.Event()
        self.robots = Protego.parse("")
        self._turn, self._next_request, self._paused_until = threading.Lock(), 0.0, 0.0
        self._local = threading.local()

    def obey_robots(self) -> None:
        """As RFC 9309 has it, a missing file allows everything, and one that cannot be fetched allows nothing."""
        try:
            page = self.get(urljoin(self.base_url, "/robots.txt"))
        except (Missing, Forbidden):
            return
        except Failure as error:
            raise MarsError(
                f"Could not fetch robots.txt of {self.base_url}: {error}. Check the connection and --base-url."
            ) from None
        self.robots = Protego.parse(page.body.decode("utf-8-sig", "replace"))
        rate = self.robots.request_rate(AGENT)
        asked = max(self.robots.crawl_delay(AGENT) or 0, rate.seconds / rate.requests if rate else 0)
        if asked > self.delay:
            note(f"robots.txt asks for {asked:g} s between requests.")
            self.delay, self._next_request = asked, time.monotonic() + asked

    def get(self, url: str, genuine: Callable[[bytes], bool] = lambda _: True) -> Page:
        """Raises Failure once the retries are spent. A body that is not `genuine` is an error page."""
        for attempt in range(self.retries + 1):
            if attempt:
                self.stopped.wait(min(max(self.delay, FIRST_PAUSE) * 2**attempt, LONGEST_PAUSE))
            try:
                return self._attempt(url, genuine)
            except _Temporary as error:
                cause = str(error)
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                cause = "timed out" if "timed out" in str(error) else "the connection failed or broke off"
        raise Failure(cause)

    def _attempt(self, url: str, genuine: Callable[[bytes], bool]) -> Page:
        if not hasattr(self._local, "session"):
            self._local.session = _Session()
            self._local.session.headers.update({"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"})
        for _ in range(MAX_REDIRECTS):
            if not self.robots.can_fetch(url, AGENT):
                raise Disallowed("robots.txt forbids it")
            self._wait_for_turn()
            with self._local.session.get(url, timeout=self.timeout, stream=True, allow_redirects=False) as response:
                if not response.is_redirect:
                    return self._page(response, genuine)
                url = self._redirect(url, response.headers["Location"])
        raise Failure("too many redirects")

    def _redirect(self, url: str, location: str) -> str:
        with suppress(ValueError):
            old, new = urlsplit(url), urlsplit(urljoin(url, location))
            upgraded = (old.scheme, new.scheme, new.port) == ("http", "https", None)
            if new.hostname == old.hostname and (upgraded or (new.scheme, new.port) == (old.scheme, old.port)):
                return new.geturl()
        raise Failure(f"it redirects to another site, {unquote(location)}")

    def _page(self, response: requests.Response, genuine: Callable[[bytes], bool]) -> Page:
        status = response.status_code
        if status in TEMPORARY or status >= 500:
            self._pause(response.headers.get("Retry-After"))
            raise _Temporary(f"HTTP {status}")
        if status in (404, 410):
            raise Missing(f"HTTP {status}")
        if status != 200:
            raise (Forbidden if status >= 400 else Failure)(f"HTTP {status}")
        body, deadline = bytearray(), time.monotonic() + DEADLINE_TIMEOUTS * self.timeout
        while chunk := response.raw.read1(2**16, decode_content=True):
            body += chunk
            if len(body) > MAX_DOWNLOAD_BYTES:
                raise Failure(f"it is over the limit of {MAX_DOWNLOAD_BYTES >> 20} MiB")
            if time.monotonic() > deadline or self.stopped.is_set():
                raise Failure(f"it was still arriving after {DEADLINE_TIMEOUTS * self.timeout:g} s")
        if not genuine(bytes(body)):
            raise _Temporary("the site sent an error page instead")
        try:
            return Page(bytes(body), parsedate_to_datetime(response.headers.get("Date", "")).timestamp())
        except ValueError:
            return Page(bytes(body), time.time())

    def _pause(self, retry_after: str | None) -> None:
        """Retry-After holds for every connection."""
        with suppress(urllib3.exceptions.InvalidHeader):
            seconds = urllib3.Retry().parse_retry_after(retry_after or "0")
            if seconds > MAX_RETRY_AFTER:
                raise MarsError(f"The site asks for a pause of {seconds:,.0f} s. Run the same command after that.")
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def _wait_for_turn(self) -> None:
        with self._turn:
            while not self.stopped.is_set():
                left = max(self._next_request, self._paused_until) - time.monotonic()
                if left <= 0:
                    break
                self.stopped.wait(left)
            self._next_request = time.monotonic() + self.delay * SLACK
        if self.stopped.is_set():
            raise Failure("the crawl was stopped")


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Otherwise requests reads a redirect's whole body, with no bound, even when told not to follow it."""
