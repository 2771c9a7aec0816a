"""`publish`: an audited release goes to the Hugging Face Hub."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mars_corpus.audit.auditor import audit
from mars_corpus.errors import MarsError
from mars_corpus.release import CARD, MANIFEST, Release
from mars_corpus.release.card import render_card
from mars_corpus.support import hub
from mars_corpus.support.files import HUB_NAME, write_text

OURS = (MANIFEST, CARD, "*/*-[0-9]*-*.parquet")


def publish(release: Release, name: str, *, public: bool = False, dry_run: bool = False) -> tuple[str, dict[str, int]]:
    """Returns the dataset's address and each uploaded file's size. A dry run audits, and contacts no one."""
    if not HUB_NAME.fullmatch(name):
        raise MarsError(f"{name} is no name on the Hub. Give it as NAMESPACE/NAME, such as you/m-ars.")
    if not dry_run:
        hub.require_token()
    result = audit(release)
    if result.faults:
        raise MarsError(f"{release.folder} fails the audit: {'; '.join(result.faults)}. See `mars-corpus audit`.")
    with TemporaryDirectory() as scratch:
        write_text(card := Path(scratch, CARD), render_card(release, result.measures))
        files = {path: release.folder / path for path in (MANIFEST, *(shard.path for shard in release.shards))} | {
            CARD: card
        }
        sizes = {path: file.stat().st_size for path, file in files.items()}
        return name if dry_run else hub.upload(name, "dataset", files, OURS, not public, release.fingerprint), sizes
