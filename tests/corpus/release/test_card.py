from pathlib import Path

import pytest

from mars_corpus.crawl import store
from mars_corpus.crawl.crawler import crawl
from tests.support.commands import succeeds
from tests.support.logs import write_day
from tests.support.site import Site


def card(*options):
    succeeds("mars-corpus", "build", *options)
    return Path("m-ars/README.md").read_text("utf-8")


def test_the_card_has_the_sizes(release):
    assert f"| en | 8 | 480 | {release.rows('en', 'train')} |" in (release.folder / "README.md").read_text("utf-8")


def test_the_card_forbids_seeing_both_lists_of_candidates(release):
    assert "never see `responses_2` and `responses_10` together" in (release.folder / "README.md").read_text("utf-8")


def test_only_what_was_crawled_from_the_site_is_called_public_domain(monkeypatch):
    write_day("site")
    with Site("site") as site:
        crawl([2020], base_url=site.url, delay=0)
    assert "public-domain" not in card(), "a mirror may hold anything"
    monkeypatch.setattr(store, "SITE", f"{site.url}/")
    assert "license_name: public-domain" in card()
    write_day("logs", channel="#acme-ubuntu-rollout", seed=2)
    assert "public" not in card().partition("## Personal data")[0]


def test_the_builder_gives_title_source_and_licence():
    write_day("logs")
    assert "# M-ARS" not in card()
    text = card("--title", "Our rooms", "--credit", "[Our archive](https://example.org)", "--license", "CC BY 4.0")
    assert all(part in text for part in ("# Our rooms", "Source: [Our archive]", "license: cc-by-4.0"))


@pytest.mark.parametrize(
    ("protocol", "rule"),
    [("paper", "document's other messages"), ("hard", "document's addressed"), ("speaker", "responder's own")],
)
def test_the_card_states_its_protocol(protocol, rule):
    write_day("logs", length=200)
    assert rule in card("--protocol", protocol)
