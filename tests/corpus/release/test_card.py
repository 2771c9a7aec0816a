from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard

from mars_corpus.benchmark import build_benchmark
from mars_corpus.catalogue import benchmarks
from mars_corpus.crawl import store
from mars_corpus.crawl.crawler import crawl
from mars_corpus.release import Release
from mars_corpus.release.card import size_category
from tests.support.commands import succeeds
from tests.support.logs import conversation, site_lines, typed, write, write_archive, write_day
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


def test_the_card_has_what_the_hub_asks_for():
    write_archive("logs", days=3, languages=["en"])
    text = card()
    assert DatasetCard(text).data.size_categories == ["n<1K"]
    assert "from 2020-01-01 to 2020-01-03" in text
    assert "No licence has been declared" in text
    assert "They have named no contact" in text
    assert f"its fingerprint, `{Release('m-ars').fingerprint}`" in text
    assert list(map(size_category, (999, 1_000, 100_000))) == ["n<1K", "1K<n<10K", "100K<n<1M"]


def test_the_dates_end_with_the_last_message_of_a_document_of_several_days():
    said = [(at // 20 + 1, *turn) for at, turn in enumerate(conversation())]
    lines = [f"2020-01-0{day} {time},{by},{typed(to, text).replace(',', '')}" for day, time, by, to, text in said]
    write("logs/lab.csv", ["time,speaker,text", *lines])
    assert "from 2020-01-01 to 2020-01-03" in card("--min-addressed", 35)
    assert Release("m-ars").totals("en")["documents"] == 1


def test_only_a_benchmarks_own_samples_are_cited_by_its_name(monkeypatch):
    write("logs/2013/01/02/#ubuntu.txt", site_lines(conversation()))
    name = "ubuntu-2013-01"
    other = build_benchmark(name, "logs", workers=1).release
    text = (other.folder / "README.md").read_text("utf-8")
    assert "not its official samples" in text and "@misc" not in text

    fingerprint = other.benchmark.fingerprint
    monkeypatch.setitem(benchmarks(), name, replace(benchmarks()[name], fingerprints={"hard": fingerprint}))
    text = (build_benchmark(name, "logs", workers=1).release.folder / "README.md").read_text("utf-8")
    assert f"  note = {{Benchmark {name}, version 1, hard protocol, fingerprint {fingerprint}}}\n" in text
    assert "  title = {M-ARS: Ubuntu IRC, January 2013},\n" in text
    assert "Cite them for the task, and not as the source of this data" in text
