"""safetensors files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from mars_corpus.errors import MarsError
from mars_corpus.support.files import written_aside


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], metadata: dict[str, str] | None = None) -> None:
    with written_aside(path) as aside:
        aside.touch()
        mode = aside.stat().st_mode  # safetensors makes its files readable by their owner alone
        try:
            save_file({name: np.asarray(array, order="C") for name, array in arrays.items()}, aside, metadata)
        except SafetensorError as error:
            raise MarsError(f"Could not write {path} ({error}). Free some disk space and run it again.") from None
        aside.chmod(mode)


def read_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """And the file's metadata. Raises ValueError if it is missing or damaged."""
    try:
        with safe_open(path, "np") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata()
    except (SafetensorError, FileNotFoundError):
        raise ValueError(f"{path.name} is missing or cut short") from None
