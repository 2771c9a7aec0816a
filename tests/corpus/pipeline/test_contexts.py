"""A context runs on across the documents of one split, and never further."""

import pytest

from mars_corpus.audit.auditor import audit
from tests.support.logs import built, messages, rows, sentences, write

NICKS = ["ann", "bob", "cyd"]


def quiet_room(days=28, nicks=NICKS):
    """Three messages a day, each to the speaker before."""
    texts = [f"{sentences('en')[at % 30]} {at}" for at in range(3 * days)]
    lines = [
        f"2020-01-{at // 3 + 1:02} 10:0{at % 3}\t{nicks[at % 3]}\t{nicks[(at - 1) % 3]}\t{text}"
        for at, text in enumerate(texts)
    ]
    return write("logs/room.tsv", ["time\tspeaker\taddressee\ttext", *lines])


def test_only_the_channels_first_message_lacks_a_context():
    release = built(quiet_room(), split=(100, 0, 0))
    texts, samples = [message["text"] for message in messages(release)], rows(release)
    assert release.rows("en-corpus", "train") == 7
    assert (len(texts), len(samples)) == (84, 83)
    for at, sample in enumerate(samples, 1):
        assert [turn["text"] for turn in sample["context"]] == texts[:at][-15:]


@pytest.mark.parametrize(
    "options",
    [
        *({"seed": seed} for seed in range(3)),
        {"split": (50, 25, 25), "context": 30},
        {"split_at": ("2020-01-13", "2020-01-21"), "protocol": "hard", "context": 2},
    ],
)
def test_nothing_crosses_from_one_split_into_another(options):
    release = built(quiet_room(), **options)
    assert len(release.splits("en")) == 3
    assert not audit(release).faults
    assert release.totals("en")["samples"] == release.manifest["account"]["samples"]["kept"] == len(rows(release))
    for split in release.splits("en"):
        documents = [row for table in release.tables("en-corpus", split) for row in table.to_pylist()]
        texts = {row["document"]: {message["text"] for message in row["messages"]} for row in documents}
        for sample in (row for table in release.tables("en", split) for row in table.to_pylist()):
            assert {turn["text"] for turn in sample["context"]} <= set().union(*texts.values())
            assert set(sample["responses_10"]) <= texts[sample["document"]]


@pytest.mark.parametrize(("nicks", "options"), [(NICKS, {"pseudonymize": True}), (["a@example.org", *NICKS[1:]], {})])
def test_names_that_hold_for_one_document_end_the_context(nicks, options):
    samples = rows(built(quiet_room(nicks=nicks), split=(100, 0, 0), **options))
    assert all(sample["context"][0]["day"] >= sample["document"][:10] for sample in samples)


def test_someone_who_last_spoke_in_the_document_before_can_be_addressed():
    lines = quiet_room(8).read_text("utf-8").splitlines()
    lines[13:13] = ["2020-01-04 11:00\tzed\t\tis anyone here", "2020-01-05 09:00\tann\t\tzed: now there is"]
    samples = rows(built(write("logs/room.tsv", lines), split=(100, 0, 0)))
    (answer,) = (sample for sample in samples if sample["addressee"] == "zed")
    assert (answer["document"], answer["addressee_candidates"][0]) == ("2020-01-05/room", "zed")


def test_a_takedown_costs_no_one_else_their_day_and_reaches_the_contexts():
    release = built(quiet_room(), split=(100, 0, 0), exclude_nicks=("cyd",), min_addressed=20)
    assert len(messages(release)) == 2 * 28
    assert "cyd" not in str(rows(release))
