"""safetensors files."""

from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from mars_corpus.errors import MarsError
from mars_corpus.support.files import written_aside


class TensorFile(NamedTuple):
    tensors: dict[str, Tensor]
    metadata: dict[str, str]


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """Straight to disk, with no second copy in memory."""
    with written_aside(path) as aside:
        aside.touch()
        mode = aside.stat().st_mode  # safetensors makes its files readable by their owner alone
        try:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, aside, metadata)
        except SafetensorError as error:
            raise MarsError(f"Could not write {path} ({error}). Free some disk space and run it again.") from None
        aside.chmod(mode)


def read_tensors(path: Path) -> TensorFile | None:
    """None if the file is missing or damaged. The tensors are copies: Windows cannot replace a mapped file."""
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            return TensorFile({name: file.get_tensor(name).clone() for name in names}, file.metadata())
    except (SafetensorError, FileNotFoundError):
        return None
