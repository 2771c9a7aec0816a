"""The files of MPC-BERT (Gu et al., 2021), and of Ouchi and Tsuboi (2016), which SI-RNN (Zhang et al., 2018) shares."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from mars_corpus.errors import MarsError
from mars_corpus.release.schema import CORPUS_SUFFIX, SIZES
from mars_corpus.support.files import written_aside
from mars_model.evaluation.splits import Sample, ScoredSplit, Split
from mars_model.exports import new_export

SPLIT_NAMES = {"train": "train", "validation": "dev", "test": "test"}
NOTHING = "-"


def export_files(layout: str, split: Split, out: Path, languages: Sequence[str] = (), size: int | None = None) -> None:
    """`layout` is mpc-bert or 2016. Every split of the release is written, and a subset leaves train whole."""
    with new_export(out, layout, split) as folder:
        for language in split.release.require(languages, "train"):
            (folder / language).mkdir()
            for name in split.release.splits(language):
                subset = None if name == "train" else split.subset
                part = ScoredSplit.load(split.release, [language], name, subset, split.context)
                if layout == "mpc-bert":
                    write_mpc_bert(part, language, folder / language)
                else:
                    for one in [size] if size else SIZES:
                        write_2016(part, language, folder / language, one)


def write_mpc_bert(split: ScoredSplit, language: str, folder: Path) -> None:
    with written_aside(folder / f"{SPLIT_NAMES[split.name]}.json") as aside, aside.open("w", encoding="ascii") as file:
        file.writelines(json.dumps(mpc_bert_record(row)) + "\n" for row in split.rows(language))


def mpc_bert_record(row: Sample) -> dict[str, Any]:
    """People count from 1 in order of appearance, and -1 is nobody. Its loaders pass over the last three keys."""
    numbers: dict[str | None, int] = {None: -1}

    def number(name: str | None) -> int:
        return numbers.setdefault(name, len(numbers))

    speakers, addressees, relations = [], [], []
    last_spoke: dict[str, int] = {}
    for at, turn in enumerate(row["context"]):
        speakers.append(number(turn["speaker"]))
        addressees.append(number(turn["addressee"]))
        if turn["addressee"] in last_spoke:
            relations.append([at, last_spoke[turn["addressee"]]])
        last_spoke[turn["speaker"]] = at
    return {
        "context": [turn["text"] for turn in row["context"]],
        "relation_at": relations,
        "ctx_spk": speakers,
        "ctx_adr": addressees,
        "answer": row["responses_10"][row["label_10"]],
        "ans_idx": last_spoke.get(row["addressee"], -1),
        "ans_spk": number(row["speaker"]),
        "ans_adr": number(row["addressee"]),
        **{key: row[key] for key in ("id", "responses_10", "label_10")},
    }


def write_2016(split: ScoredSplit, language: str, folder: Path, size: int) -> None:
    """Each document's messages, then an empty line. A sample's line has its candidates and their label."""
    corpus = split.release.tables(language + CORPUS_SUFFIX, split.name)
    documents = (row for table in corpus for batch in table.to_batches(1) for row in batch.to_pylist())
    path = folder / f"{SPLIT_NAMES[split.name]}-data.cand-{size}.gz"
    with (
        written_aside(path) as aside,
        aside.open("wb") as packed,
        gzip.GzipFile(path, "wb", fileobj=packed, mtime=0) as file,
    ):
        for name, rows in groupby(split.rows(language), itemgetter("document")):
            document = next((document for document in documents if document["document"] == name), None)
            if not document:
                raise MarsError(f"{split.release.folder} has no corpus of {name}. Export a release that was built.")
            lines = _lines_2016(document["messages"], {row["line"]: row for row in rows}, size)
            file.write("".join(lines).encode())


def _lines_2016(messages: Sequence[dict[str, Any]], samples: Mapping[int, Sample], size: int) -> Iterable[str]:
    for message in messages:
        if row := samples.get(message["line"]):
            said = [*row[f"responses_{size}"], str(row[f"label_{size}"])]
        else:
            said = [message["text"], *[NOTHING] * size]
        cells = message["time"], message["speaker"], message["addressee"] or NOTHING, *said
        yield "\t".join(" ".join(cell.split()) for cell in cells) + "\n"
    yield "\n"
