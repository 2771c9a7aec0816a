"""Train the package's model of subjects. It needs the `model` extra, and takes about 50 minutes on one core.

python builder_scripts/train_subjects.py REPLIES mars_model/shipped/subjects/model.safetensors

An exchange is a message and its replies. Those in exchanges/ are model-written, one on a line, with " | " between the
texts. The real ones are from REPLIES/train, as in default_model.sh. The network learns to point where a sentence
encoder does, along the axes on which an exchange's texts agree, and to tell those texts from the rest of a batch.
Phrases of random words teach it the vocabulary that the exchanges lack.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, combinations
from math import ceil
from pathlib import Path

import numpy as np
import scipy.linalg
import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.nn.functional import cross_entropy

from mars_corpus.documents.words import word_shares
from mars_corpus.options import BuildOptions
from mars_model.chat.texts import Text
from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model
from mars_model.embeddings.static import StaticVectors
from mars_model.models.base import Network
from mars_model.models.layers import TorchLayers
from mars_model.networks.ranker.subjects import KNOWN_PIECES, Subjects, subject_vectors
from mars_model.store.arrays import write_arrays
from mars_model.threads.sources import read_labelled

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
REVISION = "4328cf26390c98c5e3c738b4460a05b95f4911f5"
MOST_TOKENS, RIDGE = 48, 1e-3  # that the encoder reads of a text; is added to the variances of its vectors
WRITTEN = Path(__file__).with_name("exchanges")
MOST_OF_A_TABLE, FEWEST_BYTES = 5_000, 24  # real exchanges; of each of their texts
MOST_WORDS, COMMON_WORDS, PHRASE_WORDS = 50_000, 200, 3  # of a language; of a language; of a phrase, less the common
EPOCHS, BATCH, PHRASE_BATCH = 10, 192, 768
LEARNING_RATE, OWN_LEARNING_RATE, WEIGHT_DECAY = 0.004, 0.03, 0.02
CONTRAST_WEIGHT, SHARPNESS = 0.03, 12  # of its loss; of the cosines, as logits
UNKNOWN_SHARE = 0.25  # of the pieces, which are read by the package's vectors alone, as in a new language
STEP = 1.2  # standard deviations. The own table is rounded to these, so that it packs into the wheel.

Exchanges = Sequence[Sequence[str]]
Phrases = Sequence[Sequence[str]]  # of each language
Encode = Callable[[Sequence[str]], np.ndarray]


def written_exchanges(path: Path) -> Exchanges:
    return [list(map(Text, line.split(" | "))) for line in path.read_text("utf-8").splitlines()]


def real_exchanges(table: Path) -> Exchanges:
    chats = read_labelled(table, BuildOptions())
    found = [(message.text, reply.text) for chat in chats for message, reply in chat.exchanges()]
    found = [texts for texts in found if all(len(text.encode()) >= FEWEST_BYTES for text in texts)]
    return random.sample(found, min(len(found), MOST_OF_A_TABLE))


def phrases_in(language: str) -> list[str]:
    """They hold each word once, after a common one. The encoder makes less of a word that stands alone."""
    frequencies = word_shares(language)
    words, space = list(frequencies)[:MOST_WORDS], "" if language in ("ja", "zh") else " "
    common = random.choices(words[:COMMON_WORDS], [frequencies[word] for word in words[:COMMON_WORDS]], k=len(words))
    random.shuffle(words)
    if language == "de":  # most are nouns
        words = list(map(str.capitalize, words))
    pairs = list(map(space.join, zip(common, words, strict=True)))
    return [Text(space.join(pairs[at : at + PHRASE_WORDS])) for at in range(0, len(pairs), PHRASE_WORDS)]


def encoded(encoder: SentenceTransformer, texts: Sequence[str]) -> np.ndarray:
    return encoder.encode(list(map(str, texts)), batch_size=96, convert_to_tensor=True).float().numpy()


def shared_axes(sources: Sequence[np.ndarray], width: int) -> np.ndarray:
    """[any, width] A discriminant analysis of centred vectors [exchanges, texts, any]. A better axis is longer."""
    size = sources[0].shape[2]
    total, between = np.zeros((2, size, size))
    for exchanges in sources:
        texts, every, sums = exchanges.shape[1], exchanges.reshape(-1, size), exchanges.sum(1)
        total += (squares := every.T @ every) / texts
        between += (sums.T @ sums - squares) / (texts * (texts - 1))
    ridge = RIDGE * sum(map(len, sources)) * np.eye(size)
    shares, axes = scipy.linalg.eigh(between, total + ridge, subset_by_index=(size - width, size - 1))
    return axes * shares.clip(min=0) ** 0.5


def targets_of(sources: Sequence[Exchanges], phrases: Phrases, encode: Encode, width: int) -> dict[str, np.ndarray]:
    """For each text. Those of a source, or of a language's phrases, have a mean of 0 and a mean length of 1."""
    groups = [*map(texts_of, sources), *phrases]
    centred = [vectors - vectors.mean(0) for vectors in map(encode, groups)]
    by_exchange = [some.reshape(len(one), -1, some.shape[1]) for one, some in zip(sources, centred, strict=False)]
    axes, targets = shared_axes(by_exchange, width), dict[str, np.ndarray]()
    for texts, some in zip(groups, centred, strict=True):
        projected = some @ axes
        targets.update(zip(texts, projected / np.linalg.norm(projected, axis=1).mean(), strict=True))
    return targets


def texts_of(exchanges: Exchanges) -> list[str]:
    return list(chain.from_iterable(exchanges))


def batches(sources: Sequence[Exchanges]) -> list[Exchanges]:
    """Of one epoch. Each is from one source."""
    found: list[Exchanges] = []
    for exchanges in sources:
        shuffled, count = random.sample(exchanges, len(exchanges)), ceil(len(exchanges) / BATCH)
        found += [shuffled[at::count] for at in range(count)]
    return random.sample(found, len(found))


def loss_of(
    network: Network, reader: Subjects, batch: Exchanges, phrases: Sequence[str], targets: Mapping[str, np.ndarray]
) -> Tensor:
    texts = [*texts_of(batch), *phrases]
    pieces = reader.pieces(texts)
    is_known = np.random.random(len(pieces.own_rows)) >= UNKNOWN_SHARE
    vectors = subject_vectors(TorchLayers(network), pieces._replace(own_rows=pieces.own_rows * is_known))
    agreement = (vectors * torch.tensor(np.array([targets[text] for text in texts], np.float32))).sum(1)
    said = len(texts) - len(phrases)
    return CONTRAST_WEIGHT * contrast(vectors[:said], len(batch)) - agreement[:said].mean() - agreement[said:].mean()


def contrast(vectors: Tensor, exchanges: int) -> Tensor:
    """The loss of finding each text of an exchange by each other one."""
    losses = []
    for first, second in combinations(vectors.unflatten(0, (exchanges, -1)).unbind(1), 2):
        logits, own = SHARPNESS * first @ second.T, torch.arange(exchanges)
        losses += [cross_entropy(logits, own), cross_entropy(logits.T, own)]
    return torch.stack(losses).mean()


def train(sources: list[Exchanges], phrases: Phrases, encode: Encode, vectors: StaticVectors) -> dict[str, np.ndarray]:
    targets = targets_of(sources, phrases, encode, vectors.width)
    counts = Counter(chain.from_iterable(vectors.units(list(targets), "")))
    is_known = np.isin(np.arange(len(vectors.rows)), [piece for piece, _ in counts.most_common(KNOWN_PIECES)])
    reader, network = Subjects({"is_known": is_known}, vectors), Network()
    steps, every_phrase = [batch for _ in range(EPOCHS) for batch in batches(sources)], texts_of(phrases)
    loss_of(network, reader, steps[0], every_phrase[:1], targets)  # each layer makes its weights when it first runs

    own = network.get_parameter("own.weight")
    groups = [{"params": [one for one in network.parameters() if one is not own]}, {"params": [own]}]
    optimizer = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
    rates = [LEARNING_RATE, OWN_LEARNING_RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, len(steps), pct_start=0.1)
    for batch in steps:
        optimizer.zero_grad()
        loss_of(network, reader, batch, random.choices(every_phrase, k=PHRASE_BATCH), targets).backward()
        optimizer.step()
        schedule.step()
    return rounded(network.arrays()) | {"is_known": is_known}


def rounded(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    step = STEP * weights["own.weight"].std()
    own = {"own.weight": np.round(weights["own.weight"] / step).astype(np.int8), "own.step": weights["own.step"] * step}
    return {name: values.astype(np.float16) for name, values in weights.items()} | own


def main(replies: Path, out: Path) -> None:
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    folder = find_model(ENCODER, "Check the connection.", REVISION)[0]
    encoder = SentenceTransformer(str(folder), device="cpu", model_kwargs={**WEIGHTS_ONLY, "dtype": torch.bfloat16})
    encoder.max_seq_length = MOST_TOKENS
    paths, vectors = sorted(WRITTEN.glob("*.txt")), StaticVectors()
    written, phrases = list(map(written_exchanges, paths)), [phrases_in(path.stem) for path in paths]
    real = list(map(real_exchanges, sorted(replies.glob("train/*.jsonl"))))
    write_arrays(out, train(written + real, phrases, partial(encoded, encoder), vectors), {"vectors": vectors.digest})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
