"""The report's tables, and the main one as Markdown, LaTeX or JSON. A system's name stays text in each."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from mars_corpus.support.console import printable
from mars_model.evaluation.metrics import MACRO, METRICS, Score
from mars_model.evaluation.splits import title_of
from mars_model.reports.breakdowns import breakdowns, position_bias
from mars_model.reports.comparison import Comparison

SIGNATURE = "Written by mars-model report"
SMALLEST_P = 0.001
WAYS = {
    "language": "language",
    "speakers": "speakers, with the responder",
    "distance": "messages since the addressee spoke",
    "response_words": "words in the response",
    "exchanged_an_address": "whether the two have exchanged an address",
}
POSITIONS = {"response": "the response's position", "addressee": "the addressee's place, latest first"}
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
            rows.append([comparison.facts["protocol"], score.label, str(score.candidates), *figures, *paired])
    title = (
        f"{' '.join(map(_what_was_scored, comparisons))} Accuracy in percent [95% interval over documents]. "
        f"Differences in ADR-RES from {comparisons[0].reference.name} are paired, and p is two-sided."
    )
    if any(line.score.interval() is None for one in comparisons for line in one.macro_lines()):
        title += " A language with a single document leaves the macro without an interval."
    return Table(title, ["Protocol", "System", "Candidates", "ADR-RES", "ADR", "RES", "Difference", "p"], rows, 2)


def _what_was_scored(comparison: Comparison) -> str:
    split, scores = comparison.split, comparison.reference.scores
    macro = scores[-1]
    title = title_of(split.release, split.name, split.subset, split.context)
    text = f"{title}: the macro over {', '.join(macro.languages)}, with {macro.samples:,} samples."
    if small := dict.fromkeys(one.language for one in scores if one.too_small):
        text += f" Too small to measure, and left out: {', '.join(small)}."
    return text


def small_languages_table(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [comparison.facts["protocol"], score.label, score.language]
        + [f"{count:,}" for count in (score.candidates, score.samples, score.documents)]
        + [f"{score.value(metric):.1f}" for metric in METRICS]
        for comparison in comparisons
        for _, score, _ in comparison.lines()
        if score.too_small
    ]
    header = ["Protocol", "System", "Language", "Candidates", "Samples", "Documents", "ADR-RES", "ADR", "RES"]
    return Table("Too small to measure, and left out of the macro", header, rows, 3)


def detail_tables(comparison: Comparison, size: int) -> list[Table]:
    accuracy, bias = breakdowns(comparison, size), position_bias(comparison, size)
    by_group = [
        [title * (at == 0), of_systems[0]["group"], f"{of_systems[0]['samples']:,}"]
        + [f"{row['adr_res']:.1f}" for row in of_systems]
        for way, title in WAYS.items()
        for at, of_systems in enumerate(zip(*(ways[way] for ways in accuracy.values()), strict=True))
    ]
    by_position = [
        [title * (at == 0), of_systems[0]["position"], f"{of_systems[0]['true']:.1f}"]
        + [f"{row['chosen']:.1f}" for row in of_systems]
        for kind, title in POSITIONS.items()
        for at, of_systems in enumerate(zip(*(kinds[kind] for kinds in bias.values()), strict=True))
    ]
    subset = f", subset {comparison.split.subset}" if comparison.split.subset else ""
    where = f"{comparison.facts['protocol']} protocol{subset}, {size} candidates, languages pooled"
    systems = comparison.labels(size)
    return [
        Table(f"ADR-RES by kind of sample ({where})", ["By", "Group", "Samples", *systems], by_group, 2),
        Table(f"Position bias: percent chosen ({where})", ["By", "Position", "True", *systems], by_position, 2),
    ]


def as_json(comparison: Comparison) -> list[dict[str, Any]]:
    """A macro's object also has the breakdowns."""
    details = {size: (breakdowns(comparison, size), position_bias(comparison, size)) for size in comparison.sizes}
    objects = []
    for system, score, difference in comparison.lines():
        paired = {"against": comparison.reference.name, "difference": difference.to_json() if difference else None}
        objects.append(comparison.facts | score.to_json() | paired)
        if score.language == MACRO and system.answers:
            accuracy, bias = details[score.candidates]
            objects[-1] |= {"breakdowns": accuracy[system.name], "position_bias": bias[system.name]}
    return objects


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
