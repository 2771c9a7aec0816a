"""`publish`: an audited release goes to the Hugging Face Hub."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from mars_corpus.audit.auditor import audit
from mars_corpus.errors import MarsError
from mars_corpus.release import CARD, MANIFEST, Release
from mars_corpus.release.card import render_card
from mars_corpus.support.files import HUB_NAME, write_text
from mars_corpus.support.hub import require_token
from mars_corpus.support.uploads import Upload

SHARDS = "*/*-[0-9]*-*.parquet"


class Published(NamedTuple):
    address: str
    sizes: dict[str, int]  # of each file
    suspects: int  # that the audit lists


def publish(
    release: Release, name: str, *, public: bool = False, dry_run: bool = False, replace_history: bool = False
) -> Published:
    """A dry run audits, and contacts no one."""
    if not HUB_NAME.fullmatch(name):
        raise MarsError(f"{name} is no name on the Hub. Give it as NAMESPACE/NAME, such as you/m-ars.")
    if not dry_run:
        require_token()
    result = audit(release)
    if result.faults:
        raise MarsError(f"{release.folder} fails the audit: {'; '.join(result.faults)}. See `mars-corpus audit`.")
    with TemporaryDirectory() as scratch:
        files = {path: release.folder / path for path in (MANIFEST, *(shard.path for shard in release.shards))}
        files[CARD] = Path(scratch, CARD)
        write_text(files[CARD], render_card(release, result.measures))
        sizes = {path: file.stat().st_size for path, file in files.items()}
        upload = Upload(
            name,
            "dataset",
            files,
            marker=MANIFEST,
            content=(CARD, SHARDS),
            named_by_hash=SHARDS,
            tag=release.fingerprint,
            objection_to_history=partial(_what_is_now_hidden, release.manifest),
        )
        address = name if dry_run else upload.send(private=not public, replace_history=replace_history)
    return Published(address, sizes, len(result.suspects))


def _what_is_now_hidden(new: dict[str, Any], old: dict[str, Any]) -> str:
    """What the new release keeps back and the old one may not have.

    A manifest does not name the excluded, so any other release that excludes someone may be a new takedown.
    """
    if new["fingerprint"] == old.get("fingerprint"):
        return ""
    before, now = old.get("options", {}), new["options"]
    if now["exclude_nicks"]:
        return "This release leaves out people whom an earlier one may hold"
    if now["pseudonymize"] and not before.get("pseudonymize"):
        return "This release hides names that the last one shows"
    if before.get("include_private") and not now["include_private"]:
        return "This release leaves out private chats that the last one holds"
    if old.get("format_version", 1) < new["format_version"]:
        return "This release masks keys and phone numbers that the last one shows"
    return ""
