"""What can be told from one document's rows."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from mars_corpus.documents.addresses import Roster
from mars_corpus.release.schema import SIZES, text_key

Row = dict[str, Any]
key_of = lru_cache(maxsize=2**16)(text_key)


def labels_in_range(row: Row) -> bool:
    return all(len(row[f"responses_{size}"]) == size and row[f"label_{size}"] in range(size) for size in SIZES)


def true_response(row: Row) -> str:
    return row["responses_10"][row["label_10"]]


def row_faults(row: Row, said: dict[int, Row] | None) -> Iterator[str]:
    """`said` holds the document's messages by line, where the release has a corpus."""
    if any(len(set(map(key_of, row[f"responses_{size}"]))) < size for size in SIZES):
        yield "a candidate is repeated"
    if row["responses_2"][row["label_2"]] != true_response(row) or not set(row["responses_2"]) <= set(
        row["responses_10"]
    ):
        yield "the 2 candidates and their label disagree with the 10"
    others = dict.fromkeys(turn["speaker"] for turn in reversed(row["context"]) if turn["speaker"] != row["speaker"])
    if row["addressee_candidates"] != list(others) or row["addressee"] == row["speaker"]:
        yield "the addressee or its candidates disagree with the context"
    if said is not None:
        message = said.get(row["line"], {})
        if [message.get(name) for name in ("speaker", "addressee", "text")] != [
            row["speaker"],
            row["addressee"],
            true_response(row),
        ]:
            yield "the answer is not what the corpus has at that line"


def false_in_context(row: Row) -> bool:
    false = {key_of(text) for at, text in enumerate(row["responses_10"]) if at != row["label_10"]}
    return any(key_of(turn["text"]) in false for turn in row["context"])


def still_addressed(row: Row) -> bool:
    return Roster([row["addressee"]]).leading_address(true_response(row)) is not None


def names_addressee(row: Row) -> bool:
    return row["addressee"].lower() in (word.strip("@,:;.!?()") for word in true_response(row).lower().split())
