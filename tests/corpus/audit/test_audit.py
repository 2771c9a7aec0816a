import json
import shutil
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_corpus.audit import auditor
from mars_corpus.audit.auditor import audit
from mars_corpus.audit.probes import Pair, ngram_counts, probe
from mars_corpus.release import Release
from mars_corpus.release.schema import SAMPLE_SCHEMA
from mars_corpus.release.writing import finish_release, write_shard
from tests.support.commands import invoke, refuses, succeeds
from tests.support.logs import built, rows, write_day


def planted(release, plant):
    """A copy whose English test rows went through `plant`, with a manifest that vouches for them."""
    folder = Path(shutil.copytree(release.folder, "planted"))
    train, test = (
        [row for table in release.tables("en", split) for row in table.to_pylist()] for split in ("train", "test")
    )
    changed = plant(test, train) or test
    (old,) = release.shards_of("en", "test")
    (new,) = write_shard(folder, "en", "test", 0, [pa.Table.from_pylist(changed, SAMPLE_SCHEMA)])
    details = {key: value for key, value in release.manifest.items() if key != "fingerprint"}
    finish_release(folder, [new if shard == old else shard for shard in release.shards], details)
    return Release(folder)


def set_false(row, text):
    row["responses_10"][next(at for at, one in enumerate(row["responses_10"]) if one not in row["responses_2"])] = text


def true_first(test, _):
    for row in test:
        row["responses_10"].insert(0, row["responses_10"].pop(row["label_10"]))
        row["label_10"] = 0


def leave_addresses(test, _):
    for row in test:
        for size in (2, 10):
            row[f"responses_{size}"][row[f"label_{size}"]] = f"{row['addressee']}: try this"


DEFECTS = {
    "a document is in two splits": lambda test, train: [*test, train[0]],
    "the same conversation is in two splits": lambda test, train: [*test, train[20] | {"document": "other"}],
    "a sample stands twice": lambda test, _: [test[0], *test],
    "a candidate is repeated": lambda test, _: set_false(test[0], test[0]["responses_2"][0].upper()),
    "label_10 favours a position": true_first,
    "out of range": lambda test, _: test[0].update(label_10=10),
    "disagree with the 10": lambda test, _: test[0].update(label_2=1 - test[0]["label_2"]),
    "disagree with the context": lambda test, _: test[20]["addressee_candidates"].reverse(),
    "not what the corpus has": lambda test, _: test[0].update(addressee="nobody"),
    "still start with their addressee": leave_addresses,
    "personal data": lambda test, _: test[0]["context"][0].update(text="mail ann@example.org"),
    "stands in the context": lambda test, _: set_false(test[0], test[0]["context"][0]["text"]),
}


@pytest.mark.parametrize("fault", DEFECTS)
def test_each_planted_defect_is_caught(hard_release, fault):
    result = invoke("mars-corpus", "audit", planted(hard_release, DEFECTS[fault]).folder)
    assert result.exit_code == 1
    assert fault in result.stdout


def test_good_releases_pass(release, hard_release):
    paper, hard = (
        json.loads(succeeds("mars-corpus", "audit", one.folder, "--json")) for one in (release, hard_release)
    )
    assert hard["measures"]["en"]["false_in_context"] == 0
    totals = release.totals("en")
    assert paper["measures"]["en"]["false_in_context"] == 100 * totals["false_in_context"] / totals["samples"] > 0
    reachable = [row["addressee"] in row["addressee_candidates"] for row in rows(release)]
    assert paper["measures"]["en"]["adr_ceiling"] == 100 * sum(reachable) / len(reachable)


def test_a_damaged_release_fails_and_is_not_published(release):
    shutil.copytree(release.folder, "m-ars")
    Path("m-ars", release.shards[1].path).write_bytes(b"PAR1")
    assert "a shard cannot be read" in audit(Release("m-ars")).faults
    assert "fails the audit" in refuses("mars-corpus", "publish", "us/m-ars", "--dry-run")


def test_the_probes_find_a_shortcut_only_where_there_is_one(release):
    fair = [
        Pair(row["responses_2"][row["label_2"]], row["responses_2"][1 - row["label_2"]], "") for row in rows(release)
    ]
    unfair = [Pair(true + "!" * 80, false, "so!!!") for true, false, _ in fair]
    assert all(accuracy > 95 for accuracy in probe(unfair[:150], unfair[150:]).values())
    assert all(35 < accuracy < 65 for accuracy in probe(fair[:150], fair[150:]).values())


def test_the_speaker_protocol_takes_away_what_the_author_probe_finds():
    """In these logs, people keep to their own topics."""
    for day in range(1, 9):
        write_day("logs", day, length=200)
    hard, speaker = (audit(built(protocol=one, split=(50, 0, 50))) for one in ("hard", "speaker"))
    assert not speaker.faults
    assert hard.measures["en"]["author_probe"] > 60 > 55 > speaker.measures["en"]["author_probe"]


@given(st.lists(st.text("abé请", max_size=8), min_size=1, max_size=4))
def test_the_ngram_counts_are_the_plain_ones(texts):
    for text, row in zip(texts, ngram_counts(texts), strict=True):
        framed = f"\n{text}\n"
        plain = Counter(framed[at : at + size] for size in (1, 2, 3) for at in range(len(framed) - size + 1))
        assert sorted(row.data) == sorted(plain.values())


def test_workers_find_what_one_process_does(release, monkeypatch):
    alone = audit(release)
    monkeypatch.setattr(auditor, "SAMPLES_A_WORKER", 1)
    assert audit(release) == alone


def test_the_figures_go_into_the_card(release):
    shutil.copytree(release.folder, "m-ars")
    measures = json.loads(succeeds("mars-corpus", "audit", "--write-card", "--json"))["measures"]
    assert f"| {measures['de']['ngram_probe']:.1f} |\n" in Path("m-ars/README.md").read_text()


def test_what_the_masks_miss_is_listed_by_id_and_the_verdict_claims_no_more():
    missed = [
        "my password was changed to blue42sky",
        "I live at 12 Long Meadow Road",
        "try " + "Zq8xK2mW7pLv" + "4Rt9bN3cY6hJ5",
    ]
    write_day("logs", extra=[f"[23:00] <ann> {text}" for text in [*missed, "released on 2020-01-05 12:30"]])
    built(out="m-ars")
    suspects = json.loads(succeeds("mars-corpus", "audit", "--json"))["suspects"]
    assert [(one["id"], one["kind"]) for one in suspects] == [
        ("2020-01-01/#ubuntu:61", "password"),
        ("2020-01-01/#ubuntu:62", "street address"),
        ("2020-01-01/#ubuntu:63", "key or token"),
    ]
    assert "Neither can show that the text is free of personal data" in succeeds("mars-corpus", "audit")
