"""What a model takes from elsewhere: frozen vectors that all languages share, or an encoder to fine-tune."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name
from mars_model.embeddings.files import FileVectors
from mars_model.embeddings.static import package_vectors
from mars_model.embeddings.vectors import Embeddings, Vectors
from mars_model.extras import require_torch
from mars_model.store import VECTORS

VECTOR_SUFFIXES = (".vec", ".txt", ".gz")


def open_vectors(names: Sequence[str], layer: str, device: str) -> Vectors:
    """Any number of vector files, or a `layer` of one sentence encoder, by its name on the Hub or its folder."""
    paths = list(map(Path, names))
    on_hub = is_hub_name(names[0]) and paths[0].suffix not in VECTOR_SUFFIXES
    if len(names) == 1 and (on_hub or paths[0].is_dir()):
        return _from_encoder(names[0], layer, device)
    if missing := [path for path in paths if not path.is_file()]:
        raise MarsError(f"There is no vector file {missing[0]}. --embeddings takes files, or one model's name.")
    return FileVectors.from_files(paths)


def reopen_embeddings(config: Mapping[str, Any], run: Path, device: str) -> Any:
    """From what a run recorded of them."""
    if "static" in config:
        return package_vectors(config["static"])
    if "files" in config:
        return FileVectors(run / VECTORS, config["files"])
    return _from_encoder(config["encoder"], config["layer"], device, config["revision"]) if config else Embeddings()


def _from_encoder(name: str, layer: str, device: str, revision: str | None = None) -> Any:
    require_torch()
    from mars_model.embeddings.pieces import EncoderVectors, InputVectors
    from mars_model.embeddings.transformer import Transformer

    if layer == Transformer.layer:
        return Transformer(name, revision)
    return (InputVectors if layer == InputVectors.layer else EncoderVectors)(name, device, revision)
