"""Finding a pretrained model: a folder, or a name on the Hub. Only safetensors are fetched, and no code."""

import os
from pathlib import Path

from mars_corpus.errors import MarsError
from mars_corpus.support.files import digest_of, file_digest
from mars_corpus.support.hub import download
from mars_model.extras import require_modules

FILES = ["*.json", "*.txt", "*.model", "*.spm", "model*.safetensors", "*/model.safetensors"]
WEIGHTS_ONLY = {
    "use_safetensors": True,
    "use_kernels": False,
}  # for `from_pretrained`: no pickle, no kernel from the Hub


def find_model(name: str, remedy: str, revision: str | None = None) -> tuple[Path, str]:
    """The model's folder, and its revision: the Hub's commit, or a digest of a local folder's weights."""
    if Path(name).is_dir():
        folder = Path(name)
        found = digest_of([file_digest(path) for path in sorted(folder.rglob("*.safetensors"))])[:40]
    else:
        folder = download(name, "model", FILES, remedy, revision)
        found = folder.name
    if revision not in (None, found):
        raise MarsError(f"{name} has changed since this run was trained. Restore it, or train again.")
    return folder, found


def set_up_transformers() -> None:
    """Quiet, and without kernels: they are code from the Hub, which a GPU or a model's own config can ask for."""
    os.environ["USE_HUB_KERNELS"] = "NO"
    require_modules("transformers")
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
