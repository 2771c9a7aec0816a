"""The report as one self-contained web page. It has no script, and its policy forbids any."""

import io
from collections.abc import Iterator, Sequence

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from mars_corpus.support.console import printable
from mars_model.data.samples import subset_rows
from mars_model.evaluation.splits import Sample
from mars_model.reports.breakdowns import Breakdowns, Chart
from mars_model.reports.comparison import Comparison
from mars_model.reports.tables import SIGNATURE, detail_tables, main_table, small_languages_tables

CASES = 20  # of each kind
COLOURS = ("#3b6ea5", "#e08a2e", "#4c9a5f", "#c0392b", "#8467b0", "#8c5a4a", "#d878b5", "#7f7f7f", "#b5b52e", "#2bb3c0")
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "m-ars", "axes.spines.top": False, "axes.spines.right": False}


def render_page(comparisons: Sequence[Comparison]) -> str:
    loader = jinja2.PackageLoader("mars_model", "reports")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["printable"] = printable
    sections = [
        {
            "protocol": comparison.split.facts["protocol"],
            "size": size,
            "systems": comparison.pooled(size),
            "plots": _plots(comparison, size),
            "tables": detail_tables(comparison, size),
            "cases": _cases(comparison, size),
        }
        for comparison in comparisons
        for size in comparison.detailed_sizes
    ]
    tables = [main_table(comparisons), *(table for one in comparisons for table in small_languages_tables(one))]
    template = environment.get_template("page.html")
    return template.render(signature=SIGNATURE, colours=COLOURS, tables=tables, sections=sections)


def _plots(comparison: Comparison, size: int) -> dict[str, str]:
    accuracy, bias = Breakdowns(comparison.split, size).charts(comparison.pooled(size))
    plots = {f"ADR-RES by {chart.title}": _bars(chart, with_lines=False) for chart in accuracy}
    return plots | {f"Percent chosen by {chart.title} (lines: true)": _bars(chart, with_lines=True) for chart in bias}


def _bars(chart: Chart, with_lines: bool) -> str:
    """As SVG. The legend is in the page, so no system's name goes into it."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((5.4, 2.8), layout="constrained")
        axes, places, width = figure.subplots(), np.arange(len(chart.groups)), 0.8 / len(chart.by_system)
        for at, values in enumerate(chart.by_system):
            axes.bar(places - 0.4 + at * width, values, width, align="edge", color=COLOURS[at % len(COLOURS)])
        if with_lines:
            axes.hlines(chart.sizes, places - 0.45, places + 0.45, color="#1d2733")
        axes.set_xticks(places, [group.replace(" the ", " the\n") for group in chart.groups])
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _cases(comparison: Comparison, size: int) -> Iterator[tuple[str, list[tuple[int, Sample]]]]:
    """Of each kind, the samples whose ids hash lowest, with their places among all samples."""
    split = comparison.split
    ids = np.concatenate([samples.ids for samples in split.samples.values()])
    is_right = np.array([system.hits[:, 0] for system in comparison.pooled(size)])
    kinds = {"Where the systems disagree": is_right.any(0) & ~is_right.all(0), "Where all fail": ~is_right.any(0)}
    for kind, members in kinds.items():
        if members.any():
            places = np.flatnonzero(members)[subset_rows(ids[members].tolist(), CASES)]
            samples = (row for language in split.samples for row in split.rows(language, ids[places].tolist()))
            yield f"{kind} ({members.sum():,} samples)", list(zip(places, samples, strict=True))
