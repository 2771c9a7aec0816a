"""Train the package's model of questions. It needs the `model` extra, and takes about two minutes on one core.

python builder_scripts/train_questions.py LOGS ROOMS REPLIES mars_model/shipped/questions/model.safetensors

The three folders are as in default_model.sh, and only REPLIES/train is read. The network sees no punctuation, so a
question mark is a free label. It is a weak one: many questions lack it, and so do most pleas for help. Two small sets
of true labels make up for that, and a quarter of them is held out:

- questions/labelled.tsv has model-labelled messages without a question mark: a channel, an id or DAY:LINE, and 0 or 1.
- questions/written.tsv has model-written messages in 29 languages: a language, 0 or 1, and the text.
"""

import random
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy

from mars_corpus.chats import open_chats
from mars_corpus.options import BuildOptions
from mars_model.chat.texts import Text
from mars_model.embeddings.static import StaticVectors
from mars_model.store.arrays import write_arrays
from mars_model.threads import questions
from mars_model.threads.questions import Batch, QuestionModel, has_question_mark, logits, words_of
from mars_model.threads.written import read_written

HERE = Path(__file__).parent
GITTER_COLUMNS = ("time", "3"), ("speaker", "5"), ("text", "7"), ("channel", "2")
KNOWN_PIECES, PIECE_WIDTH, WIDTH, PATTERNS = 12_000, 16, 64, 128
STEPS, WEAK_BATCH, TRUE_BATCH, LEARNING_RATE = 4_000, 128, 12, 0.003
TRUE_WEIGHT = 0.3  # of their loss, beside that of the weak labels
MARKED, MISMARKED = 0.7, 0.01  # the shares of questions, and of other messages, that are taken to have a question mark
UNKNOWN_SHARE = 0.4  # of the texts, which are read by their vectors alone, as one in a new language would be
VECTOR_NOISE = 0.05
MOST_OF_A_CHANNEL, WRITTEN_CHAT_COPIES = 20_000, 2
SILENCE, SOON, FEWEST_WORDS = 50, 10, 6  # see `weak_examples`
HELD_OUT = 4  # one in so many


class Said(NamedTuple):
    key: str
    speaker: str
    text: str


class Example(NamedTuple):
    words: Text
    asks: bool


def read_channels(logs: Path, rooms: Path, replies: Path) -> dict[str, list[Said]]:
    channels = {}
    tables = [(table, BuildOptions()) for table in sorted(replies.glob("train/*.jsonl"))]
    for path, options in [*tables, (logs, BuildOptions()), (rooms, BuildOptions(columns=GITTER_COLUMNS))]:
        with open_chats(path, options, for_own_use=True) as chats:
            for channel in chats.formats:
                messages = (message for message, _ in chats.as_typed(channel) if not message.bot)
                channels[channel] = [Said(m.origin.id or f"{m.day}:{m.line}", m.speaker, m.text) for m in messages]
    return channels


def weak_examples(said: Sequence[Said]) -> Iterator[Example]:
    """Someone who arrives, says something long and soon adds a question was describing a problem, so that asks too."""
    last_spoke: dict[str, int] = {}
    for at, (_, speaker, text) in enumerate(said):
        asks, words = has_question_mark(text), words_of(text)
        if at - last_spoke.get(speaker, -SILENCE) >= SILENCE and len(words.split()) >= FEWEST_WORDS:
            own = [later.text for later in said[at + 1 : at + SOON] if later.speaker == speaker]
            asks |= any(map(has_question_mark, own[:1]))
        last_spoke[speaker] = at
        if words:
            yield Example(Text(words), asks)


def true_examples(channels: dict[str, list[Said]]) -> dict[str, list[Example]]:
    labelled, written = (
        [line.split("\t") for line in (HERE / "questions" / name).read_text("utf-8").splitlines()]
        for name in ("labelled.tsv", "written.tsv")
    )
    texts = {(channel, one.key): one.text for channel, said in channels.items() for one in said}
    found = [(texts[channel, key], label) for channel, key, label in labelled if (channel, key) in texts]
    return {
        "labelled": [Example(Text(words_of(text)), label == "1") for text, label in found],
        "written": [Example(Text(words_of(text)), label == "1") for _, label, text in written],
    }


def is_held_out(example: Example) -> bool:
    return zlib.crc32(example.words.encode()) % HELD_OUT == 0


def initial_weights(vector_width: int) -> dict[str, torch.Tensor]:
    matrices = {
        "from_vectors": (vector_width, WIDTH),
        "from_pieces": (PIECE_WIDTH, WIDTH),
        "patterns": (3 * WIDTH, PATTERNS),
        "hidden": (PATTERNS, WIDTH),
        "output": (WIDTH,),
    }
    zeros = {
        "pieces": (questions.FIRST_KNOWN + KNOWN_PIECES, PIECE_WIDTH),
        "ngrams": (questions.NGRAM_ROWS,),
        "patterns_bias": (PATTERNS,),
        "hidden_bias": (WIDTH,),
        "output_bias": (1,),
    }
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in matrices.items()}
    weights["from_vectors"] *= vector_width**0.5 / 2  # a vector's length is 1
    weights |= {name: torch.zeros(shape) for name, shape in zeros.items()}
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def loss_of(
    model: QuestionModel, weights: dict[str, torch.Tensor], some: Sequence[Example], weak: bool
) -> torch.Tensor:
    vectors, pieces, ngrams = map(torch.from_numpy, model.batch([example.words for example in some]))
    unknown = torch.rand(len(some), 1) < UNKNOWN_SHARE
    pieces = pieces.masked_fill(unknown & (pieces >= questions.FIRST_KNOWN), questions.UNKNOWN)
    if not weak:
        vectors = vectors + VECTOR_NOISE * torch.randn_like(vectors)
    asks = logits(weights, Batch(vectors, pieces, ngrams.masked_fill(unknown, 0)), torch).sigmoid()
    labels = torch.tensor([example.asks for example in some], dtype=torch.float32)
    return binary_cross_entropy(MISMARKED + (MARKED - MISMARKED) * asks if weak else asks, labels)


def train(weak: list[Example], true: list[Example], vectors: StaticVectors) -> dict[str, np.ndarray]:
    counts = Counter(piece for pieces in vectors.units([one.words for one in weak], "") for piece in pieces)
    known = np.array([piece for piece, _ in counts.most_common(KNOWN_PIECES)], np.int32)
    model, weights = QuestionModel({"known": known}, vectors), initial_weights(vectors.width)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, STEPS, pct_start=0.1)
    weak = sorted(random.sample(weak, len(weak)), key=lambda example: len(example.words))  # so batches need no padding
    for step in range(STEPS):
        start = random.randrange(len(weak) - WEAK_BATCH)
        loss = loss_of(model, weights, weak[start : start + WEAK_BATCH], weak=True)
        if step > STEPS / 2:
            loss = loss + TRUE_WEIGHT * loss_of(model, weights, random.sample(true, TRUE_BATCH), weak=False)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return {name: weight.detach().half().numpy() for name, weight in weights.items()} | {"known": known}


def main(channels: dict[str, list[Said]], out: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    weak = []
    for said in channels.values():
        weak += weak_examples(said[:MOST_OF_A_CHANNEL])
    for path in sorted(HERE.glob("bot-chats/tricky/train/*.txt")):
        for chat in read_written(path):
            weak += WRITTEN_CHAT_COPIES * list(weak_examples([Said("", "", turn.text) for turn in chat.turns]))
    true = true_examples(channels)
    labelled = {example.words for examples in true.values() for example in examples}
    weak = [example for example in weak if example.words not in labelled]

    vectors = StaticVectors()
    weights = train(weak, [one for examples in true.values() for one in examples if not is_held_out(one)], vectors)
    write_arrays(out, weights, {"vectors": vectors.digest})
    for name, examples in true.items():
        texts, labels = zip(*filter(is_held_out, examples), strict=True)
        said, asks = np.array(QuestionModel(weights, vectors).asks(texts)), np.array(labels)
        print(
            f"{len(texts)} held-out {name} messages: accuracy {np.mean(said == asks):.1%}, "
            f"precision {asks[said].mean():.1%}, recall {said[asks].mean():.1%}"
        )


if __name__ == "__main__":
    main(read_channels(*map(Path, sys.argv[1:4])), Path(sys.argv[4]))
