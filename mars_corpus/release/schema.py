"""The columns of a release, and messages as Arrow arrays. See docs/release.md."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter

import pyarrow as pa
from msgspec import structs

from mars_corpus.messages import Message

SPLITS = ("train", "validation", "test")
SIZES = (2, 10)  # of the sets of candidate responses
CORPUS_SUFFIX = "-corpus"
MIXED = "mixed"  # the config of documents in two languages, which is used only where it is asked for
ROW_GROUP_BYTES = 8 * 2**20

# The fields of Message that a release stores: in a sample's context, and in the corpus.
TURN = pa.struct([(name, pa.string()) for name in ("time", "speaker", "addressee", "text", "day")])
STORED_MESSAGE = pa.struct([("line", pa.int64()), *TURN, ("bot", pa.bool_()), ("reply_to", pa.int64())])
SAMPLE_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("document", pa.string()),
        ("line", pa.int64()),
        ("context", pa.list_(TURN)),
        ("speaker", pa.string()),
        ("addressee_candidates", pa.list_(pa.string())),
        ("addressee", pa.string()),
        ("agents_so_far", pa.int64()),
        ("responses_2", pa.list_(pa.string())),
        ("label_2", pa.int64()),
        ("responses_10", pa.list_(pa.string())),
        ("label_10", pa.int64()),
    ]
)
REPEATED_TEXTS = [  # as Parquet names them
    *(f"context.list.element.{name}" for name in ("speaker", "addressee", "text")),
    *(f"{name}.list.element" for name in ("addressee_candidates", "responses_2", "responses_10")),
]
CORPUS_SCHEMA = pa.schema(
    [
        ("document", pa.string()),
        ("day", pa.string()),
        ("channel", pa.string()),
        ("messages", pa.list_(STORED_MESSAGE)),
    ]
)


def schema_of(config: str) -> pa.Schema:
    return CORPUS_SCHEMA if config.endswith(CORPUS_SUFFIX) else SAMPLE_SCHEMA


def text_key(text: str) -> str:
    """Equal for texts that differ only in case and spacing. No two candidates of a sample share one."""
    return "".join(text.casefold().split())


def to_arrow(messages: Sequence[Message]) -> pa.StructArray:
    columns = [pa.array(list(map(attrgetter(field.name), messages)), field.type) for field in STORED_MESSAGE]
    return pa.StructArray.from_arrays(columns, fields=STORED_MESSAGE)


def from_arrow(array: pa.StructArray) -> list[Message]:
    """Fields that the array lacks take their defaults."""
    stored = {field.name: column.to_pylist() for field, column in zip(array.type, array.flatten(), strict=True)}
    return list(map(Message, *(stored.get(field.name, repeat(field.default)) for field in structs.fields(Message))))
