"""A release in the layouts that other people's code reads. No torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_vacant, replacing, write_json
from mars_model.evaluation.splits import Split


@contextmanager
def new_export(out: Path, layout: str, split: Split) -> Iterator[Path]:
    """Yields a folder to fill, which becomes `out`."""
    if not is_vacant(out):
        raise MarsError(f"{out} is not empty. Choose a new or empty folder for --out.")
    with replacing(out) as folder:
        yield folder
        write_json(folder / "export.json", {"layout": layout, **split.facts})
