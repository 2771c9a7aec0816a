"""`train-threads`: from labelled chats to a threads model's folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.support.files import digest_of
from mars_model.chat.pieces import Pieces
from mars_model.embeddings.static import StaticVectors
from mars_model.models.devices import choose_device
from mars_model.networks.links.lexicon import Lexicon
from mars_model.networks.links.model import ThreadsModel
from mars_model.networks.links.network import Config
from mars_model.networks.links.wording import WEIGHTS
from mars_model.store import THREADS, StoredModel, weights_digest
from mars_model.store.documents import TrainingDocuments
from mars_model.threads.calibration import UNCALIBRATED, fitted_calibration
from mars_model.threads.distant import fitted_distant
from mars_model.threads.labels import LabelledChat
from mars_model.threads.scoring import answers_to_earlier_speakers
from mars_model.threads.sources import is_release, read_labelled
from mars_model.threads.task import Linking, LinksNetwork
from mars_model.threads.wording import fitted_wording
from mars_model.training.folders import claimed, train_stages
from mars_model.training.methods import Stage

HELD_OUT = 10  # one chat in so many, or that part of each where they are few
FURTHER = replace(LinksNetwork.settings, max_epochs=3, batch_size=1)  # a user's few chats must still give many steps


def train_threads(
    data: Sequence[str | Path],
    out: str | Path,
    *,
    validation: str | Path | Sequence[str | Path] | None = None,
    init: str | Path | None = None,
    from_scratch: bool = False,
    complete: bool = False,
    options: BuildOptions | None = None,
    device: str = "auto",
    **settings: Any,
) -> Path:
    """Train `init`, by default the model in the package, further. An unfinished `out` is resumed."""
    out, chosen_device = Path(out), choose_device(device)
    start = None if from_scratch else StoredModel.load(THREADS, THREADS.find(init))
    read = partial(read_labelled, options=options or BuildOptions(), complete=complete)
    train, held_out = _read(
        list(map(Path, data)), [validation] if isinstance(validation, str | Path) else validation or (), read
    )
    defaults = FURTHER if start else LinksNetwork.settings
    facts = {
        "init": start and weights_digest(THREADS.find(init)),
        "data": _describe(train),
        "validation": _describe(held_out),
        "settings": asdict(replace(defaults, **settings)),
    }
    with claimed(THREADS, out, facts) as config:
        if not config:
            return out
        config["architecture"] = start.config["architecture"] if start else asdict(Config())
        network = LinksNetwork(Config(**config["architecture"]), Lexicon(start.weights) if start else _lexicon(train))
        if start:
            network.load_arrays(start.weights)
        task = Linking(network.to(chosen_device), train, _by_language(held_out))
        stage = Stage("finetune" if start else "train", tuple(task.sizes))
        history = train_stages(out, config, [stage], lambda _: task)
        earlier = start.config if start else {}
        config |= {name: earlier.get(name, neutral) for name, neutral in UNCALIBRATED.items()}
        config |= fitted_calibration(network.as_model(), held_out)
        weights = network.arrays() | network.lexicon.arrays
        if start and WEIGHTS in start.weights:
            weights[WEIGHTS] = start.weights[WEIGHTS]
        weights |= fitted_wording(ThreadsModel(config, weights), train)
        if network.config.hindsight:
            earlier_distant = earlier.get("distant", {})
            config["distant"] = fitted_distant(ThreadsModel(config, weights), earlier_distant, train, held_out)
        documents = (start.documents if start else TrainingDocuments()).adding(chat.hashes for chat in train)
        StoredModel(THREADS, config, weights, history, documents).save(out)
    return out


def _read(
    data: Sequence[Path], validation: Sequence[str | Path], read: Any
) -> tuple[list[LabelledChat], list[LabelledChat]]:
    """Without `validation`, a release has its own, and a part of any other data is held out."""
    train: list[LabelledChat] = []
    held_out = [chat for path in validation for chat in read(Path(path), split="validation")]
    for path in data:
        chats = read(path)
        if validation:
            train += chats
        elif is_release(path):
            train += chats
            held_out += read(path, split="validation")
        elif len(chats) >= HELD_OUT:
            train += [chat for at, chat in enumerate(chats, 1) if at % HELD_OUT]
            held_out += chats[HELD_OUT - 1 :: HELD_OUT]
        else:
            for chat in chats:
                cut = int(np.quantile(list(chat.parents) or range(len(chat.turns)), 1 - 1 / HELD_OUT))
                train.append(chat.part(0, cut))
                held_out.append(chat.part(cut, len(chat.turns)))
    train, held_out = ([chat for chat in chats if chat.has_labels] for chats in (train, held_out))
    if not train or not any(chat.is_annotated or any(answers_to_earlier_speakers(chat)) for chat in held_out):
        raise MarsError("There are too few replies both to train and to validate on. Give more, or see --validation.")
    return train, held_out


def _describe(chats: Sequence[LabelledChat]) -> dict[str, Any]:
    return {
        "digest": digest_of([[chat.hashes.tolist(), len(chat.turns), sorted(chat.links)] for chat in chats])[:16],
        "annotated_messages": sum(len(chat.parents) for chat in chats),
        "addresses": sum(bool(turn.addressee) for chat in chats for turn in chat.turns),
    }


def _by_language(chats: Sequence[LabelledChat]) -> dict[str, list[LabelledChat]]:
    languages = defaultdict(list)
    for chat in chats:
        languages[chat.language].append(chat)
    return languages


def _lexicon(train: Sequence[LabelledChat]) -> Lexicon:
    vectors = StaticVectors()
    rows = sorted(range(len(vectors.rows)), key=vectors.splitter.get_score, reverse=True)
    pieces = Pieces.reduced(vectors.splitter.id_to_piece(rows), vectors.table(np.array(rows)))
    return Lexicon.fit([[chat.turns for chat in chats] for chats in _by_language(train).values()], pieces)
