"""One self-contained web page about a release. It has no script, and its policy forbids any."""

from pathlib import Path

import jinja2

from mars_corpus.release import Release
from mars_corpus.stats.browse import random_samples
from mars_corpus.stats.plots import plots
from mars_corpus.stats.tables import tables
from mars_corpus.support.console import printable
from mars_corpus.support.files import check_replaceable, write_text

SAMPLES = 12  # of each language
SIGNATURE = '<meta name="generator" content="mars-corpus">'


def write_page(release: Release, path: Path, beside_paper: bool = False) -> None:
    check_replaceable(path, SIGNATURE, "a page")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mars_corpus", "stats"), autoescape=True, trim_blocks=True
    )
    environment.filters["printable"] = printable
    samples = {
        language: random_samples(release, language, release.splits(language)[0], SAMPLES)
        for language in release.languages
    }
    page = environment.get_template("page.html").render(
        manifest=release.manifest, plots=plots(release), tables=tables(release, beside_paper), samples=samples
    )
    write_text(path, page)
