"""Train the package's model of subjects. It needs the `model` extra, and takes about four minutes on two cores.

python builder_scripts/train_subjects.py REPLIES mars_model/shipped/subjects/model.safetensors

An exchange is a message and its replies, and each of its texts must be told from the rest of a batch by each other one.
Those in exchanges/ are model-written, one on a line, with " | " between the texts. There the network also learns to
find the same texts alike as a sentence encoder does. The real exchanges are from REPLIES/train, as in default_model.sh.
"""

import random
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, combinations
from math import ceil
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from mars_corpus.options import BuildOptions
from mars_model.chat.texts import Text
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model
from mars_model.embeddings.static import StaticVectors
from mars_model.models.base import IMPOSSIBLE, Network
from mars_model.models.layers import TorchLayers
from mars_model.models.ranker import DEFAULT_ENCODER
from mars_model.networks.ranker.subjects import KNOWN_PIECES, Subjects, subject_vectors
from mars_model.store.arrays import write_arrays
from mars_model.threads.sources import read_labelled

WRITTEN = Path(__file__).with_name("exchanges")
MOST_OF_A_TABLE, FEWEST_BYTES = 5_000, 24  # real exchanges; of each of their texts
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 12, 192, 0.003, 0.1
SHARPNESS = 12  # of the cosines, as logits
UNKNOWN_SHARE = 0.5  # of the pieces, which are read by the package's vectors alone, as in a new language

Exchanges = Sequence[Sequence[str]]


def written_exchanges(path: Path) -> Exchanges:
    return [list(map(Text, line.split(" | "))) for line in path.read_text("utf-8").splitlines()]


def real_exchanges(table: Path) -> Exchanges:
    chats = read_labelled(table, BuildOptions())
    found = [(message.text, reply.text) for chat in chats for message, reply in chat.exchanges()]
    found = [texts for texts in found if all(len(text.encode()) >= FEWEST_BYTES for text in texts)]
    return random.sample(found, min(len(found), MOST_OF_A_TABLE))


def encoded(texts: Sequence[str]) -> dict[str, Tensor]:
    folder = find_model(DEFAULT_ENCODER, "Check the connection.")[0]
    encoder = SentenceTransformer(str(folder), device="cpu", model_kwargs={**WEIGHTS_ONLY, "dtype": torch.bfloat16})
    vectors = encoder.encode(list(map(str, texts)), batch_size=128, convert_to_tensor=True).float()
    return dict(zip(texts, normalize(vectors - vectors.mean(0)), strict=True))


def batches(sources: Sequence[Exchanges]) -> list[Exchanges]:
    """Of one epoch. Each is from one source."""
    found: list[Exchanges] = []
    for exchanges in sources:
        shuffled, count = random.sample(exchanges, len(exchanges)), ceil(len(exchanges) / BATCH)
        found += [shuffled[at::count] for at in range(count)]
    return random.sample(found, len(found))


def loss_of(network: Network, reader: Subjects, batch: Exchanges, by_encoder: Mapping[str, Tensor]) -> Tensor:
    texts = list(chain.from_iterable(batch))
    pieces = reader.pieces(texts)
    is_known = np.random.random(len(pieces.own_rows)) >= UNKNOWN_SHARE
    vectors = subject_vectors(TorchLayers(network), pieces._replace(own_rows=pieces.own_rows * is_known))
    losses = []
    for first, second in combinations(vectors.unflatten(0, (len(batch), -1)).unbind(1), 2):
        logits, own = SHARPNESS * first @ second.T, torch.arange(len(batch))
        losses += [cross_entropy(logits, own), cross_entropy(logits.T, own)]
    loss = torch.stack(losses).mean()
    if all(text in by_encoder for text in texts):
        theirs = torch.stack([by_encoder[text] for text in texts])
        loss += cross_entropy(likeness(vectors), likeness(theirs).softmax(1))
    return loss


def likeness(vectors: Tensor) -> Tensor:
    """[texts, texts] The logits of each one's neighbours."""
    return SHARPNESS * vectors @ vectors.T + IMPOSSIBLE * torch.eye(len(vectors))


def texts_of(sources: Sequence[Exchanges]) -> list[str]:
    return [text for exchanges in sources for exchange in exchanges for text in exchange]


def train(written: list[Exchanges], real: list[Exchanges], vectors: StaticVectors) -> dict[str, np.ndarray]:
    counts = Counter(chain.from_iterable(vectors.units(texts_of(written + real), "")))
    known = {"known": np.array([piece for piece, _ in counts.most_common(KNOWN_PIECES)], np.int32)}
    reader, network, by_encoder = Subjects(known, vectors), Network(), encoded(texts_of(written))
    steps = [batch for _ in range(EPOCHS) for batch in batches(written + real)]
    loss_of(network, reader, steps[0], by_encoder)  # each layer makes its weights when it first runs

    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(steps), pct_start=0.1)
    for batch in steps:
        optimizer.zero_grad()
        loss_of(network, reader, batch, by_encoder).backward()
        optimizer.step()
        schedule.step()
    return {name: weights.astype(np.float16) for name, weights in network.arrays().items()} | known


def main(replies: Path, out: Path) -> None:
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    written = list(map(written_exchanges, sorted(WRITTEN.glob("*.txt"))))
    real, vectors = list(map(real_exchanges, sorted(replies.glob("train/*.jsonl")))), StaticVectors()
    write_arrays(out, train(written, real, vectors), {"vectors": vectors.digest})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
