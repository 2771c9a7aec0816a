from pathlib import Path
from typing import Any

import click

from mars_corpus.support.console import print_table


@click.command()
@click.argument("name", metavar="NAMESPACE/NAME")
@click.argument("release", default="m-ars", type=click.Path(path_type=Path))
@click.option("--public", is_flag=True, help="Let anyone read it. [default: private]")
@click.option("--contact", metavar="ADDRESS", help="For the card: where to ask for removal. --public needs it.")
@click.option("--confirm-channels", is_flag=True, help="Vouch that the channels which --public lists may be public.")
@click.option("--dry-run", is_flag=True, help="Audit, and list what would be uploaded.")
@click.option("--replace-history", is_flag=True, help="Delete the repository's earlier commits and tags, for good.")
def publish(name: str, release: Path, public: bool, dry_run: bool, **choices: Any) -> None:
    """Audit the folder RELEASE (default m-ars) and upload it to the Hugging Face Hub."""
    from mars_corpus.audit import publishing as library
    from mars_corpus.release import Release

    opened = Release(release)
    address, sizes, suspects = library.publish(opened, name, public=public, dry_run=dry_run, **choices)
    if dry_run:
        print_table("Files", ["path", "bytes"], sizes.items())
    click.echo(
        f"{'Would upload' if dry_run else 'Uploaded'} {len(sizes)} files ({sum(sizes.values()) / 1e6:.1f} MB) to "
        f"{address}, {'public' if public else 'private'}, tagged {opened.fingerprint}."
    )
    if suspects:
        click.echo(f"`mars-corpus audit` lists {suspects:,} messages that may hold personal data. Have a look at them.")
