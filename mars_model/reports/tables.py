"""The report's tables, and the main one as Markdown, LaTeX or JSON. A system's name stays text in each."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mars_corpus.support.console import printable
from mars_model.data.samples import subset_rows
from mars_model.evaluation.generation import MEASURES, REPLIES_HEADER, UNITS, ReplyScore
from mars_model.evaluation.metrics import HEADER, MACRO, TOO_SMALL, Score
from mars_model.evaluation.printing import RANKING_HEADER, RANKING_TITLE, ranking_rows
from mars_model.evaluation.tasks import GENERATE
from mars_model.reports.breakdowns import Breakdowns, Chart
from mars_model.reports.comparison import Comparison

SIGNATURE = "Written by mars-model report"
SMALLEST_P = 0.001
EXAMPLES, EXAMPLE_CHARACTERS = 3, 100  # of each language, and of each text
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
            rows.append([comparison.split.facts["protocol"], score.label, *_figures(score), *_paired(difference)])
    if comparisons[0].task is GENERATE:
        columns, main, units = REPLIES_HEADER[3:], "chrF", f"Scores {UNITS}"
    else:
        columns, main = ["Candidates", "ADR-RES", "ADR", "RES"], "ADR-RES"
        units = "Accuracy in percent [95% interval over documents]"
    title = (
        f"{' '.join(map(_what_was_scored, comparisons))} {units}. "
        f"Differences in {main} from {comparisons[0].reference.name} are paired, and p is two-sided."
    )
    macros = (one.reference.scores[-1] for one in comparisons)
    if any(macro.interval(macro.metrics[0]) is None for macro in macros):
        title += " A language with a single document leaves the macro without an interval."
    return Table(title, ["Protocol", "System", *columns, "Difference", "p"], rows, 2)


def _figures(score: Score) -> list[str]:
    if isinstance(score, ReplyScore):
        return score.figures()
    return [str(score.candidates), score.describe(), f"{score.value('adr'):.1f}", f"{score.value('res'):.1f}"]


def _paired(difference: Score | None, metric: str | None = None) -> list[str]:
    """By default, in the main metric."""
    if not difference:
        return ["", ""]
    metric = metric or difference.metrics[0]
    value = difference.p_value(metric)
    shown = "" if value is None else f"<{SMALLEST_P}" if value < SMALLEST_P else f"{value:.3f}"
    return [difference.describe(metric, "+"), shown]


def _what_was_scored(comparison: Comparison) -> str:
    *scores, macro = comparison.reference.scores
    text = f"{comparison.split.title}: the macro over {', '.join(macro.languages)}, with {macro.samples:,} samples."
    if small := dict.fromkeys(one.language for one in scores if one.too_small):
        text += f" Too small to measure, and left out: {', '.join(small)}."
    return text


def further_tables(comparison: Comparison) -> list[Table]:
    """Those that follow the main one."""
    scores = [line.score for line in comparison.lines()]
    small = [score.cells() for score in scores if score.too_small]
    if comparison.task is GENERATE:
        by_language = [score.cells() for score in scores if score.language != MACRO and not score.too_small]
        tables = [
            _reply_differences(comparison),
            Table("By language", REPLIES_HEADER, by_language, 2),
            Table(TOO_SMALL, REPLIES_HEADER, small, 2),
            Table("The replies to the samples whose ids hash lowest", ["By", "Text"], [*_examples(comparison)], 2),
        ]
    else:
        tables = [Table(RANKING_TITLE, RANKING_HEADER, ranking_rows(scores), 1), Table(TOO_SMALL, HEADER, small, 2)]
    protocol = comparison.split.facts["protocol"]
    return [table._replace(title=f"{table.title} ({protocol} protocol)") for table in tables if table.rows]


def _reply_differences(comparison: Comparison) -> Table:
    rows = [
        [score.label, *(cell for metric in MEASURES for cell in _paired(difference, metric))]
        for _, score, difference in comparison.macro_lines()
        if difference
    ]
    header = ["System", *(cell for name in MEASURES.values() for cell in (name, "p"))]
    return Table(f"Paired differences from {comparison.reference.name}", header, rows, 1)


def _examples(comparison: Comparison) -> Iterator[list[str]]:
    for language, samples in comparison.split.samples.items():
        for row in subset_rows(samples.ids, EXAMPLES).tolist():
            texts = {"the true reply": samples.inputs.texts[samples.true_responses[row]]}
            texts |= {one.name: one.replies.texts[language][row] for one in comparison.systems if one.replies}
            yield [samples.ids[row], ""]
            for name, text in texts.items():
                yield [f"  {name}", text[:EXAMPLE_CHARACTERS] + "..." * (len(text) > EXAMPLE_CHARACTERS)]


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
