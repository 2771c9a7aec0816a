"""`train-threads`: from labelled chats to a threads model's folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from mars_corpus.errors import MarsError
from mars_corpus.options import BuildOptions
from mars_corpus.support.console import note
from mars_corpus.support.files import digest_of, file_digest, is_vacant, locked, write_text
from mars_model.models.devices import choose_device
from mars_model.runs import CHECKPOINT
from mars_model.threads.labels import LabelledChat, is_release, read_labelled
from mars_model.threads.lexicon import Lexicon
from mars_model.threads.model import CARD, WEIGHTS, ThreadsModel, find_model, read_config, write_config
from mars_model.threads.network import Config
from mars_model.threads.scoring import answers_to_earlier_speakers, read_chats, true_links
from mars_model.threads.task import Linking, TrainableNetwork
from mars_model.training.checkpoints import Checkpoint, save_checkpoint
from mars_model.training.methods import Stage
from mars_model.training.trainer import Trainer

TEMPLATE = Path(__file__).with_name("model_card.md")
HELD_OUT = 10  # one chat in so many, or that part of each where they are few
FURTHER_EPOCHS = 3
TEMPERATURES = 0.5, 3
SMALLEST_PROBABILITY = 1e-30


def train_threads(
    data: Sequence[str | Path],
    out: str | Path,
    *,
    validation: str | Path | None = None,
    init: str | Path | None = None,
    from_scratch: bool = False,
    complete: bool = False,
    options: BuildOptions | None = None,
    device: str = "auto",
    **settings: Any,
) -> Path:
    """Train `init`, by default the model in the package, further. An unfinished `out` is resumed."""
    out, chosen_device = Path(out), choose_device(device)
    present = None if is_vacant(out) else _facts_in(out)
    start_folder = None if from_scratch else find_model(init)
    start = ThreadsModel.load(start_folder) if start_folder else None
    train, held_out = _read(
        list(map(Path, data)), validation, partial(read_labelled, options=options or BuildOptions(), complete=complete)
    )
    defaults = replace(TrainableNetwork.settings, max_epochs=FURTHER_EPOCHS) if start else TrainableNetwork.settings
    chosen = replace(defaults, **settings)
    facts = {
        "init": file_digest(start_folder / WEIGHTS)[:16] if start_folder else None,
        "data": _describe(train),
        "validation": _describe(held_out),
        "settings": asdict(chosen),
    }
    if present and present != facts:
        raise MarsError(
            f"{out} holds a model with other data or settings. Repeat its command, or choose another --out."
        )
    if (out / WEIGHTS).exists():
        note(f"{out} is already trained.")
        return out

    with locked(out):
        out.mkdir(parents=True, exist_ok=True)
        write_config(out, facts)
        torch.set_flush_denormal(True)
        torch.manual_seed(chosen.seed)
        network = (TrainableNetwork.of(start) if start else _new_network(train)).to(chosen_device)
        task, checkpoint = Linking(network, train, held_out), Checkpoint.read(out)
        stage = Stage("finetune" if start else "train", tuple(task.sizes))
        trainer = Trainer(task, stage, chosen, checkpoint.at if checkpoint else None)
        if checkpoint:
            checkpoint.restore(trainer)
        trainer.run(partial(save_checkpoint, out))

        model = network.as_model()
        temperature = _temperature(model, held_out) or (start.temperature if start else 1.0)
        seen = np.unique(np.array([*(start.seen if start else ()), *(chat.mark for chat in train)], np.uint32))
        best = max(trainer.at.history, key=lambda entry: entry["criterion"])
        template = jinja2.Template(TEMPLATE.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
        write_text(out / CARD, template.render(facts, best=best, temperature=temperature))
        replace(model, temperature=temperature, facts=facts, seen=seen).save(out)
        (out / CHECKPOINT).unlink(missing_ok=True)
    return out


def _facts_in(out: Path) -> dict[str, Any]:
    try:
        return read_config(out)["training"]
    except MarsError:
        raise MarsError(f"{out} holds something other than a threads model. Choose a new or empty folder.") from None


def _read(
    data: Sequence[Path], validation: str | Path | None, read: Any
) -> tuple[list[LabelledChat], list[LabelledChat]]:
    """Without `validation`, a release has its own, and a part of any other data is held out."""
    train: list[LabelledChat] = []
    held_out = read(Path(validation), split="validation") if validation else []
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
                train.append(chat.part(slice(cut)))
                held_out.append(chat.part(slice(cut, None)))
    train, held_out = ([chat for chat in chats if chat.has_labels] for chats in (train, held_out))
    if not train or not any(chat.is_annotated or any(answers_to_earlier_speakers(chat)) for chat in held_out):
        raise MarsError("There are too few replies both to train and to validate on. Give more, or see --validation.")
    return train, held_out


def _describe(chats: Sequence[LabelledChat]) -> dict[str, Any]:
    weak = [chat for chat in chats if not chat.is_annotated]
    return {
        "digest": digest_of([[chat.mark, len(chat.turns), sorted(chat.links)] for chat in chats])[:16],
        "annotated_messages": sum(len(chat.parents) for chat in chats if chat.is_annotated),
        "addresses": sum(bool(turn.addressee) for chat in weak for turn in chat.turns),
    }


def _new_network(train: Sequence[LabelledChat]) -> TrainableNetwork:
    languages = defaultdict(list)
    for chat in train:
        languages[chat.language].append(chat.turns)
    return TrainableNetwork(Config(), Lexicon.fit(languages))


def _temperature(model: ThreadsModel, chats: Sequence[LabelledChat]) -> float | None:
    """The one under which the annotated links are likeliest, if there are any."""
    if not (read := read_chats(model, chats)):
        return None
    probabilities, right = true_links(read)
    logits = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))

    def loss(temperature: float) -> float:
        return np.mean(logsumexp(logits / temperature, 1) - logsumexp(logits / temperature, 1, b=right))

    return round(float(minimize_scalar(loss, bounds=TEMPERATURES).x), 3)
