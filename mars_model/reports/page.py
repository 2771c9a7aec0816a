"""The report as one self-contained web page. It has no script, and its policy forbids any."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from mars_corpus.support.console import printable
from mars_model.data.samples import subset_rows
from mars_model.reports.breakdowns import Row, breakdowns, position_bias
from mars_model.reports.comparison import Comparison
from mars_model.reports.tables import POSITIONS, SIGNATURE, WAYS, detail_tables, main_table, small_languages_table

CASES = 20  # of each kind
COLOURS = ("#3b6ea5", "#e08a2e", "#4c9a5f", "#c0392b", "#8467b0", "#8c5a4a", "#d878b5", "#7f7f7f", "#b5b52e", "#2bb3c0")
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "m-ars", "axes.spines.top": False, "axes.spines.right": False}


class Verdict(NamedTuple):
    system: str
    addressee: str | None
    response: int
    is_right: Sequence[bool]  # by METRICS


class Case(NamedTuple):
    row: dict[str, Any]
    verdicts: list[Verdict]


def render_page(comparisons: Sequence[Comparison]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mars_model", "reports"), autoescape=True, trim_blocks=True
    )
    environment.filters["printable"] = printable
    sections = [
        {
            "protocol": comparison.facts["protocol"],
            "size": size,
            "legend": [(name, COLOURS[at % len(COLOURS)]) for at, name in enumerate(comparison.labels(size))],
            "plots": list(_plots(comparison, size)),
            "tables": detail_tables(comparison, size),
            "cases": _cases(comparison, size),
        }
        for comparison in comparisons
        for size in comparison.detailed_sizes
    ]
    template = environment.get_template("page.html")
    tables = main_table(comparisons), small_languages_table(comparisons)
    return template.render(signature=SIGNATURE, tables=tables, sections=sections)


def _plots(comparison: Comparison, size: int) -> Iterator[tuple[str, str]]:
    accuracy, bias = breakdowns(comparison, size), position_bias(comparison, size)
    for way, title in WAYS.items():
        yield f"ADR-RES by {title}", _bars([ways[way] for ways in accuracy.values()], "group", "adr_res")
    for kind, title in POSITIONS.items():
        rows = [kinds[kind] for kinds in bias.values()]
        yield f"Percent chosen by {title} (lines: true)", _bars(rows, "position", "chosen")


def _bars(by_system: Sequence[Sequence[Row]], label: str, value: str) -> str:
    """As SVG. The legend is in the page, so no system's name goes into it."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((5.4, 2.8), layout="constrained")
        axes, places, width = figure.subplots(), np.arange(len(by_system[0])), 0.8 / len(by_system)
        for at, rows in enumerate(by_system):
            shift = (at - (len(by_system) - 1) / 2) * width
            axes.bar(places + shift, [row[value] for row in rows], width, color=COLOURS[at % len(COLOURS)])
        if "true" in by_system[0][0]:
            axes.hlines([row["true"] for row in by_system[0]], places - 0.45, places + 0.45, color="#1d2733")
        axes.set_xticks(places, [row[label].replace(" the ", " the\n") for row in by_system[0]])
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _cases(comparison: Comparison, size: int) -> Mapping[str, list[Case]]:
    """Of each kind, those whose ids hash lowest."""
    split, hits, choices = comparison.split, comparison.hits(size), comparison.choices(size)
    ids = [name for samples in split.samples.values() for name in samples.ids]
    is_right = np.array([outcomes[:, 0] for outcomes in hits.values()])
    kinds = {"Where the systems disagree": is_right.any(0) & ~is_right.all(0), "Where all fail": ~is_right.any(0)}
    chosen = {}
    for kind, members in kinds.items():
        places = np.flatnonzero(members)
        chosen[f"{kind} ({len(places):,} samples)"] = places[subset_rows([ids[at] for at in places], CASES)].tolist()

    wanted = {ids[at] for places in chosen.values() for at in places}
    rows = {row["id"]: row for language in split.samples for row in split.rows(language, wanted)} if wanted else {}

    def case(at: int) -> Case:
        names = [None, *rows[ids[at]]["addressee_candidates"]]
        verdicts = [
            Verdict(label, names[one.addressee[at]], one.response[at], hits[system][at])
            for label, (system, one) in zip(comparison.labels(size), choices.items(), strict=True)
        ]
        return Case(rows[ids[at]], verdicts)

    return {kind: list(map(case, places)) for kind, places in chosen.items() if places}
