"""A model's folder, of either kind: its config, weights, checksums, metrics, card and training documents."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.support.files import file_digest, is_hub_name, is_vacant, read_versioned, write_json, write_text
from mars_model import PACKAGE_MODEL
from mars_model.store import migrations
from mars_model.store.arrays import read_arrays, write_arrays
from mars_model.store.documents import TrainingDocuments

CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.json", "README.md"
DOCUMENTS, VECTORS, CHECKPOINT = "seen.safetensors", "vectors.safetensors", "checkpoint.safetensors"
FILES = (CONFIG, WEIGHTS, METRICS, CARD, DOCUMENTS, VECTORS)
SHIPPED = Path(__file__).parents[1] / "shipped"


class Kind(NamedTuple):
    name: str  # of its card's template, and of the package's folder
    noun: str
    version: int  # of the format
    command: str  # that trains one

    @property
    def head(self) -> dict[str, Any]:
        """What its config starts with."""
        return {"format": f"m-ars {self.noun}", "format_version": self.version}

    def find(self, name: str | Path | None, revision: str | None = None) -> Path:
        """From a path, NAMESPACE/NAME on the Hub, or else None or `default`, which are the package's."""
        if name is None or (name == PACKAGE_MODEL and not Path(name).exists()):
            return SHIPPED / self.name
        if not is_hub_name(str(name)):
            return Path(name)
        from mars_corpus.support.hub import download

        remedy = f"Give a {self.noun}'s folder, or the NAMESPACE/NAME of one that you may read."
        return download(str(name), "model", FILES, remedy, revision)

    def config_in(self, folder: Path, refusal: str = "") -> dict[str, Any]:
        """With the keys of the current format, and the `format_version` that it was stored in."""
        try:
            return migrations.current_config(read_versioned(folder / CONFIG, self.head["format"], self.version))
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            missing = f"{folder} is not a {self.noun}: it has no valid {CONFIG}. Make one with `{self.command}`."
            raise MarsError(refusal or missing) from None

    def config_to_replace(self, folder: Path) -> dict[str, Any] | None:
        """Of a folder that is about to be written to. It is None if that is vacant, and any other folder is refused."""
        refusal = f"{folder} holds something other than a {self.noun}. Choose a new or empty folder."
        return None if is_vacant(folder) else self.config_in(folder, refusal)


RUN = Kind("selector", "run", 4, "mars-model train")
THREADS = Kind("threads", "threads model", 3, "mars-model train-threads")


@dataclass
class StoredModel:
    kind: Kind
    config: dict[str, Any]
    weights: dict[str, np.ndarray]
    history: list[dict[str, Any]]  # an entry for each validation
    documents: TrainingDocuments = field(default_factory=TrainingDocuments)

    @classmethod
    def load(cls, kind: Kind, folder: Path) -> "StoredModel":
        config = kind.config_in(folder)
        is_current = config["format_version"] == kind.version
        if not ("checksums" in config if is_current else (folder / WEIGHTS).exists()):
            raise MarsError(f"{folder} is unfinished. Run the same `{kind.command}` command to finish the run.")
        try:
            for name, checksum in config.get("checksums", {}).items():
                if name not in FILES or file_digest(folder / name) != checksum:
                    raise ValueError(f"{name} does not match its checksum")
            weights = read_arrays(folder / WEIGHTS)[0]
            hashes = migrations.hashes_elsewhere(config, weights) or read_arrays(folder / DOCUMENTS)[0]
            weights = migrations.current_weights(config, weights)
            return cls(kind, config, weights, read_history(folder), TrainingDocuments(**hashes))
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise MarsError(
                f"{folder} is damaged: {error}. Restore it or download it again, or run the `{kind.command}` command "
                "that made it, which then trains it afresh."
            ) from None

    def save(self, folder: Path) -> None:
        """The config comes last: a folder whose config has the checksums is finished."""
        write_json(folder / METRICS, self.history)
        write_text(folder / CARD, self._card())
        write_arrays(folder / DOCUMENTS, vars(self.documents))
        write_arrays(folder / WEIGHTS, self.weights)
        checksums = {
            name: file_digest(folder / name) for name in (WEIGHTS, DOCUMENTS, VECTORS) if (folder / name).exists()
        }
        write_json(folder / CONFIG, self.config | self.kind.head | {"checksums": checksums})

    def _card(self) -> str:
        import jinja2

        last_stage = [entry for entry in self.history if entry["stage"] == self.history[-1]["stage"]]
        best = max(last_stage, key=lambda entry: entry["criterion"])
        encoder = self.config.get("vectors", {}).get("encoder", "")
        source = Path(__file__).with_name(f"{self.kind.name}_card.md").read_text("utf-8")
        template = jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True)
        return template.render(self.config, best=best, encoder=None if Path(encoder).is_absolute() else encoder)


def weights_digest(folder: Path) -> str:
    return file_digest(folder / WEIGHTS)[:16]


def read_history(folder: Path) -> list[dict[str, Any]]:
    """A model works without it."""
    return json.loads((folder / METRICS).read_bytes()) if (folder / METRICS).exists() else []
