"""The report as one self-contained web page. It has no script, and its policy forbids any."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mars_corpus.support.pages import DOCUMENT_STYLE, render
from mars_corpus.support.pages.plots import COLOURS, INK, as_svg, new_axes, plot_style
from mars_model.data.samples import subset_rows
from mars_model.evaluation.splits import Sample, ScoredSplit
from mars_model.reports.breakdowns import Breakdowns, Chart
from mars_model.reports.comparison import Comparison
from mars_model.reports.tables import SIGNATURE, detail_tables, further_tables, main_table

CASES, FEWEST_CASES = 20, 3  # of each kind: shared among the languages, and of each language


class Cases(NamedTuple):
    language: str
    total: int
    shown: list[tuple[int, Sample]]  # each with its place among the samples of all languages


def render_page(comparisons: Sequence[Comparison]) -> str:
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
    tables = [main_table(comparisons), *(table for one in comparisons for table in further_tables(one))]
    return render(
        Path(__file__).with_name("page.html"),
        [DOCUMENT_STYLE],
        signature=SIGNATURE,
        colours=COLOURS,
        tables=tables,
        sections=sections,
        protocols=[comparison.split.facts["protocol"] for comparison in comparisons],
    )


def _plots(comparison: Comparison, size: int) -> dict[str, str]:
    accuracy, bias = Breakdowns(comparison.split, size).charts(comparison.pooled(size))
    plots = {f"ADR-RES by {chart.title}": _bars(chart, with_lines=False) for chart in accuracy}
    return plots | {f"Chosen, by {chart.title}": _bars(chart, with_lines=True) for chart in bias}


def _bars(chart: Chart, with_lines: bool) -> str:
    """As SVG. The legend is in the page, so no system's name goes into it."""
    with plot_style():
        axes, places, width = new_axes(), np.arange(len(chart.groups)), 0.8 / len(chart.by_system)
        for at, values in enumerate(chart.by_system):
            axes.bar(places - 0.4 + at * width, values, width, align="edge", color=COLOURS[at % len(COLOURS)])
        if with_lines:
            axes.hlines(chart.sizes, places - 0.45, places + 0.45, color=INK)
        axes.set_xticks(places, [group.replace(" the ", " the\n") for group in chart.groups])
        return as_svg(axes)


def _cases(comparison: Comparison, size: int) -> dict[str, list[Cases]]:
    is_right = np.array([system.hits[:, 0] for system in comparison.pooled(size)])
    kinds = {"Where the systems disagree": is_right.any(0) & ~is_right.all(0), "Where all fail": ~is_right.any(0)}
    return {kind: list(_by_language(comparison.split, np.asarray(members))) for kind, members in kinds.items()}


def _by_language(split: ScoredSplit, members: np.ndarray) -> Iterator[Cases]:
    """Every language shows equally many of its members: those whose ids hash lowest."""
    most, start = max(ceil(CASES / len(split.samples)), FEWEST_CASES), 0
    for language, samples in split.samples.items():
        own = np.flatnonzero(members[start : start + len(samples)]).tolist()
        if chosen := [own[at] for at in subset_rows([samples.ids[row] for row in own], most)]:
            rows = split.rows(language, [samples.ids[row] for row in chosen])
            yield Cases(language, len(own), [(start + at, row) for at, row in zip(chosen, rows, strict=True)])
        start += len(samples)
