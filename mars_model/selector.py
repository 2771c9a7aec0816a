"""A trained model, for use on conversations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, overload

import numpy as np
from scipy.special import softmax

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_hub_name, is_vacant, replacing
from mars_corpus.support.hub import download, upload
from mars_model import runs
from mars_model.data.conversations import as_inputs, as_row
from mars_model.models import Model
from mars_model.models.devices import choose_device
from mars_model.models.inference import among_candidates, outputs

Prediction = dict[str, Any]


class Selector:
    def __init__(self, model: Model, config: dict[str, Any], history: list[dict[str, Any]]) -> None:
        self.model, self.config, self.history = model, config, history

    @classmethod
    def from_pretrained(cls, name: str | Path, *, device: str = "auto", revision: str | None = None) -> "Selector":
        """From a run's folder, or NAMESPACE/NAME on the Hub."""
        folder = Path(name)
        if is_hub_name(str(name)):
            remedy = "Give a run's folder, or the NAMESPACE/NAME of one that you may read."
            folder = download(str(name), "model", runs.FILES, remedy, revision)
        return cls(runs.load_model(folder, choose_device(device)), runs.read_config(folder), runs.read_history(folder))

    @overload
    def predict(self, conversations: Mapping[str, Any]) -> Prediction: ...
    @overload
    def predict(self, conversations: Sequence[Mapping[str, Any]]) -> list[Prediction]: ...
    def predict(self, conversations: Any) -> Any:
        """Rank the addressees and responses of one conversation, or of each in a list. See docs/using-a-model.md."""
        if not isinstance(conversations, list | tuple):
            return self.predict([conversations])[0]
        width = self.config["data"]["context"]
        rows = [as_row(conversation, width) for conversation in conversations]
        groups = defaultdict(list)
        for at, (row, conversation) in enumerate(zip(rows, conversations, strict=True)):
            groups[str(conversation.get("language", "")), len(row["responses_10"])].append(at)

        predictions = {}
        for (language, count), members in groups.items():
            inputs = as_inputs([rows[at] for at in members], language, width)
            for some, output in outputs(self.model, inputs, self.model.prepare(inputs)):
                logits = (output.pairs if count else output.addressees[..., None]).cpu().numpy()
                for at, pairs in zip(members[some], among_candidates(logits, inputs.take(some).slots), strict=True):
                    responses = conversations[at].get("responses") or []
                    predictions[at] = _ranked(softmax(pairs.astype(float)), rows[at]["addressee_candidates"], responses)
        return [predictions[at] for at in range(len(rows))]

    def save_pretrained(self, folder: str | Path) -> None:
        """Into a new folder, or in place of a run."""
        folder = Path(folder)
        if not is_vacant(folder):
            runs.own_config(folder)
            if others := sorted({path.name for path in folder.iterdir()} - set(runs.FILES)):
                raise MarsError(f"{folder} holds {others[0]}, which saving would remove. Choose another folder.")
        with replacing(folder) as new:
            runs.save_run(new, self.model, self.config, self.history)

    def push_to_hub(self, repo_id: str, *, private: bool = True) -> str:
        """Returns the commit's address."""
        if Path(encoder := self.config["vectors"].get("encoder", "")).is_absolute():
            raise MarsError(
                f"This run needs the folder {encoder}, which others lack. Train it with an encoder from the Hub."
            )
        with TemporaryDirectory() as scratch:
            runs.save_run(folder := Path(scratch), self.model, self.config, self.history)
            return upload(repo_id, "model", {path.name: path for path in folder.iterdir()}, runs.FILES, private)


def _ranked(pairs: np.ndarray, names: Sequence[str], responses: Sequence[str]) -> Prediction:
    """`pairs` [slots, responses] sums to 1. The answer is the best pair, and the lists hold its marginals."""
    slot, response = divmod(int(pairs.argmax()), pairs.shape[1])
    addressees = [{"name": name, "probability": float(pairs[at].sum())} for at, name in enumerate(names, 1)]
    replies = [
        {"text": text, "index": at, "probability": float(pairs[:, at].sum())} for at, text in enumerate(responses)
    ]
    return {
        "addressee": names[slot - 1] if names else None,
        "response": responses[response] if responses else None,
        "addressees": sorted(addressees, key=_likeliest_first),
        "responses": sorted(replies, key=_likeliest_first),
    }


def _likeliest_first(entry: dict[str, Any]) -> float:
    return -entry["probability"]
