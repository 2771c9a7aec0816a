import json
from pathlib import Path
from typing import Any

import click

from mars_corpus.support.console import note, print_table, printable
from mars_corpus.support.files import check_distinct, check_replaceable, write_text
from mars_model.commands import options


@click.command()
@click.argument("systems", metavar="SYSTEM...", nargs=-1, required=True)
@click.option("--dataset", "datasets", multiple=True, default=["hub"], help="As for `baseline`. Repeat it for several.")
@options.scope
@click.option("--task", type=options.TASKS, help="[default: that of the files and baselines, or else select]")
@click.option("--against", metavar="NAME", help="The system that differences are from. [default: the first]")
@click.option("--markdown", type=options.NEW_FILE, help="Write the table as Markdown.")
@click.option("--latex", type=options.NEW_FILE, help="Write the table as LaTeX.")
@click.option("--html", type=options.NEW_FILE, help="Write a page with plots, and cases in their context.")
@options.allow_seen
@options.device
@options.as_json
def report(systems: tuple[str, ...], datasets: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Compare systems on the same samples, and show where they fail.

    A SYSTEM is a baseline's name, a run, a file of answers or a Python function, as FILE.py:NAME. NAME=SYSTEM names it.
    In a path, {protocol} stands for each dataset's protocol.
    """
    from mars_corpus.release import Release
    from mars_model.evaluation.splits import ScoredSplit
    from mars_model.reports import tables
    from mars_model.reports.comparison import Comparison

    files: dict[str, Path] = {kind: given[kind] for kind in ("markdown", "latex", "html") if given[kind]}
    check_distinct(*files.values())
    for path in files.values():
        check_replaceable(path, tables.SIGNATURE, "a report")
    scope = given["languages"], given["split"], given["subset"], given["context"]
    splits = (ScoredSplit.load(Release.open(one), *scope) for one in datasets)
    chosen = {name: given[name] for name in ("against", "device", "allow_seen", "task")}
    comparisons = [Comparison.of(one, systems, **chosen) for one in splits]

    table = tables.main_table(comparisons)
    for kind, path in files.items():
        if kind == "html":
            from mars_model.reports.page import render_page

            write_text(path, render_page(comparisons))
        else:
            write_text(path, tables.as_markdown(table) if kind == "markdown" else tables.as_latex(table))
        note(f"Wrote {path}.")
    if as_json:
        click.echo(json.dumps([one for comparison in comparisons for one in tables.as_json(comparison)], indent=1))
        return
    click.echo(click.wrap_text(printable(table.title), 110))
    print_table("", table.header, table.rows)
    for comparison in comparisons:
        details = (table for size in comparison.detailed_sizes for table in tables.detail_tables(comparison, size))
        for table in (*tables.further_tables(comparison), *details):
            print_table(table.title, table.header, table.rows)
