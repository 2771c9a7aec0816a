"""One self-contained web page about a release. It has no script, and its policy forbids any."""

from pathlib import Path

from mars_corpus.release import Release
from mars_corpus.stats.browse import random_samples
from mars_corpus.stats.plots import plots
from mars_corpus.stats.tables import tables
from mars_corpus.support.files import check_replaceable, write_text
from mars_corpus.support.pages import DOCUMENT_STYLE, render

SAMPLES = 12  # of each language
SIGNATURE = '<meta name="generator" content="mars-corpus">'


def write_page(release: Release, path: Path, beside_paper: bool = False) -> None:
    check_replaceable(path, SIGNATURE, "a page")
    samples = {
        language: random_samples(release, language, release.splits(language)[0], SAMPLES)
        for language in release.languages
    }
    page = render(
        Path(__file__).with_name("page.html"),
        [DOCUMENT_STYLE],
        manifest=release.manifest,
        plots=plots(release),
        tables=list(tables(release, beside_paper)),
        samples=samples,
        totals={language: release.totals(language)["samples"] for language in samples},
    )
    write_text(path, page)
