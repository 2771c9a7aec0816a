"""A trained model, for use on conversations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, overload

import numpy as np
from scipy.special import softmax

from mars_corpus.errors import MarsError
from mars_corpus.support.files import is_vacant, replacing
from mars_corpus.support.uploads import Upload
from mars_model import runs
from mars_model.data.conversations import Conversation, as_inputs, read_conversation
from mars_model.evaluation.inference import outputs
from mars_model.models.devices import choose_device

Prediction = dict[str, Any]


class Selector:
    def __init__(self, run: runs.Run) -> None:
        self.run, self.model, self.config = run, run.model, run.config

    @classmethod
    def from_pretrained(
        cls, name: str | Path | None = None, *, device: str = "auto", revision: str | None = None
    ) -> "Selector":
        """The model in the package, or else a run's folder or NAMESPACE/NAME on the Hub."""
        folder = runs.SHIPPED if name is None else runs.find_run(name, revision)
        return cls(runs.Run.load(folder, choose_device(device)))

    @overload
    def predict(self, conversations: Mapping[str, Any]) -> Prediction: ...
    @overload
    def predict(self, conversations: Sequence[Mapping[str, Any]]) -> list[Prediction]: ...
    def predict(self, conversations: Any) -> Any:
        """Rank the addressees and responses of one conversation, or of each in a list. See docs/using-a-model.md."""
        if not isinstance(conversations, list | tuple):
            return self.predict([conversations])[0]
        width = self.run.context
        read = [read_conversation(conversation, width) for conversation in conversations]
        alike = defaultdict(list)
        for at, conversation in enumerate(read):
            alike[conversation.language, len(conversation.responses)].append(at)

        predictions = {}
        for members in alike.values():
            inputs = as_inputs([read[at] for at in members], width)
            for rows, output in outputs(self.model, inputs, self.model.prepare(inputs)):
                logits = output.pairs if read[members[0]].responses else output.addressees[..., None]
                for at, pairs in zip(members[rows], logits.cpu().numpy(), strict=True):
                    predictions[at] = _ranked(pairs, read[at])
        return [predictions[at] for at in range(len(read))]

    def save_pretrained(self, folder: str | Path) -> None:
        """Into a new folder, or in place of a run."""
        folder = Path(folder)
        if not is_vacant(folder):
            runs.config_to_replace(folder)
            if others := sorted({path.name for path in folder.iterdir()} - set(runs.FILES)):
                raise MarsError(f"{folder} holds {others[0]}, which saving would remove. Choose another folder.")
        with replacing(folder) as new:
            self.run.save(new)

    def push_to_hub(self, repo_id: str, *, private: bool = True, replace_history: bool = False) -> str:
        """Returns the repository's address. `replace_history` removes its earlier commits for good."""
        encoder = self.config["vectors"].get("encoder", "")
        if Path(encoder).is_absolute():
            raise MarsError(
                f"This run needs the folder {encoder}, which others lack. Train it with an encoder from the Hub."
            )
        with TemporaryDirectory() as scratch:
            self.run.save(Path(scratch))
            files = {path.name: path for path in Path(scratch).iterdir()}
            return Upload(repo_id, "model", files, runs.CONFIG, runs.FILES).send(private, replace_history)


def _ranked(logits: np.ndarray, conversation: Conversation) -> Prediction:
    """The answer is the likeliest pair, and the lists hold the pairs' marginals."""
    names, pairs = _possible_pairs(logits, conversation)
    probabilities = softmax(pairs)
    row, column = np.unravel_index(probabilities.argmax(), probabilities.shape)
    addressees = [{"name": name, "probability": float(probabilities[at].sum())} for at, name in enumerate(names)]
    responses = [
        {"text": text, "index": at, "probability": float(probabilities[:, at].sum())}
        for at, text in enumerate(conversation.responses)
    ]
    return {
        "addressee": names[row] if names else None,
        "response": conversation.responses[column] if conversation.responses else None,
        "addressees": sorted(addressees, key=itemgetter("probability"), reverse=True),
        "responses": sorted(responses, key=itemgetter("probability"), reverse=True),
    }


def _possible_pairs(logits: np.ndarray, conversation: Conversation) -> tuple[list[str], np.ndarray]:
    """The addressees, and their logits with each response. A typed address rules out everyone else."""
    candidates, typed = conversation.row["addressee_candidates"], conversation.typed_addressees
    outsiders = [name for name in dict.fromkeys(typed) if name and name not in candidates]
    names = [*candidates, *outsiders]
    if not names:
        return names, logits[:1].astype(float)
    slots = [*range(1, len(candidates) + 1), *(0 for _ in outsiders)]
    pairs = logits[slots].astype(float)
    for column, addressee in enumerate(typed):
        possible = [addressee] if addressee else candidates or outsiders
        pairs[[name not in possible for name in names], column] = -np.inf
    return names, pairs
