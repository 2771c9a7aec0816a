"""What `build` and `preview` print when they end."""

from collections.abc import Mapping

from mars_corpus.build import Built
from mars_corpus.pipeline.account import KEPT
from mars_corpus.release import BenchmarkRecord, Release
from mars_corpus.release.schema import SPLITS
from mars_corpus.support.console import print_table, printable


def print_report(built: Built) -> None:
    release = built.release
    print_sizes(release)
    print_account(release.manifest["account"])
    notes = list(built.notes)
    if release.manifest["split_by_folder"] and not release.benchmark:
        notes.append("The splits are those of the logs' folders. --split or --split-at makes new ones.")
    if missing := [code for code in release.manifest["options"]["languages"] if code not in release.languages]:
        notes.append(f"No data for: {', '.join(missing)}.")
    for line in (*notes, f"Wrote {release.folder} (fingerprint {release.fingerprint})."):
        print(printable(line))
    if release.benchmark:
        print(_verdict(release.benchmark, release.manifest["options"]["protocol"]))


def _verdict(benchmark: BenchmarkRecord, protocol: str) -> str:
    which = f"{benchmark.name}, version {benchmark.version}, under the {protocol} protocol"
    ours = f"The fingerprint of its samples, {benchmark.fingerprint},"
    if benchmark.is_official is None:
        return f"{ours} cannot be checked: there is no fingerprint yet for {which}. Report yours with your scores."
    if benchmark.is_official:
        return f"{ours} matches that of {which}."
    return (
        f"{ours} does NOT match {benchmark.official_fingerprint} of {which}. Scores on it are not the official "
        "ones, and every table will say so. docs/benchmarks.md lists the causes."
    )


def print_sizes(release: Release) -> None:
    rows = []
    for language in release.manifest["statistics"]:
        totals = release.totals(language)
        samples = [release.rows(language, split) for split in SPLITS]
        rows.append([language, totals["documents"], totals["messages"], *samples])
    print_table("Documents, messages and samples", ["language", "documents", "messages", *SPLITS], rows)


def print_account(account: Mapping[str, Mapping[str, int]]) -> None:
    rows = []
    for unit, fates in account.items():
        rows.append([unit, "in all", sum(fates.values())])
        rows.append(["", "with messages" if unit == "files" else KEPT, fates.get(KEPT, 0)])
        rows += [["", f"dropped: {reason}", count] for reason, count in fates.items() if reason != KEPT]
    print_table("Account", ["of", "what became of them", "count"], rows)
