"""`publish`: an audited release goes to the Hugging Face Hub."""

import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from mars_corpus.audit.auditor import audit
from mars_corpus.errors import MarsError
from mars_corpus.release import CARD, MANIFEST, Release
from mars_corpus.release.card import render_card
from mars_corpus.release.schema import SPLITS
from mars_corpus.support.files import HUB_NAME, write_text
from mars_corpus.support.hub import require_token
from mars_corpus.support.uploads import Upload

SHARDS = "*/*-[0-9]*-*.parquet"
OPEN_FORMATS = {"ubuntu", "slack", "telegram"}  # of which releases before version 3 took only what is public
MASKS_SINCE_VERSION = 3  # the last version of the format that masks more than the one before it


class Published(NamedTuple):
    address: str
    sizes: dict[str, int]  # of each file
    suspects: int  # that the audit lists


def publish(
    release: Release,
    name: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    replace_history: bool = False,
    confirm_channels: bool = False,
    contact: str | None = None,
) -> Published:
    """A dry run audits, and contacts no one. `confirm_channels` vouches for the `unconfirmed_channels`.

    `contact` goes into the card, as where people ask to be removed.
    """
    if not HUB_NAME.fullmatch(name):
        raise MarsError(f"{name} is no name on the Hub. Give it as NAMESPACE/NAME, such as you/m-ars.")
    if public and not confirm_channels and (channels := unconfirmed_channels(release)):
        raise MarsError(
            f"The logs do not show that everyone could read these channels: {', '.join(channels)}. "
            "If all of them may be public, add --confirm-channels. If not, build again without the others."
        )
    if public and not (contact or "").strip():
        raise MarsError(
            "People in a public dataset must be able to ask for removal. "
            "Add --contact with an e-mail address or a web page of yours, which goes into the card."
        )
    if not dry_run:
        require_token()
    result = audit(release)
    if result.faults:
        raise MarsError(f"{release.folder} fails the audit: {'; '.join(result.faults)}. See `mars-corpus audit`.")
    with TemporaryDirectory() as scratch:
        files = {path: release.folder / path for path in (MANIFEST, *(shard.path for shard in release.shards))}
        files[CARD] = Path(scratch, CARD)
        write_text(files[CARD], render_card(release, result.measures, contact))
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


def unconfirmed_channels(release: Release) -> list[str]:
    """Those that are not known to be open to all. A release before version 3 tells only which formats it has."""
    manifest = release.manifest
    if "unconfirmed_channels" in manifest:
        return manifest["unconfirmed_channels"]
    if OPEN_FORMATS.issuperset(manifest.get("formats", ())) and not manifest["options"].get("include_private"):
        return []
    tables = (
        table
        for language in release.sample_configs
        for split in SPLITS
        for table in release.tables(language, split, ["document"])
    )
    documents = {name for table in tables for name in table["document"].unique().to_pylist()}
    return sorted({re.sub(r"^[^/]*/|~\d+$", "", name) for name in documents})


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
    if old.get("format_version", 1) < min(new["format_version"], MASKS_SINCE_VERSION):
        return "This release masks personal data that the last one may show"
    return ""
