"""Distil the package's static vectors from a multilingual sentence encoder. It needs the `model` extra and protobuf.

python builder_scripts/distil_vectors.py FOLDER

As in model2vec, each piece goes through the encoder alone, and a text's vector is the sum of its pieces' vectors, with
the common pieces played down. Two steps are added. Pieces with capitals, which lowered text never has, give way to
common whole words. And a small network maps each piece's vectors to its row, so that the sum for a few random words
points where the encoder's vector for them does. No chat is read.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import wordfreq
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize
from transformers import AutoModel

from mars_model.embeddings.pretrained import WEIGHTS_ONLY, find_model
from mars_model.embeddings.static import PIECES, ROWS, SCALES
from mars_model.models.ranker import DEFAULT_ENCODER

REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WIDTH, VOCABULARY = 128, 280_000
WORD_LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "ru", "pl", "nl", "uk", "tr", "sv", "cs", "sh")
PHRASE_LANGUAGES = (*WORD_LANGUAGES, "en", "ja", "ja", "zh", "ko", "ar", "hi", "id")
WORDS, PHRASES, PHRASE_WORDS = 30_000, 1_500, 4  # of each language; of each language; of a phrase
COMMON = 3e-5  # a piece with this share of all text counts half
START, END, OFFSET = 0, 2, 1  # the encoder's marks, and what it adds to the number of a piece
SPECIAL = 3  # the first pieces stand for no text
STEPS, BATCH, TOKENS_AT_ONCE = 600, 256, 1536

Pieces = Sequence[Sequence[int]]  # of each of some texts


def frequencies(language: str) -> dict[str, float]:
    return dict(list(wordfreq.get_frequency_dict(language, "small").items())[:WORDS])


def vocabulary(original: SentencePieceProcessor) -> tuple[bytes, Pieces]:
    """The new tokenizer, and each of its pieces in those of the original."""
    model = ModelProto.FromString(original.serialized_model_proto())
    kept = {number: piece for number, piece in enumerate(model.pieces) if piece.piece == piece.piece.lower()}
    shares: dict[str, float] = {}
    for word, share in chain.from_iterable(frequencies(language).items() for language in WORD_LANGUAGES):
        if word.isalpha() and original.normalize(word) == f"▁{word}" and not original.piece_to_id(f"▁{word}"):
            shares[word] = max(share, shares.get(word, 0))
    words = sorted(shares, key=shares.__getitem__, reverse=True)[: VOCABULARY - len(kept)]
    parts = original.encode(words)

    new = ModelProto.FromString(original.serialized_model_proto())
    del new.pieces[:]
    new.pieces.extend(kept.values())
    for word, numbers in zip(words, parts, strict=True):  # a word must be likelier than its parts
        score = max(np.log(shares[word] / len(WORD_LANGUAGES)), 0.1 + sum(map(original.get_score, numbers)))
        new.pieces.add(piece=f"▁{word}", score=score)
    return new.SerializeToString(), [[number] for number in kept] + parts


def phrases(random: np.random.Generator) -> list[str]:
    made = []
    for language in PHRASE_LANGUAGES:
        words, shares = zip(*frequencies(language).items(), strict=True)
        chances = np.array(shares) ** 0.7
        drawn = random.choice(len(words), (PHRASES, PHRASE_WORDS), p=chances / chances.sum())
        made += [("" if language in ("ja", "zh") else " ").join(words[at] for at in row) for row in drawn]
    return made


@torch.no_grad()
def encode(encoder: nn.Module, texts: Pieces) -> Tensor:
    vectors, lengths = torch.zeros(len(texts), encoder.config.hidden_size), torch.tensor(list(map(len, texts)))
    for length in lengths.unique().tolist():
        for some in (lengths == length).nonzero()[:, 0].split(TOKENS_AT_ONCE // (length + 2)):
            tokens = [[START, *(piece + OFFSET for piece in texts[at]), END] for at in some.tolist()]
            vectors[some] = encoder(torch.tensor(tokens)).last_hidden_state.float().mean(1)
    return vectors


def sums(rows_of: Callable[[Tensor], Tensor], texts: Pieces) -> Tensor:
    used, places = torch.tensor([*chain.from_iterable(texts)]).unique(return_inverse=True)
    return embedding_bag(places, rows_of(used), torch.tensor([0, *map(len, texts[:-1])]).cumsum(0), mode="sum")


def standardised(values: Tensor) -> Tensor:
    centred = values - values.mean(0)
    return centred.div_(centred.std())


def directions(vectors: Tensor) -> Tensor:
    """Along the main axes, whose spreads are made more even."""
    centred = vectors - vectors.mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred)
    return normalize(centred @ axes[:, -WIDTH:] / variances[-WIDTH:] ** 0.25)


def fitted_rows(features: Tensor, texts: Pieces, targets: Tensor) -> Tensor:
    """[pieces, WIDTH] From each piece's `features`, such that the sums for the `texts` point at the `targets`."""
    linear = nn.Linear(features.shape[1], WIDTH)
    deep = nn.Sequential(nn.Linear(features.shape[1], 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, 1 + WIDTH))

    def rows_of(pieces: Tensor) -> Tensor:
        weight, change = deep(features[pieces]).split([1, WIDTH], 1)
        return weight.sigmoid() * (linear(features[pieces]) + change)

    optimizer = torch.optim.AdamW([*linear.parameters(), *deep.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=STEPS, pct_start=0.1)
    for some in torch.randint(len(texts), (STEPS, BATCH)):
        optimizer.zero_grad()
        (-normalize(sums(rows_of, [texts[at] for at in some.tolist()])) * targets[some]).sum(1).mean().backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        return torch.cat([rows_of(some) for some in torch.arange(len(features)).split(10_000)])


def distil(out: Path) -> None:
    folder = find_model(DEFAULT_ENCODER, "Check the connection.", REVISION)[0]
    encoder = AutoModel.from_pretrained(folder, dtype=torch.bfloat16, **WEIGHTS_ONLY).eval()
    original = SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))
    proto, parts = vocabulary(original)
    splitter, texts = SentencePieceProcessor(model_proto=proto), phrases(np.random.default_rng(0))

    scores = torch.tensor([splitter.get_score(piece) for piece in range(len(parts))])
    counts = torch.tensor(list(map(len, parts)))[:, None]
    inputs = sums(lambda pieces: encoder.get_input_embeddings().weight.data[pieces + OFFSET].float(), parts) / counts
    features = torch.cat(list(map(standardised, [encode(encoder, parts), inputs, scores[:, None], counts.log()])), 1)
    targets = directions(encode(encoder, original.encode(texts)))
    torch.manual_seed(0)
    rows = fitted_rows(features, splitter.encode(texts), targets) * (COMMON / (COMMON + scores.exp()))[:, None]
    rows[:SPECIAL] = 0

    scales = rows.abs().amax(1).clamp(min=1e-9) / 127
    out.mkdir(parents=True, exist_ok=True)
    (out / PIECES).write_bytes(proto)
    np.save(out / ROWS, (rows / scales[:, None]).round().to(torch.int8).numpy())
    np.save(out / SCALES, (scales / scales.max()).half().numpy())


if __name__ == "__main__":
    distil(Path(sys.argv[1]))
