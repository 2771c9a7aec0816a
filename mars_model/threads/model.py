"""A trained threads model, and its folder. No torch."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from threadpoolctl import threadpool_limits

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name, read_versioned, write_json, written_aside
from mars_model.threads.features import CHOICES, Seen, see
from mars_model.threads.lexicon import Lexicon
from mars_model.threads.network import Config, Network, Operations, no_links
from mars_model.threads.turns import PADDING, WINDOW, Turn

FORMAT, FORMAT_VERSION = "m-ars threads model", 1
CONFIG, WEIGHTS, CARD = "config.json", "model.safetensors", "README.md"
SHIPPED = Path(__file__).with_name("shipped")
AT_ONCE = 96  # messages


@dataclass(frozen=True)
class ThreadsModel:
    config: Config
    weights: Mapping[str, np.ndarray]
    lexicon: Lexicon
    temperature: float = 1.0
    facts: dict[str, Any] = field(default_factory=dict)  # how it was trained
    seen: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))  # the marks of its training chats

    @classmethod
    def load(cls, folder: Path) -> "ThreadsModel":
        stored = read_config(folder)
        try:
            tensors = load_file(folder / WEIGHTS)
            lexicon = Lexicon(*(tensors.pop(f"lexicon_{name}") for name in ("idf", "words", "topics")))
            seen = tensors.pop("seen")
            return cls(Config(**stored["network"]), tensors, lexicon, stored["temperature"], stored["training"], seen)
        except (SafetensorError, FileNotFoundError, KeyError):
            raise MarsError(f"{folder} is unfinished or damaged. Run its `mars-model train-threads` again.") from None

    def save(self, folder: Path) -> None:
        """The weights come last: a folder that has them is finished."""
        write_config(folder, self.facts, network=asdict(self.config), temperature=self.temperature)
        lexicon = {f"lexicon_{name}": values for name, values in asdict(self.lexicon).items()}
        with written_aside(folder / WEIGHTS) as aside:
            aside.write_bytes(save({**self.weights, **lexicon, "seen": self.seen}))


class LinkReader:
    """Reads one chat's turns in order, any number at a time, and holds only the last WINDOW."""

    def __init__(self, model: ThreadsModel) -> None:
        self._model, self._network = model, Network(model.config, model.weights, Operations())
        self._window, self._links = [PADDING] * WINDOW, no_links(model.config)

    def __call__(self, turns: Sequence[Turn]) -> np.ndarray:
        """[turns, CHOICES] The probability of starting a thread, then of replying to each message, the latest first."""
        known = [*self._window, *turns]
        self._window = known[-WINDOW:]
        parts = [known[start : start + WINDOW + AT_ONCE] for start in range(0, len(turns), AT_ONCE)]
        rows = [np.zeros((0, CHOICES))]
        for seen in _seen_ahead(parts, self._model.lexicon):
            probabilities, self._links = self._read(seen)
            rows.append(probabilities)
        return np.concatenate(rows)

    def peek(self, turn: Turn) -> np.ndarray:
        """[CHOICES] If this turn came next."""
        return self._read(see([*self._window, turn], self._model.lexicon))[0][0]

    def _read(self, seen: Seen) -> tuple[np.ndarray, np.ndarray]:
        rounds, links = self._network(seen, self._links)
        return self._network.do.softmax(rounds[-1].astype(float) / self._model.temperature), links


def _seen_ahead(parts: Sequence[Sequence[Turn]], lexicon: Lexicon) -> Iterator[Seen]:
    """`see` of each part. A second thread works on the next one, which uses a core better than BLAS would."""
    if len(parts) < 2:
        yield from (see(part, lexicon) for part in parts)
        return
    with ThreadPoolExecutor(1) as pool, threadpool_limits(1, "blas"):
        due = pool.submit(see, parts[0], lexicon)
        for part in parts[1:]:
            seen, due = due.result(), pool.submit(see, part, lexicon)
            yield seen
        yield due.result()


def find_model(name: str | Path | None) -> Path:
    if not name or not is_hub_name(str(name)):
        return Path(name or SHIPPED)
    from mars_corpus.support.hub import download

    return download(str(name), "model", [CONFIG, WEIGHTS], "Give a threads model's folder, or its NAMESPACE/NAME.")


def write_config(folder: Path, facts: dict[str, Any], **more: Any) -> None:
    write_json(folder / CONFIG, {"format": FORMAT, "format_version": FORMAT_VERSION, **more, "training": facts})


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return read_versioned(folder / CONFIG, FORMAT, FORMAT_VERSION)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise MarsError(f"{folder} is not a threads model. Make one with `mars-model train-threads`.") from None
