"""The report's tables, and the main one as Markdown, LaTeX or JSON. A system's name stays text in each."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mars_corpus.support.console import printable
from mars_model.evaluation.metrics import HEADER, MACRO, TOO_SMALL, Score
from mars_model.reports.breakdowns import Breakdowns, Chart
from mars_model.reports.comparison import Comparison

SIGNATURE = "Written by mars-model report"
SMALLEST_P = 0.001
LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int  # those that come first; the others hold numbers


def main_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for comparison in comparisons:
        for _, score, difference in comparison.macro_lines():
            figures = score.describe(), f"{score.value('adr'):.1f}", f"{score.value('res'):.1f}"
            paired = (difference.describe(sign="+"), _p_value(difference)) if difference else ("", "")
            rows.append([comparison.split.facts["protocol"], score.label, str(score.candidates), *figures, *paired])
    title = (
        f"{' '.join(map(_what_was_scored, comparisons))} Accuracy in percent [95% interval over documents]. "
        f"Differences in ADR-RES from {comparisons[0].reference.name} are paired, and p is two-sided."
    )
    if any(one.reference.scores[-1].interval() is None for one in comparisons):
        title += " A language with a single document leaves the macro without an interval."
    return Table(title, ["Protocol", "System", "Candidates", "ADR-RES", "ADR", "RES", "Difference", "p"], rows, 2)


def _what_was_scored(comparison: Comparison) -> str:
    *scores, macro = comparison.reference.scores
    text = f"{comparison.split.title}: the macro over {', '.join(macro.languages)}, with {macro.samples:,} samples."
    if small := dict.fromkeys(one.language for one in scores if one.too_small):
        text += f" Too small to measure, and left out: {', '.join(small)}."
    return text


def small_languages_tables(comparison: Comparison) -> list[Table]:
    rows = [line.score.cells() for line in comparison.lines() if line.score.too_small]
    return [Table(f"{TOO_SMALL} ({comparison.split.facts['protocol']} protocol)", HEADER, rows, 2)] if rows else []


def detail_tables(comparison: Comparison, size: int) -> list[Table]:
    split, systems = comparison.split, comparison.pooled(size)
    accuracy, bias = Breakdowns(split, size).charts(systems)
    labels = [system.label for system in systems]
    subset = f", subset {split.subset}" if split.subset else ""
    where = f"{split.facts['protocol']} protocol{subset}, {size} candidates, languages pooled"
    return [
        Table(f"ADR-RES by kind of sample ({where})", ["By", "Group", "Samples", *labels], _rows(accuracy, ","), 2),
        Table(f"Position bias: percent chosen ({where})", ["By", "Position", "True", *labels], _rows(bias, ".1f"), 2),
    ]


def _rows(charts: Sequence[Chart], size_format: str) -> list[list[str]]:
    return [
        ["" if at else chart.title, group, format(size, size_format), *(f"{value:.1f}" for value in values)]
        for chart in charts
        for at, (group, size, *values) in enumerate(zip(chart.groups, chart.sizes, *chart.by_system, strict=True))
    ]


def as_json(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """A macro's object also has the breakdowns."""
    for system, score, difference in comparison.lines():
        more = {"against": comparison.reference.name, "difference": difference.to_json() if difference else None}
        if score.language == MACRO and system.pooled:
            breakdowns, pooled = Breakdowns(comparison.split, score.candidates), system.pooled[score.candidates]
            more |= {"breakdowns": breakdowns.accuracy(pooled), "position_bias": breakdowns.position_bias(pooled)}
        yield comparison.split.facts | score.to_json() | more


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&~$]|\](?=[(\[])", lambda match: f"\\{match[0]}", printable(text))

    rule = ["---" if at < table.text_columns else "---:" for at in range(len(table.header))]
    lines = [f"| {' | '.join(map(escaped, row))} |" for row in (table.header, rule, *table.rows)]
    return "\n".join([f"<!-- {SIGNATURE} -->", *lines, "", escaped(table.title), ""])


def as_latex(table: Table) -> str:
    """A `table` to \\input. It needs no package."""

    def escaped(text: str) -> str:
        return "".join(LATEX.get(sign, sign) for sign in printable(text))

    def line(row: Sequence[str]) -> str:
        numbers = (re.sub(r"-(?=\d)", "$-$", escaped(cell)) for cell in row[table.text_columns :])
        return " & ".join([*map(escaped, row[: table.text_columns]), *numbers]) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    lines = [
        f"% {SIGNATURE}",
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\hline", line(table.header), r"\hline", *map(line, table.rows), r"\hline"),
        r"\end{tabular}",
        rf"\caption{{{escaped(table.title)}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _p_value(difference: Score) -> str:
    value = difference.p_value()
    return "" if value is None else f"<{SMALLEST_P}" if value < SMALLEST_P else f"{value:.3f}"
