import json

import click

from mars_corpus.errors import MarsError
from mars_corpus.support.console import print_table

SHOWN_SUSPECTS, SHOWN_CHARACTERS = 30, 110


@click.command()
@click.argument("release", default="hub")
@click.option("--write-card", is_flag=True, help="Add the probes' figures to the release's README.md.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
def audit(release: str, write_card: bool, as_json: bool) -> None:
    """Check a release's invariants and measure its shortcuts. RELEASE defaults to MARS_DATASET, or m-ars."""
    from mars_corpus.audit import auditor
    from mars_corpus.release import CARD, Release
    from mars_corpus.release.card import render_card
    from mars_corpus.support.files import write_text

    opened = Release.open(release)
    result = auditor.audit(opened)
    if as_json:
        found = vars(result) | {"suspects": [suspect._asdict() for suspect in result.suspects]}
        click.echo(json.dumps({"ok": not result.faults, "fingerprint": opened.fingerprint, **found}, indent=1))
    else:
        rows = (
            [language, *("-" if value is None else f"{value:.1f}" for value in measures.values())]
            for language, measures in result.measures.items()
        )
        print_table(
            "Percent of samples. Probes: RES on test at |R| = 2, where chance is 50",
            ["language", *auditor.MEASURES.values()],
            rows,
        )
        if result.suspects:
            shown = [[one.id, one.kind, one.text[:SHOWN_CHARACTERS]] for one in result.suspects[:SHOWN_SUSPECTS]]
            title = f"{len(result.suspects):,} suspects, for a person to look at (--json lists them all, whole)"
            print_table(title, ["message", "may hold", "text"], shown)
        if faults := [[count, kind, result.examples[kind]] for kind, count in result.faults.most_common()]:
            print_table("Broken invariants", ["count", "fault", "first in"], faults)
        else:
            click.echo(
                f"ok: the invariants hold, and the masks have been applied. A broader search has "
                f"{len(result.suspects):,} suspects. Neither can show that the text is free of personal data."
            )
    if result.faults:
        raise MarsError(f"{opened.folder} fails the audit. Build it again from the logs.")
    if write_card:
        write_text(opened.folder / CARD, render_card(opened, result.measures))
