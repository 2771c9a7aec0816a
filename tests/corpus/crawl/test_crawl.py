import signal
from itertools import pairwise
from pathlib import Path

import pytest

from mars_corpus.crawl import client
from mars_corpus.crawl.crawler import crawl
from mars_corpus.errors import MarsError
from mars_corpus.support.files import locked
from tests.support import site as faults
from tests.support.commands import invoke, refuses, started, succeeds, wait_for
from tests.support.logs import tree, write, write_archive

LOG = "/2020/01/02/#ubuntu-de.txt"


@pytest.fixture
def site():
    write_archive("site", days=3, length=5)
    write("site/2020/02/01/#ubuntu+1.txt", b"[10:00] <ann> cut \xd0\r\n")
    write("site/2020/02/01/#empty.txt", b"")
    with faults.Site("site") as running:
        yield running


def fetch(site, **options):
    return crawl([2020], base_url=site.url, **{"delay": 0, "retries": 2} | options)


def arguments(site, *more):
    return "mars-corpus", "crawl", "--base-url", site.url, "--delay", 0, *more


@pytest.mark.parametrize("gzip", [False, True])
def test_bytes_are_kept_and_a_second_crawl_asks_for_no_finished_day(site, gzip):
    site.gzip = gzip
    assert "Downloaded 11 logs" in succeeds(*arguments(site, "--year", 2020))
    assert tree("logs", hidden=False) == tree("site")
    assert len({request.connection for request in site.requests}) <= 5
    assert all(request.agent.startswith("mars-corpus/") for request in site.requests)
    site.requests.clear()
    assert fetch(site).present == 11
    assert [request.path for request in site.requests] == ["/robots.txt", "/2020/", "/2020/01/", "/2020/02/"]


def test_months_channels_and_years_narrow_a_crawl_and_a_wider_one_fills_in(site):
    write("site/2021/01/01/#bzr.txt", "")
    succeeds(*arguments(site, "--year", "2020-2021", "--month", 1, "--channel", "Ubuntu-DE", "--channel", "#bzr"))
    assert {Path(name).name for name in tree("logs", hidden=False)} == {"#ubuntu-de.txt", "#bzr.txt"}
    succeeds(*arguments(site, "--year", "all"))
    assert tree("logs", hidden=False) == tree("site")
    assert len(site.downloads()) == 12


@pytest.mark.parametrize(
    "fault", [faults.cut_short, faults.error_page, faults.status(429), faults.status(522), faults.stall]
)
@pytest.mark.parametrize("path", [LOG, "/2020/01/02/"])
def test_a_passing_fault_is_retried(site, fault, path):
    site.faults[path] = [fault]
    assert not fetch(site, timeout=1).failures
    assert tree("logs", hidden=False) == tree("site")


@pytest.mark.parametrize("fault", [faults.cut_short, faults.error_page, faults.status(503), faults.status(404)])
def test_a_lasting_fault_is_listed_while_the_rest_goes_on(site, fault):
    site.faults[LOG] = [fault] * 2
    result = invoke(*arguments(site, "--year", 2020, "--retries", 1))
    assert result.exit_code == 1
    assert LOG[1:] in result.stderr
    assert tree("site").keys() - tree("logs").keys() == {LOG[1:]}
    site.faults.clear()
    assert fetch(site).downloaded == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(faults.endless(b"x" * 4096), "over the limit"), (faults.endless(b"x", 0.02), "still arriving")],
)
def test_a_download_without_end_is_cut_off(site, fault, cause, monkeypatch):
    monkeypatch.setattr(client, "MAX_DOWNLOAD_BYTES", 100_000)
    monkeypatch.setattr(client, "DEADLINE_TIMEOUTS", 1)
    site.faults[LOG] = [fault]
    assert cause in fetch(site, timeout=1).failures[LOG[1:]]
    assert LOG[1:] not in tree("logs")


@pytest.mark.parametrize("code", [403, 522])
def test_twenty_failures_in_a_row_stop_the_crawl(site, code):
    for name in tree(write_archive("site", days=28, length=1)):
        site.faults[f"/{name}"] = [faults.status(code)]
    assert f"20 addresses in a row failed (HTTP {code})" in refuses(*arguments(site, "--year", 2020, "--retries", 0))
    assert len(site.downloads()) < 25


def test_retry_after_is_obeyed(site):
    site.faults[LOG] = [faults.status(429, Retry_After=1)]
    fetch(site)
    first, second = (request.time for request in site.requests if request.path == LOG)
    assert second - first >= 1


def test_one_rate_limit_holds_over_all_connections_and_robots_can_lower_it(site):
    site.robots = "User-agent: *\nCrawl-delay: 0.05\nDisallow: /2020/02/\nDisallow: /*-it.txt$"
    assert fetch(site).disallowed == 4
    assert not [request for request in site.requests if request.path.startswith("/2020/02") or "-it" in request.path]
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.requests)]
    assert sum(gaps) >= 0.05 * (len(gaps) - 1)


def test_a_growing_day_is_fetched_again_until_it_is_over(site):
    site.date = "Sat, 01 Feb 2020 18:00:00 GMT"
    fetch(site)
    write("site/2020/02/01/#empty.txt", "[19:00] <ann> late\n")
    write("site/2020/02/01/#new.txt", "")
    site.date = None
    assert [fetch(site).downloaded for _ in range(2)] == [3, 0]
    assert tree("logs", hidden=False) == tree("site")


def test_a_log_that_was_lost_is_fetched_again(site):
    fetch(site)
    write(f"logs{LOG}", "[10")
    assert fetch(site).downloaded == 1


def test_links_and_redirects_elsewhere_are_not_followed(site):
    with faults.Site("site") as other:
        site.links = [
            "../../%23x.txt",
            "%23..%2F..%2Fx.txt",
            "/%23x.txt",
            "../../../1999/",
            f"{other.url}{LOG.replace('#', '%23')}",
            "http://[",
        ]
        site.faults[LOG] = [faults.status(302, Location=f"{other.url}/x.txt")]
        assert list(fetch(site).failures) == [LOG[1:]]
        assert not other.requests
    assert len(site.downloads()) == 11
    assert {name.partition("/")[0] for name in tree(".")} == {"site", "logs"}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--year", 1999], "no logs for 1999"),
        (["--year", 2020, "--month", 7], "month 7"),
        (["--year", 2020, "--month", 13], "--month"),
        (["--year", 2020, "--channel", "nowhere"], "no #nowhere"),
        (["--year", 2020, "--out", "site"], "no crawl wrote"),
    ],
)
def test_bad_input_gets_one_line(site, more, cause):
    assert cause in refuses(*arguments(site, *more))
    assert not site.downloads()


def test_a_site_that_forbids_crawling_or_is_down(site):
    site.robots = "User-agent: mars-corpus\nDisallow: /"
    assert "forbids" in refuses(*arguments(site, "--year", 2020))
    site.faults["/robots.txt"] = [faults.status(503)]
    assert "robots.txt" in refuses(*arguments(site, "--year", 2020, "--retries", 0))
    assert {request.path for request in site.requests} == {"/robots.txt"}


def test_a_second_crawl_into_one_folder_is_refused(site):
    with locked(Path("logs")), pytest.raises(MarsError, match="Another command"):
        fetch(site)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_crawl_resumes(site, how):
    site.faults[LOG] = [faults.endless(b"x", 0.02)]
    with started(*arguments(site, "--year", 2020)) as process:
        wait_for(lambda: LOG in site.downloads())
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert tree("logs", hidden=False).items() < tree("site").items()
    assert fetch(site).present >= 3
    assert tree("logs", hidden=False) == tree("site")
