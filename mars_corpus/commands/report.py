"""What `build` and `demo` print when they end."""

from mars_corpus.build import Built
from mars_corpus.pipeline.account import KEPT
from mars_corpus.pipeline.inventory import EXCLUDED
from mars_corpus.release.schema import SPLITS
from mars_corpus.support.console import print_table, printable


def print_report(built: Built) -> None:
    release, manifest = built.release, built.release.manifest
    rows = [
        [
            language,
            *(release.totals(language)[what] for what in ("documents", "messages")),
            *(release.rows(language, split) for split in SPLITS),
        ]
        for language in manifest["statistics"]
    ]
    print_table("Documents, messages and samples", ["language", "documents", "messages", *SPLITS], rows)

    rows = []
    for unit, fates in manifest["account"].items():
        rows.append([unit, "in all", sum(fates.values())])
        rows.append(["", "with messages" if unit == "files" else KEPT, fates.get(KEPT, 0)])
        rows += [["", f"dropped: {reason}", count] for reason, count in fates.items() if reason != KEPT]
    print_table("Account", ["of", "what became of them", "count"], rows)

    notes = list(built.notes)
    if missing := [language for language in manifest["options"]["languages"] if language not in release.languages]:
        notes.append(f"No data for: {', '.join(missing)}.")
    if manifest["options"]["exclude_nicks"] and EXCLUDED not in manifest["account"]["lines"]:
        notes.append("None of the excluded nicks speaks in these logs. Spell them as `mars-corpus show` does.")
    for line in (*notes, f"Wrote {release.folder} (fingerprint {release.fingerprint})."):
        print(printable(line))
